# Each action is shown a task that it must leave alone, or an event that it must not answer, before the one that it acts on.
probes:
  - name: what actions and events there are
    covers: [actions.manage]
    steps:
      - rpc: getAvailableActions
      - rpc: getAvailableActionEvents
      - { rpc: getCompatibleActionEvents, params: [\Kanboard\Action\TaskAssignColorColumn] }

  - name: add, list and remove an action
    covers: [actions.manage]
    steps:
      - use: own board
      - rpc: createAction
        params: ["${project:Own}", task.move.column, \Kanboard\Action\TaskCloseColumn, { column_id: "${column:Done}" }]
        bind: { "action:Close": $.result }
      - rpc: createAction
        params: ["${project:Own}", task.create, \Kanboard\Action\TaskCloseColumn, { column_id: "${column:Done}" }]
      - rpc: createAction
        params: ["${project:Own}", task.move.column, \Kanboard\Action\TaskCloseColumn, { colour: red }]
      - rpc: createAction
        params: ["${project:Own}", task.move.column, \Kanboard\Action\Unknown, { column_id: "${column:Done}" }]
      - { rpc: getActions, params: ["${project:Own}"] }
      - { rpc: removeAction, params: ["${action:Close}"] }
      - { rpc: getActions, params: ["${project:Own}"] }
    finally: [{ use: drop own project }]

  - name: colour by column
    covers: [actions.colour]
    steps:
      - use: own board
      - { rpc: createTask, params: [Paint the fence, "${project:Own}"], bind: { "task:Own": $.result } }
      - rpc: createAction
        params: ["${project:Own}", task.move.column, \Kanboard\Action\TaskAssignColorColumn, { column_id: "${column:Doing}", color_id: red }]
      - rpc: moveTaskPosition
        params: ["${project:Own}", "${task:Own}", "${column:Ready}", 1, "${swimlane:Default}"]
      - use: read the tasks
      - rpc: moveTaskPosition
        params: ["${project:Own}", "${task:Own}", "${column:Doing}", 1, "${swimlane:Default}"]
      - use: read the tasks
    finally: [{ use: drop own project }]

  - name: colour by category
    covers: [actions.colour]
    steps:
      - use: own project
      - { rpc: createCategory, params: ["${project:Own}", Bug], bind: { "category:Bug": $.result } }
      - { rpc: getCategory, params: ["${category:Bug}"] }
      - rpc: createAction
        params: ["${project:Own}", task.create_update, \Kanboard\Action\TaskAssignColorCategory, { category_id: "${category:Bug}", color_id: red }]
      - { rpc: createTask, params: [Left alone, "${project:Own}"] }
      - { rpc: createTask, params: { project_id: "${project:Own}", title: Acted on, category_id: "${category:Bug}" } }
      - use: read the tasks
    finally: [{ use: drop own project }]

  - name: colour by assignee
    covers: [actions.colour]
    steps:
      - use: own project
      - rpc: createAction
        params: ["${project:Own}", task.create, \Kanboard\Action\TaskAssignColorUser, { user_id: "${user:alice}", color_id: red }]
      - { rpc: createTask, params: [Left alone, "${project:Own}"] }
      - { rpc: createTask, params: { project_id: "${project:Own}", title: Acted on, owner_id: "${user:alice}" } }
      - use: read the tasks
    finally: [{ use: drop own project }]

  - name: colour by priority
    covers: [actions.colour]
    steps:
      - use: own project
      - rpc: createAction
        params: ["${project:Own}", task.create_update, \Kanboard\Action\TaskAssignColorPriority, { priority: 3, color_id: red }]
      - { rpc: createTask, params: [Left alone, "${project:Own}"] }
      - { rpc: createTask, params: { project_id: "${project:Own}", title: Acted on, priority: 3 } }
      - use: read the tasks
    finally: [{ use: drop own project }]

  - name: colour by swimlane
    covers: [actions.colour]
    steps:
      - use: own project
      - { rpc: addSwimlane, params: ["${project:Own}", Fast], bind: { "swimlane:Fast": $.result } }
      - rpc: createAction
        params: ["${project:Own}", task.create, \Kanboard\Action\TaskAssignColorSwimlane, { swimlane_id: "${swimlane:Fast}", color_id: red }]
      - { rpc: createTask, params: [Left alone, "${project:Own}"] }
      - { rpc: createTask, params: { project_id: "${project:Own}", title: Acted on, swimlane_id: "${swimlane:Fast}" } }
      - use: read the tasks
    finally: [{ use: drop own project }]

  - name: colour by link
    covers: [actions.colour]
    steps:
      - use: own project
      - { rpc: createTask, params: [Paint the fence, "${project:Own}"], bind: { "task:Own": $.result } }
      - rpc: createAction
        params: ["${project:Own}", task_internal_link.create_update, \Kanboard\Action\TaskAssignColorLink, { link_id: "${label:blocks}", color_id: red }]
      - { rpc: createTask, params: [Buy paint, "${project:Own}"], bind: { "task:Paint": $.result } }
      - { rpc: createTaskLink, params: ["${task:Paint}", "${task:Own}", "${label:blocks}"] }
      - use: read the tasks
    finally: [{ use: drop own project }]

  - name: category by colour
    covers: [actions.category]
    steps:
      - use: own project
      - { rpc: createCategory, params: ["${project:Own}", Bug], bind: { "category:Bug": $.result } }
      - { rpc: getCategory, params: ["${category:Bug}"] }
      - rpc: createAction
        params: ["${project:Own}", task.create_update, \Kanboard\Action\TaskAssignCategoryColor, { color_id: red, category_id: "${category:Bug}" }]
      - { rpc: createTask, params: [Left alone, "${project:Own}"] }
      - { rpc: createTask, params: { project_id: "${project:Own}", title: Acted on, color_id: red } }
      - use: read the tasks
    finally: [{ use: drop own project }]

  - name: category by link
    covers: [actions.category]
    steps:
      - use: own project
      - { rpc: createCategory, params: ["${project:Own}", Bug], bind: { "category:Bug": $.result } }
      - { rpc: getCategory, params: ["${category:Bug}"] }
      - { rpc: createTask, params: [Paint the fence, "${project:Own}"], bind: { "task:Own": $.result } }
      - rpc: createAction
        params: ["${project:Own}", task_internal_link.create_update, \Kanboard\Action\TaskAssignCategoryLink, { link_id: "${label:blocks}", category_id: "${category:Bug}" }]
      - { rpc: createTask, params: [Buy paint, "${project:Own}"], bind: { "task:Paint": $.result } }
      - { rpc: createTaskLink, params: ["${task:Paint}", "${task:Own}", "${label:blocks}"] }
      - use: read the tasks
    finally: [{ use: drop own project }]

  - name: category by swimlane
    covers: [actions.category]
    steps:
      - use: own project
      - { rpc: createCategory, params: ["${project:Own}", Bug], bind: { "category:Bug": $.result } }
      - { rpc: getCategory, params: ["${category:Bug}"] }
      - { rpc: addSwimlane, params: ["${project:Own}", Fast], bind: { "swimlane:Fast": $.result } }
      - rpc: createAction
        params: ["${project:Own}", task.create, \Kanboard\Action\TaskAssignCategorySwimlaneChange, { swimlane_id: "${swimlane:Fast}", category_id: "${category:Bug}" }]
      - { rpc: createTask, params: [Left alone, "${project:Own}"] }
      - { rpc: createTask, params: { project_id: "${project:Own}", title: Acted on, swimlane_id: "${swimlane:Fast}" } }
      - use: read the tasks
    finally: [{ use: drop own project }]

  - name: assign the creator
    covers: [actions.assignee]
    steps:
      - use: own board
      - { rpc: addProjectUser, params: ["${project:Own}", "${user:bob}"] }
      - { rpc: createTask, as: bob, params: [Paint the fence, "${project:Own}"], bind: { "task:Own": $.result } }
      - rpc: createAction
        params: ["${project:Own}", task.move.column, \Kanboard\Action\TaskAssignCreator, { column_id: "${column:Doing}" }]
      - rpc: moveTaskPosition
        params: ["${project:Own}", "${task:Own}", "${column:Ready}", 1, "${swimlane:Default}"]
      - use: read the tasks
      - rpc: moveTaskPosition
        params: ["${project:Own}", "${task:Own}", "${column:Doing}", 1, "${swimlane:Default}"]
      - use: read the tasks
    finally: [{ use: drop own project }]

  - name: assign whoever moves it
    covers: [actions.assignee]
    steps:
      - use: own board
      - { rpc: addProjectUser, params: ["${project:Own}", "${user:bob}"] }
      - rpc: createTask
        params: { project_id: "${project:Own}", title: Taken over, owner_id: "${user:bob}" }
        bind: { "task:Own": $.result }
      - rpc: createAction
        params: ["${project:Own}", task.move.column, \Kanboard\Action\TaskAssignCurrentUserColumn, { column_id: "${column:Doing}" }]
      - rpc: moveTaskPosition
        params: ["${project:Own}", "${task:Own}", "${column:Ready}", 1, "${swimlane:Default}"]
      - use: read the tasks
      - rpc: moveTaskPosition
        params: ["${project:Own}", "${task:Own}", "${column:Doing}", 1, "${swimlane:Default}"]
      - use: read the tasks
    finally: [{ use: drop own project }]

  - name: assign whoever moves it, if nobody has it
    covers: [actions.assignee]
    steps:
      - use: own board
      - { rpc: addProjectUser, params: ["${project:Own}", "${user:bob}"] }
      - { rpc: createTask, params: [Paint the fence, "${project:Own}"], bind: { "task:Own": $.result } }
      - rpc: createTask
        params: { project_id: "${project:Own}", title: Taken, owner_id: "${user:bob}" }
        bind: { "task:Taken": $.result }
      - rpc: createAction
        params: ["${project:Own}", task.move.column, \Kanboard\Action\TaskAssignCurrentUserColumnIfNoUserAlreadySet, { column_id: "${column:Doing}" }]
      - rpc: moveTaskPosition
        params: ["${project:Own}", "${task:Taken}", "${column:Doing}", 1, "${swimlane:Default}"]
      - rpc: moveTaskPosition
        params: ["${project:Own}", "${task:Own}", "${column:Ready}", 1, "${swimlane:Default}"]
      - use: read the tasks
      - rpc: moveTaskPosition
        params: ["${project:Own}", "${task:Own}", "${column:Doing}", 1, "${swimlane:Default}"]
      - use: read the tasks
    finally: [{ use: drop own project }]

  - name: assign a given user
    covers: [actions.assignee]
    steps:
      - use: own board
      - { rpc: createTask, params: [Paint the fence, "${project:Own}"], bind: { "task:Own": $.result } }
      - rpc: createAction
        params: ["${project:Own}", task.move.column, \Kanboard\Action\TaskAssignSpecificUser, { column_id: "${column:Doing}", user_id: "${user:alice}" }]
      - rpc: moveTaskPosition
        params: ["${project:Own}", "${task:Own}", "${column:Ready}", 1, "${swimlane:Default}"]
      - use: read the tasks
      - rpc: moveTaskPosition
        params: ["${project:Own}", "${task:Own}", "${column:Doing}", 1, "${swimlane:Default}"]
      - use: read the tasks
    finally: [{ use: drop own project }]

  - name: assign the creator in one column
    covers: [actions.assignee]
    steps:
      - use: own board
      - rpc: createAction
        params: ["${project:Own}", task.create, \Kanboard\Action\TaskAssignToUserOnCreationInColumn, { column_id: "${column:Ready}" }]
      - { rpc: createTask, params: [Left alone, "${project:Own}"] }
      - { rpc: createTask, params: { project_id: "${project:Own}", title: Acted on, column_id: "${column:Ready}" } }
      - use: read the tasks
    finally: [{ use: drop own project }]

  - name: assign by swimlane
    covers: [actions.assignee]
    steps:
      - use: own project
      - { rpc: addSwimlane, params: ["${project:Own}", Fast], bind: { "swimlane:Fast": $.result } }
      - rpc: createAction
        params: ["${project:Own}", task.create, \Kanboard\Action\TaskAssignUserSwimlaneChange, { swimlane_id: "${swimlane:Fast}", user_id: "${user:alice}" }]
      - { rpc: createTask, params: [Left alone, "${project:Own}"] }
      - { rpc: createTask, params: { project_id: "${project:Own}", title: Acted on, swimlane_id: "${swimlane:Fast}" } }
      - use: read the tasks
    finally: [{ use: drop own project }]

  - name: assign whoever creates it
    covers: [actions.assignee]
    as: alice-web
    steps:
      - use: own project
      - post: /project/${project:Own}/action/save
        form: { csrf_token: "${csrf:form}", project_id: "${project:Own}", event_name: task.create, action_name: \Kanboard\Action\TaskAssignCurrentUser }
      - { rpc: createTask, as: alice, params: [Acted on, "${project:Own}"] }
      - use: read the tasks
    finally: [{ use: drop own project }]

  - name: priority by swimlane
    covers: [actions.priority]
    steps:
      - use: own project
      - { rpc: addSwimlane, params: ["${project:Own}", Fast], bind: { "swimlane:Fast": $.result } }
      - rpc: createAction
        params: ["${project:Own}", task.create, \Kanboard\Action\TaskAssignPrioritySwimlane, { swimlane_id: "${swimlane:Fast}", priority: 3 }]
      - { rpc: createTask, params: [Left alone, "${project:Own}"] }
      - { rpc: createTask, params: { project_id: "${project:Own}", title: Acted on, swimlane_id: "${swimlane:Fast}" } }
      - use: read the tasks
    finally: [{ use: drop own project }]

  - name: a due date for each new task
    covers: [actions.dates]
    steps:
      - use: own project
      - { rpc: createTask, params: [Left alone, "${project:Own}"] }
      - rpc: createAction
        params: ["${project:Own}", task.create, \Kanboard\Action\TaskAssignDueDateOnCreation, { duration: 3 }]
      - { rpc: createTask, params: [Paint the fence, "${project:Own}"], bind: { "task:Own": $.result } }
      - use: read the tasks
    finally: [{ use: drop own project }]

  - name: a due date on leaving a column
    covers: [actions.dates]
    steps:
      - use: own board
      - { rpc: createTask, params: [Paint the fence, "${project:Own}"], bind: { "task:Own": $.result } }
      - rpc: createAction
        params: ["${project:Own}", task.move.column, \Kanboard\Action\TaskAssignDueDateOnMoveColumn, { duration: 7, column_id: "${column:Ready}" }]
      - rpc: moveTaskPosition
        params: ["${project:Own}", "${task:Own}", "${column:Ready}", 1, "${swimlane:Default}"]
      - use: read the tasks
      - rpc: moveTaskPosition
        params: ["${project:Own}", "${task:Own}", "${column:Doing}", 1, "${swimlane:Default}"]
      - use: read the tasks
    finally: [{ use: drop own project }]

  - name: a start date on reaching a column
    covers: [actions.dates]
    steps:
      - use: own board
      - { rpc: createTask, params: [Paint the fence, "${project:Own}"], bind: { "task:Own": $.result } }
      - rpc: createAction
        params: ["${project:Own}", task.move.column, \Kanboard\Action\TaskUpdateStartDate, { column_id: "${column:Doing}" }]
      - rpc: moveTaskPosition
        params: ["${project:Own}", "${task:Own}", "${column:Ready}", 1, "${swimlane:Default}"]
      - use: read the tasks
      - rpc: moveTaskPosition
        params: ["${project:Own}", "${task:Own}", "${column:Doing}", 1, "${swimlane:Default}"]
      - use: read the tasks
    finally: [{ use: drop own project }]

  - name: a start date on leaving a column
    covers: [actions.dates]
    steps:
      - use: own board
      - { rpc: createTask, params: [Paint the fence, "${project:Own}"], bind: { "task:Own": $.result } }
      - rpc: createAction
        params: ["${project:Own}", task.move.column, \Kanboard\Action\TaskUpdateStartDateOnMoveColumn, { column_id: "${column:Ready}" }]
      - rpc: moveTaskPosition
        params: ["${project:Own}", "${task:Own}", "${column:Ready}", 1, "${swimlane:Default}"]
      - use: read the tasks
      - rpc: moveTaskPosition
        params: ["${project:Own}", "${task:Own}", "${column:Doing}", 1, "${swimlane:Default}"]
      - use: read the tasks
    finally: [{ use: drop own project }]

  - name: close in a column
    covers: [actions.close]
    steps:
      - use: own board
      - { rpc: createTask, params: [Paint the fence, "${project:Own}"], bind: { "task:Own": $.result } }
      - rpc: createAction
        params: ["${project:Own}", task.move.column, \Kanboard\Action\TaskCloseColumn, { column_id: "${column:Doing}" }]
      - rpc: moveTaskPosition
        params: ["${project:Own}", "${task:Own}", "${column:Ready}", 1, "${swimlane:Default}"]
      - use: read the tasks
      - rpc: moveTaskPosition
        params: ["${project:Own}", "${task:Own}", "${column:Doing}", 1, "${swimlane:Default}"]
      - use: read the tasks
    finally: [{ use: drop own project }]

  - name: move when assigned
    covers: [actions.move]
    steps:
      - use: own board
      - { rpc: createTask, params: [Paint the fence, "${project:Own}"], bind: { "task:Own": $.result } }
      - rpc: createAction
        params: ["${project:Own}", task.assignee_change, \Kanboard\Action\TaskMoveColumnAssigned, { src_column_id: "${column:Backlog}", dest_column_id: "${column:Doing}" }]
      - use: read the tasks
      - { rpc: updateTask, params: { id: "${task:Own}", owner_id: "${user:alice}" } }
      - use: read the tasks
    finally: [{ use: drop own project }]

  - name: move when unassigned
    covers: [actions.move]
    steps:
      - use: own board
      - { rpc: createTask, params: [Paint the fence, "${project:Own}"], bind: { "task:Own": $.result } }
      - rpc: createAction
        params: ["${project:Own}", task.assignee_change, \Kanboard\Action\TaskMoveColumnUnAssigned, { src_column_id: "${column:Backlog}", dest_column_id: "${column:Ready}" }]
      - { rpc: updateTask, params: { id: "${task:Own}", owner_id: "${user:alice}" } }
      - use: read the tasks
      - { rpc: updateTask, params: { id: "${task:Own}", owner_id: 0 } }
      - use: read the tasks
    finally: [{ use: drop own project }]

  - name: move by category
    covers: [actions.move]
    steps:
      - use: own board
      - { rpc: createCategory, params: ["${project:Own}", Bug], bind: { "category:Bug": $.result } }
      - { rpc: getCategory, params: ["${category:Bug}"] }
      - rpc: createAction
        params: ["${project:Own}", task.create, \Kanboard\Action\TaskMoveColumnCategoryChange, { category_id: "${category:Bug}", dest_column_id: "${column:Ready}" }]
      - { rpc: createTask, params: [Left alone, "${project:Own}"] }
      - { rpc: createTask, params: { project_id: "${project:Own}", title: Acted on, category_id: "${category:Bug}" } }
      - use: read the tasks
    finally: [{ use: drop own project }]

  - name: move when closed
    covers: [actions.move]
    steps:
      - use: own board
      - { rpc: createTask, params: [Paint the fence, "${project:Own}"], bind: { "task:Own": $.result } }
      - rpc: createAction
        params: ["${project:Own}", task.close, \Kanboard\Action\TaskMoveColumnClosed, { dest_column_id: "${column:Done}" }]
      - use: read the tasks
      - { rpc: closeTask, params: ["${task:Own}"] }
      - use: read the tasks
    finally: [{ use: drop own project }]

  - name: change swimlane by assignee
    covers: [actions.move]
    steps:
      - use: own project
      - { rpc: addSwimlane, params: ["${project:Own}", Fast], bind: { "swimlane:Fast": $.result } }
      - rpc: createAction
        params: ["${project:Own}", task.create_update, \Kanboard\Action\TaskMoveSwimlaneAssigned, { user_id: "${user:alice}", dest_swimlane_id: "${swimlane:Fast}" }]
      - { rpc: createTask, params: [Left alone, "${project:Own}"] }
      - { rpc: createTask, params: { project_id: "${project:Own}", title: Acted on, owner_id: "${user:alice}" } }
      - use: read the tasks
    finally: [{ use: drop own project }]

  - name: change swimlane by category
    covers: [actions.move]
    steps:
      - use: own project
      - { rpc: addSwimlane, params: ["${project:Own}", Fast], bind: { "swimlane:Fast": $.result } }
      - { rpc: createCategory, params: ["${project:Own}", Bug], bind: { "category:Bug": $.result } }
      - { rpc: getCategory, params: ["${category:Bug}"] }
      - { rpc: createTask, params: [Paint the fence, "${project:Own}"], bind: { "task:Own": $.result } }
      - rpc: createAction
        params: ["${project:Own}", task.update, \Kanboard\Action\TaskMoveSwimlaneCategoryChange, { category_id: "${category:Bug}", dest_swimlane_id: "${swimlane:Fast}" }]
      - { rpc: updateTask, params: { id: "${task:Own}", priority: 1 } }
      - use: read the tasks
      - { rpc: updateTask, params: { id: "${task:Own}", category_id: "${category:Bug}" } }
      - use: read the tasks
    finally: [{ use: drop own project }]

  - name: move to another project
    covers: [actions.project]
    steps:
      - use: own board
      - use: other project
      - { rpc: createTask, params: [Paint the fence, "${project:Own}"], bind: { "task:Own": $.result } }
      - rpc: createAction
        params: ["${project:Own}", task.move.column, \Kanboard\Action\TaskMoveAnotherProject, { column_id: "${column:Doing}", project_id: "${project:Other}" }]
      - rpc: moveTaskPosition
        params: ["${project:Own}", "${task:Own}", "${column:Ready}", 1, "${swimlane:Default}"]
      - use: read the tasks
      - rpc: moveTaskPosition
        params: ["${project:Own}", "${task:Own}", "${column:Doing}", 1, "${swimlane:Default}"]
      - use: read the tasks
      - { rpc: getAllTasks, params: ["${project:Other}"] }
    finally: [{ use: drop own project }, { use: drop other project }]

  - name: copy to another project
    covers: [actions.project]
    steps:
      - use: own board
      - use: other project
      - { rpc: createTask, params: [Paint the fence, "${project:Own}"], bind: { "task:Own": $.result } }
      - rpc: createAction
        params: ["${project:Own}", task.move.column, \Kanboard\Action\TaskDuplicateAnotherProject, { column_id: "${column:Doing}", project_id: "${project:Other}" }]
      - rpc: moveTaskPosition
        params: ["${project:Own}", "${task:Own}", "${column:Ready}", 1, "${swimlane:Default}"]
      - use: read the tasks
      - rpc: moveTaskPosition
        params: ["${project:Own}", "${task:Own}", "${column:Doing}", 1, "${swimlane:Default}"]
      - use: read the tasks
      - { rpc: getAllTasks, params: ["${project:Other}"] }
    finally: [{ use: drop own project }, { use: drop other project }]

  - name: comment on a move
    covers: [actions.comment]
    steps:
      - use: own board
      - { rpc: createTask, params: [Paint the fence, "${project:Own}"], bind: { "task:Own": $.result } }
      - rpc: createAction
        params: ["${project:Own}", task.move.column, \Kanboard\Action\CommentCreationMoveTaskColumn, { column_id: "${column:Doing}" }]
      - rpc: moveTaskPosition
        params: ["${project:Own}", "${task:Own}", "${column:Ready}", 1, "${swimlane:Default}"]
      - use: read the tasks
      - rpc: moveTaskPosition
        params: ["${project:Own}", "${task:Own}", "${column:Doing}", 1, "${swimlane:Default}"]
      - use: read the tasks
      - { rpc: getAllComments, params: ["${task:Own}"] }
    finally: [{ use: drop own project }]

  - name: start a timer in one column and stop it in the next
    covers: [actions.timer]
    steps:
      - use: own board
      - { rpc: createTask, params: [Paint the fence, "${project:Own}"], bind: { "task:Own": $.result } }
      - rpc: createAction
        params: ["${project:Own}", task.move.column, \Kanboard\Action\SubtaskTimerMoveTaskColumn, { column_id: "${column:Doing}", subtask: Work }]
      - rpc: createAction
        params: ["${project:Own}", task.move.column, \Kanboard\Action\StopSubtaskTimerMoveTaskColumn, { column_id: "${column:Done}" }]
      - rpc: moveTaskPosition
        params: ["${project:Own}", "${task:Own}", "${column:Doing}", 1, "${swimlane:Default}"]
      - sql: select s.title, s.status, s.user_id, t.start, t."end" from subtasks s left join subtask_time_tracking t on t.subtask_id = s.id where s.task_id = ?
        args: ["${task:Own}"]
      - { rpc: moveTaskPosition, params: ["${project:Own}", "${task:Own}", "${column:Done}", 1, "${swimlane:Default}"] }
      - sql: select s.title, s.status, s.user_id, t.start, t."end" from subtasks s left join subtask_time_tracking t on t.subtask_id = s.id where s.task_id = ?
        args: ["${task:Own}"]
    finally: [{ use: drop own project }]
