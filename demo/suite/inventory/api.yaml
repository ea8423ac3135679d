# An operation is covered when a test really sends it, and it succeeds.
operations:
  - { id: GET /api/me, tag: users }
  - { id: POST /api/users, tag: users }
  - { id: GET /api/projects, tag: projects }
  - { id: POST /api/projects, tag: projects }
  - { id: "GET /api/projects/{id}/tasks", tag: projects }
  - { id: "GET /api/projects/{id}/export.csv", tag: projects }
  - { id: "GET /api/projects/{id}/archive.zip", tag: projects }
  - { id: POST /api/tasks, tag: tasks }
  - { id: "GET /api/tasks/{id}", tag: tasks }
  - { id: "PATCH /api/tasks/{id}", tag: tasks }
  - { id: "DELETE /api/tasks/{id}", tag: tasks, excluded: "only clean-ups send it, and their answers are not frozen" }
  - { id: "POST /api/tasks/{id}/close", tag: tasks }
  - { id: "POST /api/tasks/{id}/snooze", tag: tasks }
  - { id: "POST /api/tasks/{id}/share", tag: tasks }
  - { id: "GET /shared/{id}", tag: tasks }
  - { id: "POST /api/tasks/{id}/remind", tag: mail }
  - { id: "POST /api/projects/{id}/invitations", tag: mail }
  - { id: "POST /api/projects/{id}/summary", tag: mail }
