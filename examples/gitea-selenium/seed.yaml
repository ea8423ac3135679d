# What the old suite expects to find.
seed:
  - post: /api/v1/admin/users
    json: { username: dana, email: dana@example.com, password: "${env:DANA_PASSWORD}", must_change_password: false }
  - post: /api/v1/admin/users/dana/repos
    json: { name: garden, description: Notes on the garden, auto_init: true, readme: Default }
  - post: /api/v1/repos/dana/garden/issues
    json: { title: The gate squeaks, body: It needs oil. }
  - post: /api/v1/repos/dana/garden/issues
    json: { title: Plant the roses }
  - post: /api/v1/repos/dana/garden/labels
    json: { name: urgent, color: "#ee0701" }
