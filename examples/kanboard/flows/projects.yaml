flows:
  - name: create a project
    covers: [projects.create]
    as: alice-web
    steps:
      - goto: /project/create
      - { fill: { label: Name }, with: Own }
      - click: { role: button, name: Save }
      - { rpc: getProjectByName, as: alice, params: [Own], bind: { "project:Own": $.result.id } }
    finally: [{ use: drop own project }]

  - name: create a personal project
    covers: [projects.personal]
    as: bob-web
    steps:
      - goto: /project/create/personal
      - { fill: { label: Name }, with: Diary }
      - click: { role: button, name: Save }
      - { rpc: getProjectByName, as: bob, params: [Diary], bind: { "project:Own": $.result.id } }
    finally: [{ use: drop own project }]

  - name: a project needs a free identifier
    covers: [projects.create]
    as: alice-web
    steps:
      - goto: /project/create
      - { fill: { label: Name }, with: Twin }
      - { fill: { label: Identifier }, with: WEB }
      - click: { role: button, name: Save }
      - see: { text: The identifier must be unique }

  - name: search the projects
    covers: [projects.list]
    as: alice-web
    steps:
      - use: own project
      - goto: /projects
      - see: { role: link, name: Own }
      - { fill: { placeholder: Search }, with: web }
      - press: Enter
      - gone: { role: link, name: Own }
      - see: { role: link, name: Web }
    finally: [{ use: drop own project }]

  - name: edit a project
    covers: [projects.edit]
    as: alice-web
    steps:
      - use: own project
      - goto: /project/${project:Own}/edit
      - { fill: { label: Task limit }, with: "12" }
      - click: { role: button, name: Save }
      - { rpc: getProjectById, as: alice, params: ["${project:Own}"] }
    finally: [{ use: drop own project }]

  - name: close a project
    covers: [projects.close]
    as: alice-web
    steps:
      - use: own project
      - goto: /project/${project:Own}
      - click: { role: link, name: Close this project }
      - click: { role: button, name: Yes }
      - { rpc: getProjectById, as: alice, params: ["${project:Own}"] }
    finally: [{ use: drop own project }]

  - name: remove a project
    covers: [projects.remove]
    as: alice-web
    steps:
      - use: own project
      - goto: /project/${project:Own}
      - click: { role: link, name: Remove }
      - click: { role: button, name: Yes }
      - { rpc: getMyProjectsList, as: alice }

  - name: duplicate a project
    covers: [projects.duplicate]
    as: alice-web
    steps:
      - use: own project
      - goto: /project/${project:Own}/duplicate
      - click: { role: button, name: Duplicate }
      - { rpc: getProjectByName, as: alice, params: [Own (Clone)], bind: { "project:Other": $.result.id } }
    finally: [{ use: drop own project }, { use: drop other project }]

  - name: copy the tasks of another project
    covers: [projects.copy-tasks]
    as: alice-web
    steps:
      - use: own project
      - use: other project
      - { rpc: createTask, as: alice, params: [Pattern, "${project:Other}"] }
      - goto: /project/${project:Own}/import/tasks
      - click: { role: button, name: Save }
      - { rpc: getAllTasks, as: alice, params: ["${project:Own}"] }
    finally: [{ use: drop own project }, { use: drop other project }]

  - name: see the overview
    covers: [projects.overview]
    as: alice-web
    steps:
      - goto: /project/${project:Web}/overview
      - snapshot: page

  - name: publish a board
    covers: [projects.public]
    as: alice-web
    steps:
      - use: own project
      - goto: /project/${project:Own}/share
      - click: { role: link, name: Enable public access }
      - { rpc: getProjectById, as: alice, params: ["${project:Own}"] }
    finally: [{ use: drop own project }]

  - name: follow a public board to a task
    covers: [projects.public]
    as: anonymous
    steps:
      - goto: /public/board/${token:Web}
      - click: { role: link, name: Draw the logo }
      - snapshot: page

  - name: keep a template for descriptions
    covers: [projects.templates]
    as: alice-web
    steps:
      - use: own project
      - goto: /project/${project:Own}/predefined-contents
      - click: { role: link, name: Add predefined task description }
      - { fill: { label: Title }, with: Bug report }
      - { fill: { placeholder: Write your text in Markdown }, with: Steps to repeat it }
      - click: { role: button, name: Save }
      - sql: select title, description from predefined_task_descriptions where project_id = ?
        args: ["${project:Own}"]
    finally: [{ use: drop own project }]

  - name: see the members of all projects
    covers: [projects.people]
    as: alice-web
    steps:
      - goto: /projects/members/-1
      - snapshot: { role: table }

  - name: see everybody's open tasks
    covers: [projects.people]
    as: alice-web
    steps:
      - goto: /projects/tasks/-1/opens
      - snapshot: { role: table }

  - name: upload a project's file
    covers: [files.project]
    as: alice-web
    steps:
      - use: own project
      - goto: /project/${project:Own}/overview
      - click: { text: Attachments }
      - click: { role: link, name: Upload a file }
      - { upload: { role: link, name: choose files }, content: Ship in spring., filename: plan.txt }
      - click: { role: button, name: Upload files }
      - { rpc: getAllProjectFiles, as: alice, params: ["${project:Own}"] }
    finally: [{ use: drop own project }]

  - name: view a project's file
    covers: [files.view]
    as: alice-web
    steps:
      - goto: /project/${project:Web}/overview
      - click: { role: link, name: plan.txt }
      - click: { role: link, name: View file }
      - see: { text: Ship in spring. }

  - name: remove a project's file
    covers: [files.project]
    as: alice-web
    steps:
      - use: own project
      - { rpc: createProjectFile, as: alice, params: ["${project:Own}", plan.txt, U2hpcCBpbiBzcHJpbmcu] }
      - goto: /project/${project:Own}/overview
      - click: { role: link, name: plan.txt }
      - click: { role: link, name: Remove }
      - click: { role: button, name: Yes }
      - see: { text: File removed successfully. }
      - { rpc: getAllProjectFiles, as: alice, params: ["${project:Own}"] }
    finally: [{ use: drop own project }]

  - name: save a filter
    covers: [search.saved]
    as: alice-web
    steps:
      - use: own project
      - goto: /project/${project:Own}/customer-filters
      - click: { role: link, name: Add custom filters }
      - { fill: { label: Name }, with: Mine }
      - { fill: { label: Filter }, with: assignee:me }
      - click: { role: button, name: Save }
      - snapshot: { role: table }
      - sql: select id from custom_filters where project_id = ?
        args: ["${project:Own}"]
        bind: { "filter:Mine": "$[0].id" }
    finally:
      # Removing a project leaves its filters, and SQLite may give its id to the next.
      - get: /?controller=CustomFilterController&action=remove&project_id=${project:Own}&filter_id=${filter:Mine}&csrf_token=${csrf:form}
      - use: drop own project

  - name: add an automatic action
    covers: [actions.manage]
    as: alice-web
    steps:
      - use: own project
      - goto: /project/${project:Own}/actions
      - click: { role: link, name: Add a new action }
      - { select: { label: Action }, option: Close a task in a specific column }
      - click: { role: button, name: Next step }
      - click: { role: button, name: Next step }
      - click: { role: button, name: Save }
      - { rpc: getActions, as: alice, params: ["${project:Own}"] }
    finally: [{ use: drop own project }]

  - name: copy the actions of another project
    covers: [actions.import]
    as: alice-web
    steps:
      - use: own project
      - use: other project
      - { rpc: getMyProjectsList, as: alice }
      - rpc: createAction
        as: alice
        params: ["${project:Other}", task.create, \Kanboard\Action\TaskAssignDueDateOnCreation, { duration: 3 }]
      - goto: /project/${project:Own}/actions
      - click: { role: link, name: Import from another project }
      - click: { role: button, name: Save }
      - { rpc: getActions, as: alice, params: ["${project:Own}"] }
    finally: [{ use: drop own project }, { use: drop other project }]
