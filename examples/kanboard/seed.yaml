# Tests only read what the seed makes. One that writes makes a project or a user of its own.
seed:
  - { rpc: getMe, as: admin, bind: { "user:admin": $.result.id } }
  - sql: select value from settings where option in ('api_token', 'webhook_token') order by option
    bind: { "token:api": "$[0].value", "token:webhook": "$[1].value" }
  - post: /?controller=ConfigController&action=save&redirect=application
    as: admin-web
    form: { csrf_token: "${csrf:form}", application_url: "${origin}/", password_reset: 1 }
  - sql: select id from links where label in ('blocks', 'is blocked by', 'relates to') order by label
    bind: { "label:blocks": "$[0].id", "label:is blocked by": "$[1].id", "label:relates to": "$[2].id" }

  - rpc: createUser
    as: admin
    params: { username: alice, password: example-password, name: Alice Archer, email: alice@example.invalid, role: app-manager }
    bind: { "user:alice": $.result }
  - rpc: createUser
    as: admin
    params: { username: bob, password: example-password, name: Bob Baker, email: bob@example.invalid }
    bind: { "user:bob": $.result }
  - { rpc: createUser, as: admin, params: { username: carol, password: example-password }, bind: { "user:carol": $.result } }
  - { rpc: createUser, as: admin, params: { username: dave, password: example-password }, bind: { "user:dave": $.result } }
  - { rpc: createGroup, as: admin, params: { name: Readers }, bind: { "group:Readers": $.result } }
  - { rpc: addGroupMember, as: admin, params: ["${group:Readers}", "${user:carol}"] }

  - rpc: createProject
    params: { name: Web, description: The **public** site, identifier: WEB, email: web@example.invalid }
    bind: { "project:Web": $.result }
  - { rpc: addProjectUser, params: ["${project:Web}", "${user:bob}", project-member] }
  - { rpc: addProjectGroup, params: ["${project:Web}", "${group:Readers}", project-viewer] }
  - { rpc: enableProjectPublicAccess, params: ["${project:Web}"] }
  - { rpc: getProjectById, params: ["${project:Web}"], bind: { "token:Web": $.result.token } }
  - rpc: getColumns
    params: ["${project:Web}"]
    bind: { "column:Web backlog": "$.result[0].id", "column:Web ready": "$.result[1].id", "column:Web done": "$.result[3].id" }
  - { rpc: addSwimlane, params: ["${project:Web}", Urgent, Drop everything], bind: { "swimlane:Urgent": $.result } }
  - { rpc: createCategory, params: ["${project:Web}", Design], bind: { "category:Design": $.result } }

  - rpc: createTask
    params:
      project_id: ${project:Web}
      title: Draw the logo
      description: Use the *brand* colours.
      owner_id: ${user:bob}
      category_id: ${category:Design}
      color_id: blue
      priority: 2
      score: 5
      reference: ART-A
      tags: [brand]
      date_started: 2020-03-02 09:00
      date_due: 2020-03-16 17:00
    bind: { "task:Logo": $.result }
  - rpc: createTask
    as: bob
    params:
      project_id: ${project:Web}
      title: Mend the footer
      column_id: ${column:Web ready}
      swimlane_id: ${swimlane:Urgent}
      owner_id: ${user:alice}
      color_id: red
      score: 3
      time_estimated: 8
      date_due: 2090-06-01 12:00
    bind: { "task:Footer": $.result }
  - rpc: createTask
    params: { project_id: "${project:Web}", title: Buy a domain, column_id: "${column:Web done}", time_spent: 2 }
    bind: { "task:Domain": $.result }
  - { rpc: closeTask, params: ["${task:Domain}"] }
  - { rpc: createSubtask, params: ["${task:Logo}", Sketch, "${user:bob}", 4, 1.5], bind: { "subtask:Sketch": $.result } }
  - { rpc: createComment, as: bob, params: ["${task:Logo}", "${user:bob}", Round or square?], bind: { "comment:Shape": $.result } }
  - { rpc: createTaskLink, params: ["${task:Logo}", "${task:Footer}", "${label:blocks}"], bind: { "link:Logo": $.result } }
  - rpc: createExternalTaskLink
    params: ["${task:Logo}", "file:///art/brief.txt", related, file, The brief]
    bind: { "url:Brief": $.result }
  - { rpc: createTaskFile, params: ["${project:Web}", "${task:Logo}", notes.txt, S2VlcCBpdCBzaW1wbGUu], bind: { "file:Notes": $.result } }
  - { rpc: createProjectFile, params: ["${project:Web}", plan.txt, U2hpcCBpbiBzcHJpbmcu], bind: { "document:Plan": $.result } }

snapshot:
  - { rpc: getAllUsers, as: admin }
  - { rpc: getAllGroups, as: admin }
  - { rpc: getAllProjects, as: admin }
  - { rpc: getAllLinks, as: admin }
  - { rpc: getBoard, params: ["${project:Web}"] }
  - { rpc: getAllTasks, params: ["${project:Web}", 1] }
  - { rpc: getAllTasks, params: ["${project:Web}", 0] }
  - { rpc: getProjectActivity, params: ["${project:Web}"] }
  - table: [columns, swimlanes, project_has_categories, tags, task_has_tags, subtasks, comments]
  - table: [task_has_links, task_has_external_links, task_has_files, project_has_files]
  - table: [group_has_users, project_has_groups, project_daily_column_stats]
