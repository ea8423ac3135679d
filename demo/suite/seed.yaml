# The seed runs first, on a fresh app, and makes the data that all tests share.
# `bind` names a value that the app chose, so that nothing depends on which id a row gets.
seed:
  - get: /api/me
    bind: { "user:admin": $.id }
  - post: /api/users
    json: { name: alice, password: demo-alice-password }
    bind: { "user:alice": $.id, "token:alice": $.token }
  - post: /api/users
    json: { name: bob, password: demo-bob-password }
    bind: { "user:bob": $.id, "token:bob": $.token }
  - post: /api/projects
    json: { name: Web }
    bind: { "project:Web": $.id }

  - post: /api/tasks
    as: alice
    json: { project_id: "${project:Web}", title: Audit pages, priority: 1, due: "${today+3d}" }
    bind: { "task:Audit": $.id }
  - post: /api/tasks
    as: bob
    json: { project_id: "${project:Web}", title: Fix the footer, priority: 3, due: "${today+7d}" }
    bind: { "task:Footer": $.id }
  - post: /api/tasks
    as: alice
    json: { project_id: "${project:Web}", title: "Write, then edit, the FAQ" }
    bind: { "task:FAQ": $.id }

# The golden master: everything that the seed left behind, through the API and in the database.
snapshot:
  - get: /api/projects
  - get: /api/projects/${project:Web}/tasks
  - table: [projects, tasks, activity]
