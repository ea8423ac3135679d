probes:
  - name: add, change and remove a subtask
    covers: [subtasks.manage]
    steps:
      - use: own task
      - rpc: createSubtask
        params: ["${task:Own}", Sand, "${user:alice}", 2, 1.5]
        bind: { "subtask:Sand": $.result }
      - { rpc: getSubtask, params: ["${subtask:Sand}"] }
      - { rpc: createSubtask, params: ["${task:Own}", ""] }
      - rpc: updateSubtask
        params: { id: "${subtask:Sand}", task_id: "${task:Own}", title: Sand twice, user_id: 0, time_estimated: 4 }
      - { rpc: getAllSubtasks, params: ["${task:Own}"] }
      - { rpc: removeSubtask, params: ["${subtask:Sand}"] }
      - { rpc: getAllSubtasks, params: ["${task:Own}"] }
      - sql: select event_name, creator_id from project_activities where task_id = ? order by id
        args: ["${task:Own}"]
    finally: [{ use: drop own project }]

  - name: a task's hours are the sum of its subtasks'
    covers: [subtasks.totals]
    steps:
      - use: own task
      - { rpc: createSubtask, params: ["${task:Own}", Sand, 0, 2, 1.5], bind: { "subtask:Sand": $.result } }
      - { rpc: createSubtask, params: ["${task:Own}", Prime, 0, 3, 1.25], bind: { "subtask:Prime": $.result } }
      - { rpc: getTask, params: ["${task:Own}"] }
      - { rpc: updateSubtask, params: { id: "${subtask:Sand}", task_id: "${task:Own}", time_spent: 2.5 } }
      - { rpc: getTask, params: ["${task:Own}"] }
      - { rpc: removeSubtask, params: ["${subtask:Prime}"] }
      - { rpc: getTask, params: ["${task:Own}"] }
    finally: [{ use: drop own project }]

  - name: start and stop a timer
    covers: [subtasks.timer]
    steps:
      - use: own task
      - { rpc: createSubtask, params: ["${task:Own}", Sand, "${user:alice}"], bind: { "subtask:Sand": $.result } }
      - { rpc: hasSubtaskTimer, params: ["${subtask:Sand}", "${user:alice}"] }
      - { rpc: setSubtaskStartTime, params: ["${subtask:Sand}", "${user:alice}"] }
      - { rpc: hasSubtaskTimer, params: ["${subtask:Sand}", "${user:alice}"] }
      - { rpc: hasSubtaskTimer, params: ["${subtask:Sand}", "${user:bob}"] }
      - { rpc: setSubtaskStartTime, params: ["${subtask:Sand}", "${user:alice}"] }
      - { rpc: setSubtaskEndTime, params: ["${subtask:Sand}", "${user:alice}"] }
      - { rpc: hasSubtaskTimer, params: ["${subtask:Sand}", "${user:alice}"] }
      - { rpc: getSubtaskTimeSpent, params: ["${subtask:Sand}", "${user:alice}"] }
      - sql: select user_id, start, "end" from subtask_time_tracking where subtask_id = ?
        args: ["${subtask:Sand}"]
    finally: [{ use: drop own project }]

  - name: reorder subtasks
    covers: [subtasks.order]
    as: alice-web
    steps:
      - use: own task
      - { rpc: createSubtask, as: alice, params: ["${task:Own}", Sand] }
      - { rpc: createSubtask, as: alice, params: ["${task:Own}", Prime] }
      - { rpc: createSubtask, as: alice, params: ["${task:Own}", Paint], bind: { "subtask:Paint": $.result } }
      - post: /?controller=SubtaskController&action=movePosition&task_id=${task:Own}
        json: { subtask_id: "${subtask:Paint}", position: 1 }
        headers: { X-Requested-With: XMLHttpRequest }
      - { rpc: getAllSubtasks, as: alice, params: ["${task:Own}"] }
    finally: [{ use: drop own project }]
