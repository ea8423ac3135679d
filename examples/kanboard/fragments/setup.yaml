fragments:
  - name: own project
    outputs: ["project:Own"]
    steps:
      - { rpc: createProject, as: alice, params: { name: Own }, bind: { "project:Own": $.result } }

  - name: own board
    outputs: ["project:Own", "column:Backlog", "column:Ready", "column:Doing", "column:Done", "swimlane:Default"]
    steps:
      - use: own project
      - rpc: getColumns
        as: alice
        params: ["${project:Own}"]
        bind:
          column:Backlog: $.result[0].id
          column:Ready: $.result[1].id
          column:Doing: $.result[2].id
          column:Done: $.result[3].id
      - { rpc: getActiveSwimlanes, as: alice, params: ["${project:Own}"], bind: { "swimlane:Default": "$.result[0].id" } }

  - name: add a task
    inputs: [title]
    outputs: ["task:new"]
    steps:
      - { rpc: createTask, as: alice, params: ["${input:title}", "${project:Own}"], bind: { "task:new": $.result } }

  - name: own task
    outputs: ["project:Own", "task:Own"]
    steps:
      - use: own project
      - { rpc: createTask, as: alice, params: [Paint the fence, "${project:Own}"], bind: { "task:Own": $.result } }

  - name: own board and task
    outputs: ["project:Own", "column:Backlog", "column:Ready", "column:Doing", "column:Done", "swimlane:Default", "task:Own"]
    steps:
      - use: own board
      - { rpc: createTask, as: alice, params: [Paint the fence, "${project:Own}"], bind: { "task:Own": $.result } }

  - name: other project
    outputs: ["project:Other"]
    steps:
      - { rpc: createProject, as: alice, params: { name: Other }, bind: { "project:Other": $.result } }

  - name: make erin
    outputs: ["user:erin"]
    steps:
      - rpc: createUser
        as: admin
        params: { username: erin, password: example-password, name: Erin Eastman, email: erin@example.invalid }
        bind: { "user:erin": $.result }

  - name: drop own project
    steps: [{ rpc: removeProject, as: app, params: ["${project:Own}"] }]

  - name: drop other project
    steps: [{ rpc: removeProject, as: app, params: ["${project:Other}"] }]

  - name: drop erin
    steps: [{ rpc: removeUser, as: admin, params: ["${user:erin}"] }]

  - name: make bob an intern
    outputs: ["role:Intern"]
    steps:
      - post: /?controller=ProjectRoleController&action=save&project_id=${project:Own}
        as: alice-web
        form: { csrf_token: "${csrf:form}", project_id: "${project:Own}", role: Intern }
      - sql: select role_id, role from project_has_roles where project_id = ?
        args: ["${project:Own}"]
        bind: { "role:Intern": "$[0].role_id" }
      - { rpc: addProjectUser, as: alice, params: ["${project:Own}", "${user:bob}", Intern] }

  # What automatic actions change, for every task of the test's project.
  - name: read the tasks
    steps:
      - sql: >-
          select title, column_id, swimlane_id, owner_id, category_id, color_id, priority, is_active, date_started, date_due
          from tasks where project_id = ? order by id
        args: ["${project:Own}"]

  - name: add erin
    outputs: ["user:erin"]
    steps:
      - use: make erin
      - { rpc: addProjectUser, as: alice, params: ["${project:Own}", "${user:erin}"] }

  - name: restore the project settings
    steps:
      - post: /?controller=ConfigController&action=save&redirect=project
        as: admin-web
        form:
          csrf_token: ${csrf:form}
          board_columns: ""
          project_categories: ""
          default_color: yellow
          subtask_time_tracking: 1
          cfd_include_closed_tasks: 1
