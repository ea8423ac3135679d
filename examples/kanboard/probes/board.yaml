probes:
  - name: add, change and remove a column
    covers: [columns.manage, columns.limit]
    steps:
      - use: own project
      - rpc: addColumn
        params: ["${project:Own}", Review, 3, A second pair of eyes]
        bind: { "column:Review": $.result }
      - { rpc: getColumn, params: ["${column:Review}"] }
      - { rpc: updateColumn, params: ["${column:Review}", Checking, 5, Look twice] }
      - { rpc: getColumns, params: ["${project:Own}"] }
      - { rpc: removeColumn, params: ["${column:Review}"] }
      - { rpc: getColumns, params: ["${project:Own}"] }
    finally: [{ use: drop own project }]

  - name: move a column
    covers: [columns.order]
    steps:
      - use: own board
      - { rpc: changeColumnPosition, params: ["${project:Own}", "${column:Done}", 2] }
      - { rpc: getColumns, params: ["${project:Own}"] }
      - { rpc: changeColumnPosition, params: ["${project:Own}", "${column:Backlog}", 4] }
      - { rpc: changeColumnPosition, params: ["${project:Own}", "${column:Ready}", 9] }
      - { rpc: changeColumnPosition, params: ["${project:Own}", "${column:Ready}", 0] }
      - { rpc: getColumns, params: ["${project:Own}"] }
    finally: [{ use: drop own project }]

  - name: the board counts a column against its limit
    covers: [columns.limit, board.view]
    steps:
      - use: own board and task
      - { rpc: updateColumn, params: ["${column:Backlog}", Backlog, 1] }
      - { rpc: createTask, params: { project_id: "${project:Own}", title: One too many, score: 8 } }
      - { rpc: getBoard, params: ["${project:Own}"] }
    finally: [{ use: drop own project }]

  - name: add, change and remove a swimlane
    covers: [swimlanes.manage]
    steps:
      - use: own project
      - { rpc: addSwimlane, params: ["${project:Own}", Fast, No queue], bind: { "swimlane:Fast": $.result } }
      - { rpc: getSwimlane, params: ["${swimlane:Fast}"] }
      - { rpc: updateSwimlane, params: ["${project:Own}", "${swimlane:Fast}", Express, Still no queue] }
      - { rpc: getSwimlaneById, params: ["${swimlane:Fast}"] }
      - { rpc: getSwimlaneByName, params: ["${project:Own}", Express] }
      - { rpc: getSwimlaneByName, params: ["${project:Own}", Urgent] }
      - { rpc: removeSwimlane, params: ["${project:Own}", "${swimlane:Fast}"] }
      - { rpc: getAllSwimlanes, params: ["${project:Own}"] }
    finally: [{ use: drop own project }]

  - name: a swimlane with tasks stays
    covers: [swimlanes.manage]
    steps:
      - use: own board and task
      - { rpc: removeSwimlane, params: ["${project:Own}", "${swimlane:Default}"] }
      - { rpc: getAllSwimlanes, params: ["${project:Own}"] }
    finally: [{ use: drop own project }]

  - name: move a swimlane
    covers: [swimlanes.order]
    steps:
      - use: own project
      - { rpc: addSwimlane, params: ["${project:Own}", Fast], bind: { "swimlane:Fast": $.result } }
      - { rpc: addSwimlane, params: ["${project:Own}", Slow], bind: { "swimlane:Slow": $.result } }
      - { rpc: changeSwimlanePosition, params: ["${project:Own}", "${swimlane:Slow}", 1] }
      - { rpc: changeSwimlanePosition, params: ["${project:Own}", "${swimlane:Fast}", 9] }
      - { rpc: getActiveSwimlanes, params: ["${project:Own}"] }
    finally: [{ use: drop own project }]

  - name: disable and enable a swimlane
    covers: [swimlanes.disable]
    steps:
      - use: own board
      - { rpc: addSwimlane, params: ["${project:Own}", Fast], bind: { "swimlane:Fast": $.result } }
      - { rpc: disableSwimlane, params: ["${project:Own}", "${swimlane:Default}"] }
      - { rpc: getActiveSwimlanes, params: ["${project:Own}"] }
      - { rpc: getAllSwimlanes, params: ["${project:Own}"] }
      - { rpc: createTask, params: [Lands in the first active lane, "${project:Own}"], bind: { "task:Own": $.result } }
      - { rpc: getTask, params: ["${task:Own}"] }
      - { rpc: enableSwimlane, params: ["${project:Own}", "${swimlane:Default}"] }
      - { rpc: getActiveSwimlanes, params: ["${project:Own}"] }
    finally: [{ use: drop own project }]

  - name: add, change and remove a category
    covers: [categories.manage]
    steps:
      - use: own project
      - { rpc: createCategory, params: ["${project:Own}", Bug, red], bind: { "category:Bug": $.result } }
      - { rpc: getCategory, params: ["${category:Bug}"] }
      - { rpc: createCategory, params: ["${project:Own}", ""] }
      - { rpc: createCategory, params: ["${project:Own}", Chore] }
      - { rpc: updateCategory, params: ["${category:Bug}", Fault, orange] }
      - { rpc: getAllCategories, params: ["${project:Own}"] }
      - rpc: createTask
        params: { project_id: "${project:Own}", title: It leaks, category_id: "${category:Bug}" }
        bind: { "task:Own": $.result }
      - { rpc: getTask, params: ["${task:Own}"] }
      - { rpc: removeCategory, params: ["${category:Bug}"] }
      - { rpc: getAllCategories, params: ["${project:Own}"] }
      - { rpc: getTask, params: ["${task:Own}"] }
    finally: [{ use: drop own project }]

  - name: add, change and remove a tag
    covers: [tags.project]
    steps:
      - use: own project
      - { rpc: createTag, params: ["${project:Own}", later, grey], bind: { "tag:later": $.result } }
      - { rpc: createTag, params: ["${project:Own}", first] }
      - { rpc: getTagsByProject, params: ["${project:Own}"] }
      - { rpc: updateTag, params: ["${tag:later}", someday, blue] }
      - rpc: getAllTags
      - { rpc: getAllTags, as: bob }
      - { rpc: removeTag, params: ["${tag:later}"] }
      - { rpc: getTagsByProject, params: ["${project:Own}"] }
    finally: [{ use: drop own project }]

  - name: a global tag serves every project
    covers: [tags.global]
    steps:
      - post: /?controller=TagController&action=save
        as: admin-web
        form: { csrf_token: "${csrf:form}", project_id: 0, name: everywhere, color_id: green }
      - sql: select id, name, color_id from tags where project_id = 0
        bind: { "tag:everywhere": "$[0].id" }
      - use: own project
      - rpc: createTask
        params: { project_id: "${project:Own}", title: Tagged, tags: [everywhere] }
        bind: { "task:Own": $.result }
      - { rpc: getTaskTags, params: ["${task:Own}"] }
      - { rpc: getTagsByProject, params: ["${project:Own}"] }
    finally:
      - { rpc: removeTag, as: app, params: ["${tag:everywhere}"] }
      - use: drop own project

  - name: a card's tooltips
    covers: [board.tooltips]
    as: alice-web
    steps:
      - get: /board/tooltip/${task:Logo}/tasklinks
      - get: /board/tooltip/${task:Logo}/externallinks
      - get: /board/tooltip/${task:Logo}/subtasks
      - get: /board/tooltip/${task:Logo}/attachments
      - get: /board/tooltip/${task:Logo}/description
      - get: /board/tooltip/${project:Web}/swimlane/${swimlane:Urgent}

  - name: sort a column in every way
    covers: [board.reorder]
    as: alice-web
    steps:
      - use: own board
      - { rpc: addProjectUser, as: alice, params: ["${project:Own}", "${user:bob}"] }
      - rpc: createTask
        as: alice
        params: { project_id: "${project:Own}", title: First, priority: 1, owner_id: "${user:bob}", date_due: "2031-02-01 09:00" }
      - rpc: createTask
        as: alice
        params: { project_id: "${project:Own}", title: Second, priority: 3, owner_id: "${user:alice}", date_due: "2031-03-01 09:00" }
      - rpc: createTask
        as: alice
        params: { project_id: "${project:Own}", title: Third, priority: 2, owner_id: "${user:bob}", date_due: "2031-01-01 09:00" }
      - get: /?controller=TaskReorderController&action=reorderColumn&sort=id&direction=desc&project_id=${project:Own}&column_id=${column:Backlog}&swimlane_id=${swimlane:Default}&csrf_token=${csrf:form}
      - sql: select title, position from tasks where project_id = ? order by position
        args: ["${project:Own}"]
      - get: /?controller=TaskReorderController&action=reorderColumn&sort=priority&direction=desc&project_id=${project:Own}&column_id=${column:Backlog}&swimlane_id=${swimlane:Default}&csrf_token=${csrf:form}
      - sql: select title, position from tasks where project_id = ? order by position
        args: ["${project:Own}"]
      - get: /?controller=TaskReorderController&action=reorderColumn&sort=due-date&direction=asc&project_id=${project:Own}&column_id=${column:Backlog}&swimlane_id=${swimlane:Default}&csrf_token=${csrf:form}
      - sql: select title, position from tasks where project_id = ? order by position
        args: ["${project:Own}"]
      - get: /?controller=TaskReorderController&action=reorderColumn&sort=assignee-priority&direction=asc&project_id=${project:Own}&column_id=${column:Backlog}&swimlane_id=${swimlane:Default}&csrf_token=${csrf:form}
      - sql: select title, position from tasks where project_id = ? order by position
        args: ["${project:Own}"]
      - get: /?controller=TaskReorderController&action=reorderColumn&sort=priority&direction=asc&project_id=${project:Own}&column_id=${column:Backlog}&swimlane_id=${swimlane:Default}&csrf_token=${csrf:form}
      - sql: select title, position from tasks where project_id = ? order by position
        args: ["${project:Own}"]
    finally: [{ use: drop own project }]
