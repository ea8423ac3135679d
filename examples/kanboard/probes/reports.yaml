probes:
  - name: tasks as CSV
    covers: [export.tasks]
    as: alice-web
    steps:
      - post: /export/tasks/${project:Web}
        form: { csrf_token: "${csrf:form}", project_id: "${project:Web}", from: 01/01/2020, to: 12/31/2089 }
      - post: /export/tasks/${project:Web}
        form: { csrf_token: "${csrf:form}", project_id: "${project:Web}", from: 01/01/2020, to: 12/31/2020 }
      - post: /export/tasks/${project:Web}
        form: { csrf_token: "${csrf:form}", project_id: "${project:Web}", from: 01/01/2089, to: 12/31/2089 }

  - name: subtasks as CSV
    covers: [export.subtasks]
    as: alice-web
    steps:
      - post: /export/subtasks/${project:Web}
        form: { csrf_token: "${csrf:form}", project_id: "${project:Web}", from: 01/01/2020, to: 12/31/2089 }
      - post: /export/subtasks/${project:Web}
        form: { csrf_token: "${csrf:form}", project_id: "${project:Web}", from: 01/01/2020, to: 12/31/2020 }
      - post: /export/subtasks/${project:Web}
        form: { csrf_token: "${csrf:form}", project_id: "${project:Web}", from: 01/01/2089, to: 12/31/2089 }

  - name: transitions as CSV
    covers: [export.transitions]
    as: alice-web
    steps:
      - use: own board and task
      - rpc: moveTaskPosition
        as: alice
        params: ["${project:Own}", "${task:Own}", "${column:Doing}", 1, "${swimlane:Default}"]
      - post: /export/transitions/${project:Own}
        form: { csrf_token: "${csrf:form}", project_id: "${project:Own}", from: 01/01/2020, to: 12/31/2089 }
    finally: [{ use: drop own project }]

  - name: daily totals as CSV
    covers: [export.summary]
    as: alice-web
    steps:
      - post: /export/summary/${project:Web}
        form: { csrf_token: "${csrf:form}", project_id: "${project:Web}", from: 01/01/2020, to: 12/31/2089 }
        waive: { drop: "it only refreshes today's totals, which its own reply shows" }

  - name: daily totals follow the tasks
    covers: [analytics.flow]
    steps:
      - use: own board
      - rpc: createTask
        params: { project_id: "${project:Own}", title: Small, score: 2 }
        bind: { "task:Own": $.result }
      - rpc: createTask
        params: { project_id: "${project:Own}", title: Large, score: 8, column_id: "${column:Ready}" }
      - sql: select day, column_id, total, score from project_daily_column_stats where project_id = ? order by column_id
        args: ["${project:Own}"]
      - { rpc: closeTask, params: ["${task:Own}"] }
      - sql: select day, column_id, total, score from project_daily_column_stats where project_id = ? order by column_id
        args: ["${project:Own}"]
    finally: [{ use: drop own project }]

  - name: import tasks with every column
    covers: [import.tasks]
    as: alice-web
    steps:
      - use: own board
      - { rpc: createCategory, as: alice, params: ["${project:Own}", Bug] }
      - post: /?controller=TaskImportController&action=save&project_id=${project:Own}
        multipart: { csrf_token: "${csrf:form}", delimiter: ",", enclosure: '"', file: { file: files/tasks.csv } }
      - { rpc: getAllTasks, as: alice, params: ["${project:Own}", 1], bind: { "task:Own": "$.result[0].id" } }
      - { rpc: getAllTasks, as: alice, params: ["${project:Own}", 0] }
      - { rpc: getTaskTags, as: alice, params: ["${task:Own}"] }
      - get: /?controller=TaskImportController&action=template&project_id=${project:Own}
    finally: [{ use: drop own project }]
