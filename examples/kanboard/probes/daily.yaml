# The daily job is run through its URL. A duration of -1 days makes a new task count as idle.
probes:
  - name: colour what is due
    covers: [actions.daily]
    steps:
      - use: own project
      - { rpc: createTask, params: { project_id: "${project:Own}", title: Left alone, date_due: "2090-06-01 12:00" } }
      - { rpc: createTask, params: { project_id: "${project:Own}", title: Acted on, date_due: "2020-03-16 17:00" } }
      - rpc: createAction
        params: ["${project:Own}", task.cronjob.daily, \Kanboard\Action\TaskAssignColorOnDueDate, { color_id: red }]
      - { get: "/cronjob?token=${token:webhook}", as: anonymous }
      - use: read the tasks
    finally: [{ use: drop own project }]

  - name: colour what has started
    covers: [actions.daily]
    steps:
      - use: own project
      - rpc: createTask
        params: { project_id: "${project:Own}", title: Left alone, date_started: "2090-06-01 12:00" }
      - { rpc: createTask, params: { project_id: "${project:Own}", title: Acted on, date_started: "2020-03-16 17:00" } }
      - rpc: createAction
        params: ["${project:Own}", task.cronjob.daily, \Kanboard\Action\TaskAssignColorOnStartDate, { color_id: red }]
      - { get: "/cronjob?token=${token:webhook}", as: anonymous }
      - use: read the tasks
    finally: [{ use: drop own project }]

  - name: move what is due
    covers: [actions.daily]
    steps:
      - use: own board
      - { rpc: createTask, params: { project_id: "${project:Own}", title: Left alone, date_due: "2090-06-01 12:00" } }
      - { rpc: createTask, params: { project_id: "${project:Own}", title: Acted on, date_due: "2020-03-16 17:00" } }
      - rpc: createAction
        params: ["${project:Own}", task.cronjob.daily, \Kanboard\Action\TaskMoveColumnOnDueDate, { duration: 2, src_column_id: "${column:Backlog}", dest_column_id: "${column:Ready}" }]
      - { get: "/cronjob?token=${token:webhook}", as: anonymous }
      - use: read the tasks
    finally: [{ use: drop own project }]

  - name: move what has started
    covers: [actions.daily]
    steps:
      - use: own board
      - rpc: createTask
        params: { project_id: "${project:Own}", title: Left alone, date_started: "2090-06-01 12:00" }
      - { rpc: createTask, params: { project_id: "${project:Own}", title: Acted on, date_started: "2020-03-16 17:00" } }
      - rpc: createAction
        params: ["${project:Own}", task.cronjob.daily, \Kanboard\Action\TaskMoveColumnOnStartDate, { src_column_id: "${column:Backlog}", dest_column_id: "${column:Doing}" }]
      - { get: "/cronjob?token=${token:webhook}", as: anonymous }
      - use: read the tasks
    finally: [{ use: drop own project }]

  - name: move what has not moved
    covers: [actions.daily]
    steps:
      - use: own board
      - { rpc: createTask, params: { project_id: "${project:Own}", title: Left alone, column_id: "${column:Backlog}" } }
      - { rpc: createTask, params: { project_id: "${project:Own}", title: Acted on, column_id: "${column:Ready}" } }
      - rpc: createAction
        params: ["${project:Own}", task.cronjob.daily, \Kanboard\Action\TaskMoveColumnNotMovedPeriod, { duration: -1, src_column_id: "${column:Ready}", dest_column_id: "${column:Doing}" }]
      - { get: "/cronjob?token=${token:webhook}", as: anonymous }
      - use: read the tasks
    finally: [{ use: drop own project }]

  - name: close what is idle
    covers: [actions.daily]
    steps:
      - use: own project
      - { rpc: createTask, params: [Paint the fence, "${project:Own}"], bind: { "task:Own": $.result } }
      - rpc: createAction
        params: ["${project:Own}", task.cronjob.daily, \Kanboard\Action\TaskCloseNoActivity, { duration: -1 }]
      - { get: "/cronjob?token=${token:webhook}", as: anonymous }
      - use: read the tasks
    finally: [{ use: drop own project }]

  - name: close what is idle in one column
    covers: [actions.daily]
    steps:
      - use: own board
      - { rpc: createTask, params: { project_id: "${project:Own}", title: Left alone, column_id: "${column:Backlog}" } }
      - { rpc: createTask, params: { project_id: "${project:Own}", title: Acted on, column_id: "${column:Ready}" } }
      - rpc: createAction
        params: ["${project:Own}", task.cronjob.daily, \Kanboard\Action\TaskCloseNoActivityColumn, { duration: -1, column_id: "${column:Ready}" }]
      - { get: "/cronjob?token=${token:webhook}", as: anonymous }
      - use: read the tasks
    finally: [{ use: drop own project }]

  - name: close what has not moved
    covers: [actions.daily]
    steps:
      - use: own board
      - { rpc: createTask, params: { project_id: "${project:Own}", title: Left alone, column_id: "${column:Backlog}" } }
      - { rpc: createTask, params: { project_id: "${project:Own}", title: Acted on, column_id: "${column:Ready}" } }
      - rpc: createAction
        params: ["${project:Own}", task.cronjob.daily, \Kanboard\Action\TaskCloseNotMovedColumn, { duration: -1, column_id: "${column:Ready}" }]
      - { get: "/cronjob?token=${token:webhook}", as: anonymous }
      - use: read the tasks
    finally: [{ use: drop own project }]

  - name: the job is refused without the token
    covers: [actions.daily]
    as: anonymous
    steps:
      - get: /cronjob?token=wrong
