probes:
  - name: create a project with every field
    covers: [projects.create]
    steps:
      - rpc: createProject
        params: { name: Own, description: All ours, identifier: own, start_date: 2031-01-05, end_date: 2031-06-30, priority_default: 2, priority_start: 1, priority_end: 5, email: own@example.invalid }
        bind: { "project:Own": $.result }
      - { rpc: getProjectById, params: ["${project:Own}"] }
      - { rpc: getColumns, params: ["${project:Own}"] }
      - { rpc: getAllSwimlanes, params: ["${project:Own}"] }
      - { rpc: getProjectUserRole, params: ["${project:Own}", "${user:alice}"] }
    finally: [{ use: drop own project }]

  - name: invalid projects
    covers: [projects.create]
    steps:
      - { rpc: createProject, params: [""] }
      - { rpc: createProject, params: { name: Twin, identifier: WEB } }
      - { rpc: createProject, params: { name: Odd, identifier: not valid! } }
      - { rpc: createProject, params: { name: Twin, email: web@example.invalid } }
      - rpc: getMyProjectsList

  - name: find a project
    covers: [projects.find]
    steps:
      - { rpc: getProjectByName, params: [Web] }
      - { rpc: getProjectByIdentifier, params: [web] }
      - { rpc: getProjectByEmail, params: [web@example.invalid] }
      - { rpc: getProjectByName, params: [Nowhere] }
      - { rpc: getProjectByIdentifier, params: [NOWHERE] }
      - { rpc: getProjectByEmail, params: [nowhere@example.invalid] }

  - name: change a project
    covers: [projects.edit]
    steps:
      - use: own project
      - rpc: updateProject
        params: { project_id: "${project:Own}", name: Renamed, description: New words, owner_id: "${user:bob}", identifier: ren, end_date: 2031-06-30, priority_end: 9 }
      - { rpc: getProjectById, params: ["${project:Own}"] }
      - { rpc: updateProject, params: { project_id: "${project:Own}", identifier: WEB } }
      - { rpc: updateProject, params: { project_id: "${project:Own}", owner_id: 999999 } }
      - { rpc: getProjectById, params: ["${project:Own}"] }
    finally: [{ use: drop own project }]

  - name: a personal project is its maker's alone
    covers: [projects.personal]
    as: bob
    steps:
      - { rpc: createMyPrivateProject, params: [Diary, Only for me], bind: { "project:Own": $.result } }
      - { rpc: getProjectById, params: ["${project:Own}"] }
      - { rpc: getProjectUsers, params: ["${project:Own}"] }
      - { rpc: getProjectById, as: alice, params: ["${project:Own}"] }
      - { rpc: createMyPrivateProject, params: [""] }
    finally: [{ use: drop own project }]

  - name: close and reopen a project
    covers: [projects.close]
    steps:
      - use: own project
      - { rpc: disableProject, params: ["${project:Own}"] }
      - { rpc: getProjectById, params: ["${project:Own}"] }
      - rpc: getMyProjects
      - { rpc: enableProject, params: ["${project:Own}"] }
      - { rpc: getProjectById, params: ["${project:Own}"] }
    finally: [{ use: drop own project }]

  - name: removing a project removes what it holds
    covers: [projects.remove]
    steps:
      - use: own project
      - rpc: createTask
        params: { project_id: "${project:Own}", title: Doomed, tags: [doomed] }
        bind: { "task:Own": $.result }
      - { rpc: getTagsByProject, params: ["${project:Own}"] }
      - { rpc: removeProject, params: ["${project:Own}"] }
      - { rpc: getProjectById, as: app, params: ["${project:Own}"] }
      - { rpc: getTask, as: app, params: ["${task:Own}"] }
      - sql: select name from tags where project_id = ?
        args: ["${project:Own}"]
      - sql: select title from columns where project_id = ?
        args: ["${project:Own}"]

  - name: publish and withdraw a board
    covers: [projects.public]
    steps:
      - use: own task
      - { rpc: enableProjectPublicAccess, params: ["${project:Own}"] }
      - { rpc: getProjectById, params: ["${project:Own}"], bind: { "token:Own": $.result.token } }
      - { get: "/public/board/${token:Own}", as: anonymous }
      - { get: "/public/task/${task:Own}/${token:Own}", as: anonymous }
      - { get: "/public/task/${task:Logo}/${token:Own}", as: anonymous }
      - { rpc: disableProjectPublicAccess, params: ["${project:Own}"] }
      - { get: "/public/board/${token:Own}", as: anonymous }
      - { rpc: getProjectById, params: ["${project:Own}"] }
    finally: [{ use: drop own project }]

  - name: a project's feed and calendar
    covers: [projects.feeds]
    as: anonymous
    steps:
      - get: /feed/project/${token:Web}
      - get: /ical/project/${token:Web}
      - get: /ical/project/unknown

  - name: keep metadata on a project
    covers: [projects.metadata]
    steps:
      - use: own project
      - { rpc: saveProjectMetadata, params: ["${project:Own}", { client: Acme, budget: "1200" }] }
      - { rpc: getProjectMetadata, params: ["${project:Own}"] }
      - { rpc: saveProjectMetadata, params: ["${project:Own}", { client: Globex }] }
      - { rpc: getProjectMetadataByName, params: ["${project:Own}", client] }
      - { rpc: removeProjectMetadata, params: ["${project:Own}", budget] }
      - { rpc: getProjectMetadata, params: ["${project:Own}"] }
      - { rpc: getProjectMetadataByName, params: ["${project:Own}", budget] }
    finally: [{ use: drop own project }]

  - name: a change to a task marks its project as changed
    covers: [projects.modified, board.refresh]
    as: alice-web
    steps:
      - use: own task
      - { rpc: getProjectById, as: alice, params: ["${project:Own}"] }
      - get: /?controller=BoardAjaxController&action=check&project_id=${project:Own}&timestamp=4000000000
        headers: { X-Requested-With: XMLHttpRequest }
      - get: /?controller=BoardAjaxController&action=check&project_id=${project:Own}&timestamp=1
        headers: { X-Requested-With: XMLHttpRequest }
    finally: [{ use: drop own project }]

  - name: a copy has the tasks and all of the set-up
    covers: [projects.duplicate]
    as: alice-web
    steps:
      - use: own project
      - { rpc: addProjectUser, as: alice, params: ["${project:Own}", "${user:bob}"] }
      - { rpc: addProjectGroup, as: alice, params: ["${project:Own}", "${group:Readers}", project-viewer] }
      - { rpc: addSwimlane, as: alice, params: ["${project:Own}", Fast], bind: { "swimlane:Fast": $.result } }
      - { rpc: createCategory, as: alice, params: ["${project:Own}", Bug], bind: { "category:Bug": $.result } }
      - rpc: createTask
        as: alice
        params: { project_id: "${project:Own}", title: Pattern, owner_id: "${user:bob}", swimlane_id: "${swimlane:Fast}", category_id: "${category:Bug}", tags: [kept] }
      - post: /?controller=ProjectCreationController&action=save
        form: { csrf_token: "${csrf:form}", name: Other, src_project_id: "${project:Own}", is_private: 0, identifier: "", task_limit: 0, projectPermissionModel: 1, categoryModel: 1, tagDuplicationModel: 1, projectTaskDuplicationModel: 1 }
      - { rpc: getProjectByName, as: alice, params: [Other], bind: { "project:Other": $.result.id } }
      - { rpc: getAllSwimlanes, as: alice, params: ["${project:Other}"] }
      - { rpc: getAllCategories, as: alice, params: ["${project:Other}"] }
      - { rpc: getTagsByProject, as: alice, params: ["${project:Other}"] }
      - { rpc: getProjectUsers, as: alice, params: ["${project:Other}"] }
      - { rpc: getAllTasks, as: alice, params: ["${project:Other}"] }
      - sql: select group_id, role from project_has_groups where project_id = ?
        args: ["${project:Other}"]
    finally: [{ use: drop own project }, { use: drop other project }]

  - name: a copy has the actions, filters, roles and metadata
    covers: [projects.duplicate]
    as: alice-web
    steps:
      - use: own board
      - { rpc: saveProjectMetadata, as: alice, params: ["${project:Own}", { client: Acme }] }
      - rpc: createAction
        as: alice
        params: ["${project:Own}", task.move.column, \Kanboard\Action\TaskCloseColumn, { column_id: "${column:Done}" }]
      - post: /?controller=CustomFilterController&action=save&project_id=${project:Own}
        form: { csrf_token: "${csrf:form}", project_id: "${project:Own}", name: Mine, filter: "assignee:me", is_shared: 1 }
      - post: /?controller=ProjectRoleController&action=save&project_id=${project:Own}
        form: { csrf_token: "${csrf:form}", project_id: "${project:Own}", role: Intern }
      - post: /?controller=ProjectCreationController&action=save
        form: { csrf_token: "${csrf:form}", name: Other, src_project_id: "${project:Own}", is_private: 0, identifier: "", task_limit: 0, actionModel: 1, customFilterModel: 1, projectRoleModel: 1, projectMetadataModel: 1 }
      - { rpc: getProjectByName, as: alice, params: [Other], bind: { "project:Other": $.result.id } }
      - { rpc: getColumns, as: alice, params: ["${project:Other}"] }
      - { rpc: getActions, as: alice, params: ["${project:Other}"] }
      - { rpc: getProjectMetadata, as: alice, params: ["${project:Other}"] }
      - sql: select id, project_id, name, filter, user_id, is_shared from custom_filters where project_id in (?, ?) order by id
        args: ["${project:Own}", "${project:Other}"]
        bind: { "filter:Mine": "$[0].id", "filter:Copy": "$[1].id" }
      - sql: select role from project_has_roles where project_id = ?
        args: ["${project:Other}"]
    finally:
      # Removing a project leaves its filters, and SQLite may give its id to the next.
      - get: /?controller=CustomFilterController&action=remove&project_id=${project:Own}&filter_id=${filter:Mine}&csrf_token=${csrf:form}
      - get: /?controller=CustomFilterController&action=remove&project_id=${project:Other}&filter_id=${filter:Copy}&csrf_token=${csrf:form}
      - use: drop own project
      - use: drop other project

  - name: a copy's name is cut to fit its suffix
    covers: [projects.duplicate]
    as: alice-web
    steps:
      - rpc: createProject
        as: alice
        params: [A name so long that its copy has no room for a suffix]
        bind: { "project:Own": $.result }
      - post: /?controller=ProjectViewController&action=doDuplication&project_id=${project:Own}
        form: { csrf_token: "${csrf:form}", categoryModel: 1 }
        bind: { "project:Other": { header: Location, regex: 'project/(\d+)' } }
      - { rpc: getProjectById, as: alice, params: ["${project:Other}"] }
    finally: [{ use: drop own project }, { use: drop other project }]
