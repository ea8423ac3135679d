fragments:
  - name: make user without a token
    inputs: [name]
    outputs: ["user:new"]
    steps:
      - post: /api/v1/admin/users
        as: admin
        json:
          username: "${input:name}"
          email: "${input:name}@example.com"
          password: example-user-password
          must_change_password: false
        bind: { "user:new": $.id }

  - name: make user
    inputs: [name]
    outputs: ["user:new", "token:new"]
    steps:
      - post: /api/v1/admin/users
        as: admin
        json:
          username: "${input:name}"
          email: "${input:name}@example.com"
          password: example-user-password
          must_change_password: false
        bind: { "user:new": $.id }
      - post: /api/v1/users/${input:name}/tokens
        as: { basic: { user: "${input:name}", password: example-user-password } }
        json: { name: suite, scopes: [all] }
        bind: { "token:new": $.sha1 }

  # Makes the public repository <org>/app, with a README. Gitea counts repositories on their owner's row,
  # so each probe has an organization of its own and the seed's rows stay as they are.
  - name: make repo
    inputs: [org]
    outputs: ["user:new", "repo:new"]
    steps:
      - post: /api/v1/orgs
        as: alice
        json: { username: "${input:org}" }
        # An organization is a row of the table `user`.
        bind: { "user:new": $.id }
      - post: /api/v1/orgs/${input:org}/repos
        as: alice
        json: { name: app, auto_init: true, readme: Default }
        bind: { "repo:new": $.id }

  # The same without a commit, which is several times quicker.
  - name: make empty repo
    inputs: [org]
    outputs: ["user:new", "repo:new"]
    steps:
      - post: /api/v1/orgs
        as: alice
        json: { username: "${input:org}" }
        bind: { "user:new": $.id }
      - post: /api/v1/orgs/${input:org}/repos
        as: alice
        json: { name: app }
        bind: { "repo:new": $.id }

  # Opens pull request 1 in <org>/app, from the branch `topic`, and waits for the merge check.
  - name: open pull
    inputs: [org]
    outputs: ["pull:new"]
    steps:
      - post: /api/v1/repos/${input:org}/app/contents/greeting.txt
        as: alice
        json: { content: SGVsbG8K, message: Add a greeting, new_branch: topic }
      - post: /api/v1/repos/${input:org}/app/pulls
        as: alice
        json: { title: Greet the reader, head: topic, base: main }
        bind: { "pull:new": $.id }
      - get: /api/v1/repos/${input:org}/app/pulls
        as: alice
        until: $[?@.mergeable == true]
        timeout: 10s
