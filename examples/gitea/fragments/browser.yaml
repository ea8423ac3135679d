# Data for the flows. All of it belongs to dana, so purging her is a flow's whole clean-up.
fragments:
  - name: make dana
    outputs: ["user:dana"]
    steps:
      - post: /api/v1/admin/users
        as: admin
        json: { username: dana, email: dana@example.com, password: example-user-password, must_change_password: false }
        bind: { "user:dana": $.id }

  # Makes dana and her public repository dana/app, without a commit.
  - name: make dana's empty repo
    outputs: ["user:dana", "repo:app"]
    steps:
      - use: make dana
        bind: { "user:dana": "user:dana" }
      - { post: /api/v1/user/repos, as: dana, json: { name: app }, bind: { "repo:app": $.id } }

  # The same with a README.
  - name: make dana's repo
    outputs: ["user:dana", "repo:app"]
    steps:
      - use: make dana
        bind: { "user:dana": "user:dana" }
      - post: /api/v1/user/repos
        as: dana
        json: { name: app, auto_init: true, readme: Default }
        bind: { "repo:app": $.id }

  # Opens issue 1 in an empty dana/app.
  - name: make dana's issue
    outputs: ["user:dana", "repo:app", "issue:own"]
    steps:
      - use: make dana's empty repo
        bind: { "user:dana": "user:dana", "repo:app": "repo:app" }
      - post: /api/v1/repos/dana/app/issues
        as: dana
        json: { title: The door squeaks }
        bind: { "issue:own": $.id }

  - name: purge dana
    steps:
      - { delete: /api/v1/admin/users/dana, query: { purge: true }, as: admin }
