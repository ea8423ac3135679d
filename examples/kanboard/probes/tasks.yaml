probes:
  - name: a task's defaults
    covers: [tasks.create]
    steps:
      - use: own board and task
      - { rpc: getTask, params: ["${task:Own}"] }
      - { rpc: createTask, params: [Second in line, "${project:Own}"], bind: { "task:Second": $.result } }
      - { rpc: getTask, params: ["${task:Second}"] }
    finally: [{ use: drop own project }]

  - name: a task with every field
    covers: [tasks.create, tasks.dates]
    steps:
      - use: own board
      - { rpc: createCategory, params: ["${project:Own}", Bug], bind: { "category:Bug": $.result } }
      - { rpc: getCategory, params: ["${category:Bug}"] }
      - rpc: createTask
        params: { project_id: "${project:Own}", title: Full, description: Every field, color_id: green, column_id: "${column:Doing}", owner_id: "${user:alice}", category_id: "${category:Bug}", score: 13, priority: 3, reference: REF-A, tags: [a, b], date_due: "2031-05-01 17:30", date_started: "2031-04-01 08:15", time_estimated: 6.5, time_spent: 1.25 }
        bind: { "task:Own": $.result }
      - { rpc: getTask, params: ["${task:Own}"] }
      - { rpc: getTaskByReference, params: ["${project:Own}", REF-A] }
      - { rpc: getTaskByReference, params: ["${project:Own}", ART-A] }
      - { rpc: getTaskTags, params: ["${task:Own}"] }
    finally: [{ use: drop own project }]

  - name: dates in other forms
    covers: [tasks.dates]
    steps:
      - use: own project
      - rpc: createTask
        params: { project_id: "${project:Own}", title: A day alone, date_due: 2031-05-01 }
        bind: { "task:Own": $.result }
      - { rpc: getTask, params: ["${task:Own}"] }
      - rpc: updateTask
        params: { id: "${task:Own}", date_due: "05/02/2031 09:30", date_started: "${today+3d} 08:00" }
      - { rpc: getTask, params: ["${task:Own}"] }
      - { rpc: updateTask, params: { id: "${task:Own}", date_due: "", date_started: "" } }
      - { rpc: getTask, params: ["${task:Own}"] }
    finally: [{ use: drop own project }]

  - name: invalid tasks
    covers: [tasks.validate]
    steps:
      - use: own task
      - { rpc: createTask, params: ["", "${project:Own}"] }
      - { rpc: createTask, params: { project_id: "${project:Own}", title: For an outsider, owner_id: "${user:dave}" } }
      - { rpc: createTask, params: { project_id: "${project:Own}", title: Too complex, score: many } }
      - rpc: createTask
        params: { project_id: "${project:Own}", title: Backwards, date_started: "2031-05-02 09:00", date_due: "2031-05-01 09:00" }
      - { rpc: updateTask, params: { id: "${task:Own}", owner_id: "${user:dave}" } }
      - { rpc: updateTask, params: { id: "${task:Own}", score: many } }
      - { rpc: getAllTasks, params: ["${project:Own}"] }
      - { rpc: getTask, as: app, params: [999999] }
    finally: [{ use: drop own project }]

  - name: change a task
    covers: [tasks.edit, activity.stream]
    steps:
      - use: own task
      - rpc: updateTask
        params: { id: "${task:Own}", title: Paint the gate, description: Two coats, color_id: purple, score: 2, priority: 1, reference: GATE, time_estimated: 3 }
      - { rpc: getTask, params: ["${task:Own}"] }
      - { rpc: getProjectActivity, params: ["${project:Own}"] }
    finally: [{ use: drop own project }]

  - name: assign and unassign a task
    covers: [tasks.assign]
    steps:
      - use: own task
      - { rpc: addProjectUser, params: ["${project:Own}", "${user:bob}"] }
      - { rpc: updateTask, params: { id: "${task:Own}", owner_id: "${user:bob}" } }
      - { rpc: getTask, params: ["${task:Own}"] }
      - { rpc: updateTask, params: { id: "${task:Own}", owner_id: 0 } }
      - { rpc: getTask, params: ["${task:Own}"] }
      - sql: select event_name, creator_id from project_activities where task_id = ? order by id
        args: ["${task:Own}"]
    finally: [{ use: drop own project }]

  - name: closing a task finishes its subtasks
    covers: [tasks.close]
    steps:
      - use: own task
      - { rpc: createSubtask, params: ["${task:Own}", Sand], bind: { "subtask:Sand": $.result } }
      - { rpc: closeTask, params: ["${task:Own}"] }
      - { rpc: getAllTasks, params: ["${project:Own}", 0] }
      - { rpc: getSubtask, params: ["${subtask:Sand}"] }
      - { rpc: openTask, params: ["${task:Own}"] }
      - { rpc: getTask, params: ["${task:Own}"] }
      - sql: select event_name, creator_id from project_activities where task_id = ? order by id
        args: ["${task:Own}"]
    finally: [{ use: drop own project }]

  - name: removing a task removes its parts
    covers: [tasks.remove]
    steps:
      - use: own task
      - { rpc: createSubtask, params: ["${task:Own}", Sand] }
      - { rpc: getAllSubtasks, params: ["${task:Own}"] }
      - { rpc: removeTask, params: ["${task:Own}"] }
      - { rpc: getAllTasks, params: ["${project:Own}"] }
      - sql: select title from subtasks where task_id = ?
        args: ["${task:Own}"]
    finally: [{ use: drop own project }]

  - name: overdue tasks
    covers: [tasks.overdue]
    steps:
      - { rpc: getOverdueTasks, as: admin }
      - { rpc: getOverdueTasksByProject, params: ["${project:Web}"] }
      - { rpc: getMyOverdueTasks, as: bob }
      - rpc: getMyOverdueTasks

  - name: move a task within its column
    covers: [tasks.position]
    steps:
      - use: own board and task
      - { rpc: createTask, params: [Second, "${project:Own}"] }
      - { rpc: createTask, params: [Third, "${project:Own}"], bind: { "task:Third": $.result } }
      - rpc: moveTaskPosition
        params: ["${project:Own}", "${task:Third}", "${column:Backlog}", 1, "${swimlane:Default}"]
      - sql: select title, position from tasks where project_id = ? order by position
        args: ["${project:Own}"]
      - rpc: moveTaskPosition
        params: ["${project:Own}", "${task:Own}", "${column:Backlog}", 9, "${swimlane:Default}"]
      - rpc: moveTaskPosition
        params: ["${project:Own}", "${task:Own}", "${column:Backlog}", 0, "${swimlane:Default}"]
      - sql: select title, position from tasks where project_id = ? order by position
        args: ["${project:Own}"]
    finally: [{ use: drop own project }]

  - name: move a task to another column and swimlane
    covers: [tasks.position, tasks.transitions]
    steps:
      - use: own board and task
      - { rpc: createTask, params: [Stays, "${project:Own}"] }
      - rpc: createTask
        params: { project_id: "${project:Own}", title: Was here first, column_id: "${column:Ready}" }
      - { rpc: addSwimlane, params: ["${project:Own}", Fast], bind: { "swimlane:Fast": $.result } }
      - rpc: moveTaskPosition
        params: ["${project:Own}", "${task:Own}", "${column:Ready}", 1, "${swimlane:Default}"]
      - sql: select title, column_id, swimlane_id, position from tasks where project_id = ? order by id
        args: ["${project:Own}"]
      - { rpc: moveTaskPosition, params: ["${project:Own}", "${task:Own}", "${column:Ready}", 1, "${swimlane:Fast}"] }
      - sql: select title, column_id, swimlane_id, position from tasks where project_id = ? order by id
        args: ["${project:Own}"]
      - sql: select user_id, src_column_id, dst_column_id, date, time_spent from transitions where task_id = ?
        args: ["${task:Own}"]
      - sql: select event_name from project_activities where task_id = ? order by id
        args: ["${task:Own}"]
    finally: [{ use: drop own project }]

  - name: the activity tells of a move
    covers: [activity.stream]
    steps:
      - use: own board and task
      - rpc: moveTaskPosition
        params: ["${project:Own}", "${task:Own}", "${column:Doing}", 1, "${swimlane:Default}"]
      - { rpc: getProjectActivities, params: [["${project:Own}"]] }
    finally: [{ use: drop own project }]

  - name: the activity of my projects
    covers: [activity.stream]
    steps:
      - { rpc: getMyActivityStream, as: dave }
      - { rpc: getMyActivityStream, as: bob }

  - name: a moved task keeps what the other project also has
    covers: [tasks.move]
    steps:
      - use: own board
      - use: other project
      - { rpc: addProjectUser, params: ["${project:Own}", "${user:bob}"] }
      - { rpc: createCategory, params: ["${project:Own}", Bug], bind: { "category:Bug": $.result } }
      - { rpc: createCategory, params: ["${project:Other}", Bug], bind: { "category:Other bug": $.result } }
      - rpc: createTask
        params: { project_id: "${project:Own}", title: Emigrant, owner_id: "${user:bob}", column_id: "${column:Ready}", category_id: "${category:Bug}", tags: [kept] }
        bind: { "task:Own": $.result }
      - { rpc: getAllCategories, params: ["${project:Own}"] }
      - { rpc: moveTaskToProject, params: ["${task:Own}", "${project:Other}"] }
      - { rpc: getColumns, params: ["${project:Other}"] }
      - { rpc: getAllCategories, params: ["${project:Other}"] }
      - { rpc: getTask, params: ["${task:Own}"] }
      - { rpc: getTaskTags, params: ["${task:Own}"] }
      - { rpc: getTagsByProject, params: ["${project:Other}"] }
      - { rpc: getAllTasks, params: ["${project:Own}"] }
    finally: [{ use: drop own project }, { use: drop other project }]

  - name: copy a task to another project
    covers: [tasks.copy]
    steps:
      - use: own project
      - use: other project
      - rpc: createTask
        params: { project_id: "${project:Own}", title: Pattern, owner_id: "${user:alice}", score: 5, tags: [kept] }
        bind: { "task:Own": $.result }
      - { rpc: createSubtask, params: ["${task:Own}", Sand, "${user:alice}", 2] }
      - { rpc: createExternalTaskLink, params: ["${task:Own}", "file:///plans/fence.pdf", related] }
      - { rpc: duplicateTaskToProject, params: ["${task:Own}", "${project:Other}"], bind: { "task:Copy": $.result } }
      - { rpc: getColumns, params: ["${project:Other}"] }
      - { rpc: getTask, params: ["${task:Copy}"] }
      - { rpc: getAllSubtasks, params: ["${task:Copy}"] }
      - { rpc: getTaskTags, params: ["${task:Copy}"] }
      - { rpc: getAllExternalTaskLinks, params: ["${task:Copy}"] }
      - { rpc: getAllTaskLinks, params: ["${task:Copy}"] }
    finally: [{ use: drop own project }, { use: drop other project }]

  - name: a member cannot move a task where he is an outsider
    covers: [tasks.move]
    as: bob
    steps:
      - use: own task
      - use: other project
      - { rpc: addProjectUser, as: alice, params: ["${project:Own}", "${user:bob}"] }
      - { rpc: moveTaskToProject, params: ["${task:Own}", "${project:Other}"] }
      - { rpc: duplicateTaskToProject, params: ["${task:Own}", "${project:Other}"] }
      - { rpc: getTask, params: ["${task:Own}"] }
      - { rpc: getAllTasks, as: alice, params: ["${project:Other}"] }
      - { rpc: getProjectById, as: alice, params: ["${project:Other}"] }
    finally: [{ use: drop own project }, { use: drop other project }]

  - name: a task repeats a week after its due date when closed
    covers: [tasks.recur]
    steps:
      - use: own project
      - rpc: createTask
        params: { project_id: "${project:Own}", title: Weekly, date_due: "2031-05-01 09:00", tags: [chore], recurrence_status: 1, recurrence_trigger: 2, recurrence_factor: 7, recurrence_timeframe: 0, recurrence_basedate: 0 }
        bind: { "task:Own": $.result }
      - { rpc: closeTask, params: ["${task:Own}"] }
      - { rpc: getTask, params: ["${task:Own}"], bind: { "task:Next": $.result.recurrence_child } }
      - { rpc: getTask, params: ["${task:Next}"] }
      - { rpc: getTaskTags, params: ["${task:Next}"] }
      - { get: "/board/tooltip/${task:Next}/recurrence", as: alice-web }
    finally: [{ use: drop own project }]

  - name: a task repeats a month from now when it leaves the first column
    covers: [tasks.recur]
    steps:
      - use: own board
      - rpc: createTask
        params: { project_id: "${project:Own}", title: Monthly, date_due: "2031-05-01 09:00", recurrence_status: 1, recurrence_trigger: 0, recurrence_factor: 1, recurrence_timeframe: 1, recurrence_basedate: 1 }
        bind: { "task:Own": $.result }
      - rpc: moveTaskPosition
        params: ["${project:Own}", "${task:Own}", "${column:Ready}", 1, "${swimlane:Default}"]
      - { rpc: getAllTasks, params: ["${project:Own}"] }
    finally: [{ use: drop own project }]

  - name: a task repeats a year earlier when it reaches the last column
    covers: [tasks.recur]
    steps:
      - use: own board
      - rpc: createTask
        params: { project_id: "${project:Own}", title: Yearly, date_due: "2031-05-01 09:00", recurrence_status: 1, recurrence_trigger: 1, recurrence_factor: -1, recurrence_timeframe: 2, recurrence_basedate: 0 }
        bind: { "task:Own": $.result }
      - rpc: moveTaskPosition
        params: ["${project:Own}", "${task:Own}", "${column:Ready}", 1, "${swimlane:Default}"]
      - { rpc: getAllTasks, params: ["${project:Own}"] }
      - { rpc: moveTaskPosition, params: ["${project:Own}", "${task:Own}", "${column:Done}", 1, "${swimlane:Default}"] }
      - { rpc: getAllTasks, params: ["${project:Own}"] }
    finally: [{ use: drop own project }]

  - name: set and replace a task's tags
    covers: [tasks.tags]
    steps:
      - use: own task
      - { rpc: setTaskTags, params: ["${project:Own}", "${task:Own}", [outdoor, paint]] }
      - { rpc: getTaskTags, params: ["${task:Own}"] }
      - { rpc: setTaskTags, params: ["${project:Own}", "${task:Own}", [paint, summer]] }
      - { rpc: getTaskTags, params: ["${task:Own}"] }
      - { rpc: updateTask, params: { id: "${task:Own}", tags: [] } }
      - { rpc: getTaskTags, params: ["${task:Own}"] }
      - { rpc: getTagsByProject, params: ["${project:Own}"] }
    finally: [{ use: drop own project }]

  - name: keep metadata on a task
    covers: [tasks.metadata]
    steps:
      - use: own task
      - { rpc: saveTaskMetadata, params: ["${task:Own}", { brand: Acme, litres: "5" }] }
      - { rpc: getTaskMetadata, params: ["${task:Own}"] }
      - { rpc: saveTaskMetadata, params: ["${task:Own}", { litres: "7" }] }
      - { rpc: getTaskMetadataByName, params: ["${task:Own}", litres] }
      - { rpc: removeTaskMetadata, params: ["${task:Own}", brand] }
      - { rpc: getTaskMetadata, params: ["${task:Own}"] }
    finally: [{ use: drop own project }]

  - name: Markdown links to tasks and people, and escapes HTML
    covers: [tasks.markdown]
    as: alice-web
    steps:
      - use: own project
      - rpc: createTask
        as: alice
        params: { project_id: "${project:Own}", title: <b>Zoë & co</b>, description: "# Plan\n\nSee #${task:Logo} and ask @bob.\n\n<script>alert(1)</script>\n\n- one\n- two" }
        bind: { "task:Own": $.result }
      - get: /board/tooltip/${task:Own}/description
      - { rpc: getTask, as: alice, params: ["${task:Own}"] }
    finally: [{ use: drop own project }]

  - name: change several tasks at once
    covers: [tasks.bulk-edit]
    as: alice-web
    steps:
      - use: own task
      - { rpc: createTask, as: alice, params: [Second, "${project:Own}"], bind: { "task:Second": $.result } }
      - { rpc: createTask, as: alice, params: [Left alone, "${project:Own}"] }
      - post: /?controller=TaskBulkChangePropertyController&action=save&project_id=${project:Own}
        form: { csrf_token: "${csrf:form}", task_ids: "${task:Own},${task:Second}", change_color: 1, color_id: red, change_assignee: 1, owner_id: "${user:alice}", change_score: 1, score: 8, change_due_date: 1, date_due: "05/01/2031 09:00", priority: 3 }
      - { rpc: getAllTasks, as: alice, params: ["${project:Own}"] }
    finally: [{ use: drop own project }]

  - name: a moved task goes to the end of its new column
    covers: [tasks.move]
    steps:
      - use: own task
      - use: other project
      - { rpc: createTask, params: [Was here first, "${project:Other}"] }
      - { rpc: getColumns, params: ["${project:Other}"], bind: { "column:First": "$.result[0].id" } }
      - rpc: moveTaskToProject
        params: { task_id: "${task:Own}", project_id: "${project:Other}", column_id: "${column:First}" }
      - sql: select title, position from tasks where project_id = ? order by position
        args: ["${project:Other}"]
    finally: [{ use: drop own project }, { use: drop other project }]

  - name: tasks moved at once go to the bottom of their own swimlane
    covers: [tasks.bulk-edit]
    steps:
      - use: own board and task
      - { rpc: addSwimlane, params: ["${project:Own}", Later], bind: { "swimlane:Later": $.result } }
      - { rpc: createTask, params: [Second, "${project:Own}"], bind: { "task:Second": $.result } }
      - { rpc: createTask, params: { project_id: "${project:Own}", title: Was here first, column_id: "${column:Ready}" } }
      - post: /?controller=TaskBulkMoveColumnController&action=save&project_id=${project:Own}
        as: alice-web
        form: { csrf_token: "${csrf:form}", task_ids: "${task:Second},${task:Own}", column_id: "${column:Ready}", swimlane_id: "${swimlane:Later}" }
      - sql: select title, column_id, swimlane_id, position from tasks where project_id = ? order by id
        args: ["${project:Own}"]
    finally: [{ use: drop own project }]
