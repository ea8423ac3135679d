flows:
  - name: add two subtasks
    covers: [subtasks.manage]
    as: alice-web
    steps:
      - use: own task
      - goto: /task/${task:Own}
      - click: { role: link, name: Add a sub-task }
      - { fill: { label: Title }, with: "Sand\nPrime" }
      - click: { role: button, name: Save }
      - { rpc: getAllSubtasks, as: alice, params: ["${task:Own}"] }
    finally: [{ use: drop own project }]

  - name: estimate a subtask
    covers: [subtasks.totals]
    as: alice-web
    steps:
      - use: own task
      - { rpc: createSubtask, as: alice, params: ["${task:Own}", Sand] }
      - goto: /task/${task:Own}
      - click: &menu { role: link, nth: 1, reason: the row's menu has no name, within: { role: row, containing: Sand } }
      - click: { role: link, name: Edit }
      - { fill: { label: Original estimate }, with: "2.5" }
      - click: { role: button, name: Save }
      - { rpc: getTask, as: alice, params: ["${task:Own}"] }
    finally: [{ use: drop own project }]

  - name: start a subtask, and finish it
    covers: [subtasks.status]
    as: alice-web
    steps:
      - use: own task
      - { rpc: createSubtask, as: alice, params: ["${task:Own}", Sand], bind: { "subtask:Sand": $.result } }
      - goto: /task/${task:Own}
      - click: { role: link, name: Sand }
      - { rpc: getAllSubtasks, as: alice, params: ["${task:Own}"] }
      - click: { role: link, name: Sand }
      - { rpc: getAllSubtasks, as: alice, params: ["${task:Own}"] }
    finally: [{ use: drop own project }]

  - name: start a timer
    covers: [subtasks.timer]
    as: alice-web
    steps:
      - use: own task
      - rpc: createSubtask
        as: alice
        params: ["${task:Own}", Sand, "${user:alice}"]
        bind: { "subtask:Sand": $.result }
      - goto: /task/${task:Own}
      - click: { role: link, name: Start timer }
      - see: { role: link, name: Stop timer }
      - { rpc: hasSubtaskTimer, as: alice, params: ["${subtask:Sand}", "${user:alice}"] }
    finally: [{ use: drop own project }]

  - name: turn a subtask into a task
    covers: [subtasks.convert]
    as: alice-web
    steps:
      - use: own task
      - { rpc: createSubtask, as: alice, params: ["${task:Own}", Sand, "${user:alice}", 2] }
      - goto: /task/${task:Own}
      - click: *menu
      - click: { role: link, name: Convert to task }
      - click: { role: button, name: Yes }
      - { rpc: getAllTasks, as: alice, params: ["${project:Own}"] }
      - { rpc: getAllSubtasks, as: alice, params: ["${task:Own}"] }
    finally: [{ use: drop own project }]
