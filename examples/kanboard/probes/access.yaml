probes:
  - name: give, change and take a user's role
    covers: [access.users]
    steps:
      - use: own project
      - { rpc: addProjectUser, params: ["${project:Own}", "${user:bob}", project-viewer] }
      - { rpc: getProjectUserRole, params: ["${project:Own}", "${user:bob}"] }
      - { rpc: getProjectUsers, params: ["${project:Own}"] }
      - { rpc: getAssignableUsers, params: ["${project:Own}"] }
      - { rpc: changeProjectUserRole, params: ["${project:Own}", "${user:bob}", project-member] }
      - { rpc: getAssignableUsers, params: ["${project:Own}", true] }
      - { rpc: removeProjectUser, params: ["${project:Own}", "${user:bob}"] }
      - { rpc: getProjectUsers, params: ["${project:Own}"] }
      - { rpc: getProjectById, as: bob, params: ["${project:Own}"] }
    finally: [{ use: drop own project }]

  - name: give, change and take a group's role
    covers: [access.groups]
    steps:
      - use: own project
      - { rpc: addProjectGroup, params: ["${project:Own}", "${group:Readers}", project-viewer] }
      - { rpc: getProjectUserRole, params: ["${project:Own}", "${user:carol}"] }
      - { rpc: getAssignableUsers, params: ["${project:Own}"] }
      - { rpc: getMyProjectsList, as: carol }
      - { rpc: changeProjectGroupRole, params: ["${project:Own}", "${group:Readers}", project-manager] }
      - { rpc: getProjectUserRole, params: ["${project:Own}", "${user:carol}"] }
      - { rpc: getAssignableUsers, params: ["${project:Own}"] }
      - { rpc: removeProjectGroup, params: ["${project:Own}", "${group:Readers}"] }
      - { rpc: getProjectById, as: carol, params: ["${project:Own}"] }
      - { rpc: getMyProjectsList, as: carol }
    finally: [{ use: drop own project }]

  - name: the highest role of a user's groups counts
    covers: [access.groups]
    steps:
      - use: own project
      - { rpc: createGroup, as: admin, params: [Writers], bind: { "group:Writers": $.result } }
      - { rpc: addGroupMember, as: admin, params: ["${group:Writers}", "${user:carol}"] }
      - { rpc: addProjectGroup, params: ["${project:Own}", "${group:Readers}", project-viewer] }
      - { rpc: getProjectUserRole, params: ["${project:Own}", "${user:carol}"] }
      - { rpc: addProjectGroup, params: ["${project:Own}", "${group:Writers}", project-member] }
      - { rpc: getProjectUserRole, params: ["${project:Own}", "${user:carol}"] }
    finally:
      - { rpc: removeGroup, as: admin, params: ["${group:Writers}"] }
      - use: drop own project

  - name: an outsider cannot read a project
    covers: [access.outsider]
    as: dave
    steps:
      - { rpc: getProjectById, params: ["${project:Web}"] }
      - { rpc: getProjectByName, params: [Web] }
      - { rpc: getBoard, params: ["${project:Web}"] }
      - { rpc: getColumns, params: ["${project:Web}"] }
      - { rpc: getAllSwimlanes, params: ["${project:Web}"] }
      - { rpc: getAllCategories, params: ["${project:Web}"] }
      - { rpc: getProjectUsers, params: ["${project:Web}"] }
      - { rpc: getProjectActivity, params: ["${project:Web}"] }
      - { rpc: getProjectActivities, params: [["${project:Web}"]] }
      - { rpc: getProjectMetadata, params: ["${project:Web}"] }
      - { rpc: getAllProjectFiles, params: ["${project:Web}"] }
      - { rpc: downloadProjectFile, params: ["${project:Web}", "${document:Plan}"] }
      - { rpc: getTagsByProject, params: ["${project:Web}"] }
      - rpc: getAllTags

  - name: an outsider cannot read a task
    covers: [access.outsider]
    as: dave
    steps:
      - { rpc: getTask, params: ["${task:Logo}"] }
      - { rpc: getAllTasks, params: ["${project:Web}"] }
      - { rpc: searchTasks, params: ["${project:Web}", logo] }
      - { rpc: getTaskByReference, params: ["${project:Web}", ART-A] }
      - { rpc: getSubtask, params: ["${subtask:Sketch}"] }
      - { rpc: getComment, params: ["${comment:Shape}"] }
      - { rpc: getTaskLinkById, params: ["${link:Logo}"] }
      - { rpc: getAllExternalTaskLinks, params: ["${task:Logo}"] }
      - { rpc: downloadTaskFile, params: ["${file:Notes}"] }
      - { rpc: getTaskMetadata, params: ["${task:Logo}"] }
      - { rpc: getTaskTags, params: ["${task:Logo}"] }

  - name: an outsider cannot open a project's pages
    covers: [access.outsider]
    as: dave-web
    steps:
      - get: /board/${project:Web}
      - get: /task/${task:Logo}
      - get: /search?search=logo
      - { get: "/task/${task:Logo}", as: anonymous }

  - name: a viewer cannot change a task
    covers: [access.viewer]
    as: carol
    steps:
      - use: own board and task
      - { rpc: addProjectGroup, as: alice, params: ["${project:Own}", "${group:Readers}", project-viewer] }
      - { rpc: createTask, params: [Mine, "${project:Own}"] }
      - { rpc: updateTask, params: { id: "${task:Own}", title: Mine } }
      - { rpc: closeTask, params: ["${task:Own}"] }
      - { rpc: moveTaskPosition, params: ["${project:Own}", "${task:Own}", "${column:Done}", 1, "${swimlane:Default}"] }
      - { rpc: createSubtask, params: ["${task:Own}", Mine] }
      - { rpc: createComment, params: ["${task:Own}", "${user:carol}", Mine] }
      - { rpc: createTaskFile, params: ["${project:Own}", "${task:Own}", mine.txt, TWluZQ==] }
      - { rpc: setTaskTags, params: ["${project:Own}", "${task:Own}", [mine]] }
      - { rpc: saveTaskMetadata, params: ["${task:Own}", { mine: "yes" }] }
      - { rpc: removeTask, params: ["${task:Own}"] }
      - { rpc: getAllTasks, params: ["${project:Own}"] }
    finally: [{ use: drop own project }]

  - name: a viewer's task page has no actions
    covers: [access.viewer]
    as: carol-web
    steps:
      - get: /task/${task:Logo}
      - get: /task/${task:Logo}/edit

  - name: a member cannot change the set-up
    covers: [access.member]
    as: bob
    steps:
      - use: own board
      - { rpc: addProjectUser, as: alice, params: ["${project:Own}", "${user:bob}"] }
      - { rpc: updateProject, params: { project_id: "${project:Own}", name: Mine } }
      - { rpc: addColumn, params: ["${project:Own}", Mine] }
      - { rpc: removeColumn, params: ["${column:Done}"] }
      - { rpc: addSwimlane, params: ["${project:Own}", Mine] }
      - { rpc: createCategory, params: ["${project:Own}", Mine] }
      - { rpc: changeProjectUserRole, params: ["${project:Own}", "${user:bob}", project-manager] }
      - { rpc: addProjectUser, params: ["${project:Own}", "${user:dave}"] }
      - { rpc: getActions, params: ["${project:Own}"] }
      - { rpc: enableProjectPublicAccess, params: ["${project:Own}"] }
      - { rpc: removeProject, params: ["${project:Own}"] }
      - { rpc: getProjectById, params: ["${project:Own}"] }
      - { rpc: getColumns, params: ["${project:Own}"] }
      - { rpc: getProjectUsers, params: ["${project:Own}"] }
    finally: [{ use: drop own project }]

  - name: a member cannot open the set-up
    covers: [access.member]
    as: bob-web
    steps:
      - get: /project/${project:Web}/permissions
      - get: /export/tasks/${project:Web}
      - get: /project/${project:Web}

  - name: ids of another project are refused
    covers: [access.outsider]
    steps:
      - use: own board and task
      - rpc: moveTaskPosition
        params: ["${project:Web}", "${task:Own}", "${column:Web done}", 1, "${swimlane:Urgent}"]
      - { rpc: updateSubtask, params: { id: "${subtask:Sketch}", task_id: "${task:Own}", title: Mine } }
      - { rpc: removeExternalTaskLink, params: ["${task:Own}", "${url:Brief}"] }
      - { rpc: getProjectFile, params: ["${project:Own}", "${document:Plan}"] }
      - { rpc: getTask, params: ["${task:Own}"] }
      - { rpc: getSubtask, params: ["${subtask:Sketch}"] }
    finally: [{ use: drop own project }]

  - name: a role cannot create, close or remove tasks
    covers: [access.restrictions]
    as: alice-web
    steps:
      - use: own project
      - use: make bob an intern
      - rpc: createTask
        as: app
        params: { project_id: "${project:Own}", title: His own, creator_id: "${user:bob}" }
        bind: { "task:Own": $.result }
      - post: /?controller=ProjectRoleRestrictionController&action=save&project_id=${project:Own}
        form: { csrf_token: "${csrf:form}", project_id: "${project:Own}", role_id: "${role:Intern}", rule: task_creation }
      - post: /?controller=ProjectRoleRestrictionController&action=save&project_id=${project:Own}
        form: { csrf_token: "${csrf:form}", project_id: "${project:Own}", role_id: "${role:Intern}", rule: task_open_close }
      - post: /?controller=ProjectRoleRestrictionController&action=save&project_id=${project:Own}
        form: { csrf_token: "${csrf:form}", project_id: "${project:Own}", role_id: "${role:Intern}", rule: task_remove }
      - { get: "/board/${project:Own}", as: bob-web }
      - { get: "/task/${task:Own}/remove", as: bob-web }
    finally: [{ use: drop own project }]

  - name: a role cannot edit the tasks of others
    covers: [access.restrictions]
    as: alice-web
    steps:
      - use: own task
      - use: make bob an intern
      - rpc: createTask
        as: alice
        params: { project_id: "${project:Own}", title: For Bob, owner_id: "${user:bob}" }
        bind: { "task:Bob": $.result }
      - post: /?controller=ProjectRoleRestrictionController&action=save&project_id=${project:Own}
        form: { csrf_token: "${csrf:form}", project_id: "${project:Own}", role_id: "${role:Intern}", rule: task_update_assigned }
      - { get: "/task/${task:Own}/edit", as: bob-web }
      - { get: "/board/${project:Own}", as: bob-web }
    finally: [{ use: drop own project }]

  - name: a role is offered new tasks in every column but one
    covers: [access.column-rules]
    as: alice-web
    steps:
      - use: own board
      - use: make bob an intern
      - post: /?controller=ColumnRestrictionController&action=save&project_id=${project:Own}
        form: { csrf_token: "${csrf:form}", project_id: "${project:Own}", role_id: "${role:Intern}", column_id: "${column:Ready}", rule: block.task_creation }
      - { get: "/board/${project:Own}", as: bob-web }
    finally: [{ use: drop own project }]

  - name: a role cannot drag except along its route
    covers: [access.move-rules]
    as: alice-web
    steps:
      - use: own board and task
      - use: make bob an intern
      - post: /?controller=ColumnMoveRestrictionController&action=save&project_id=${project:Own}
        form: { csrf_token: "${csrf:form}", project_id: "${project:Own}", role_id: "${role:Intern}", src_column_id: "${column:Backlog}", dst_column_id: "${column:Ready}" }
      - get: /task/${task:Own}
        as: bob-web
        bind: { "csrf:reusable": { regex: 'toggleSorting[^"]*csrf_token=(\w+)' } }
      - post: /task/${task:Own}/position/save?csrf_token=${csrf:reusable}
        as: bob-web
        json: { column_id: "${column:Done}", swimlane_id: "${swimlane:Default}", position: 1 }
      - { rpc: getTask, as: alice, params: ["${task:Own}"] }
      - post: /task/${task:Own}/position/save?csrf_token=${csrf:reusable}
        as: bob-web
        json: { column_id: "${column:Ready}", swimlane_id: "${swimlane:Default}", position: 1 }
      - { rpc: getTask, as: alice, params: ["${task:Own}"] }
    finally: [{ use: drop own project }]

  - name: changing one group's role leaves the other's
    covers: [access.groups]
    steps:
      - use: own project
      - { rpc: createGroup, as: admin, params: [Writers], bind: { "group:Writers": $.result } }
      - { rpc: addProjectGroup, params: ["${project:Own}", "${group:Readers}", project-viewer] }
      - { rpc: addProjectGroup, params: ["${project:Own}", "${group:Writers}", project-viewer] }
      - { rpc: changeProjectGroupRole, params: ["${project:Own}", "${group:Writers}", project-manager] }
      - sql: select group_id, role from project_has_groups where project_id = ? order by role
        args: ["${project:Own}"]
    finally:
      - { rpc: removeGroup, as: admin, params: ["${group:Writers}"] }
      - use: drop own project

  - name: a member of one project cannot read another's file
    covers: [access.outsider]
    steps:
      - use: own task
      - rpc: createTaskFile
        params: ["${project:Own}", "${task:Own}", secret.txt, V2hpdGUu]
        bind: { "file:Own": $.result }
      - { rpc: downloadTaskFile, params: ["${file:Own}"] }
      - { rpc: downloadTaskFile, as: bob, params: ["${file:Own}"] }
    finally: [{ use: drop own project }]

  - name: lifting one restriction leaves the other
    covers: [access.restrictions]
    as: alice-web
    steps:
      - use: own project
      - use: make bob an intern
      - post: /?controller=ProjectRoleRestrictionController&action=save&project_id=${project:Own}
        form: { csrf_token: "${csrf:form}", project_id: "${project:Own}", role_id: "${role:Intern}", rule: task_creation }
      - post: /?controller=ProjectRoleRestrictionController&action=save&project_id=${project:Own}
        form: { csrf_token: "${csrf:form}", project_id: "${project:Own}", role_id: "${role:Intern}", rule: task_remove }
      - sql: select restriction_id, rule from project_role_has_restrictions where project_id = ? order by rule
        args: ["${project:Own}"]
        bind: { "restriction:Creation": "$[0].restriction_id" }
      - get: /?controller=ProjectRoleRestrictionController&action=remove&project_id=${project:Own}&restriction_id=${restriction:Creation}&csrf_token=${csrf:form}
      - sql: select rule from project_role_has_restrictions where project_id = ?
        args: ["${project:Own}"]
      - { get: "/board/${project:Own}", as: bob-web }
    finally: [{ use: drop own project }]
