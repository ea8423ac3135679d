# Every request here is refused, so the seed's rows are safe to aim at.
probes:
  - name: anonymous callers cannot write
    covers: [access.anonymous]
    as: anonymous
    steps:
      - get: /api/v1/user
      - post: /api/v1/repos/acme/handbook/issues
        json: { title: Unsigned }
      - post: /api/v1/orgs
        json: { username: unsigned }

  - name: a private repository is hidden from outsiders
    covers: [access.private]
    as: carol
    steps:
      - get: /api/v1/repos/acme/payroll
      - get: /api/v1/repositories/${repo:payroll}
      - get: /api/v1/repos/acme/payroll/issues/1
      - get: /api/v1/repos/acme/payroll/raw/README.md
        as: anonymous

  - name: a reader cannot change a repository
    covers: [access.roles]
    as: carol
    steps:
      - post: /api/v1/repos/acme/handbook/contents/graffiti.txt
        json: { content: SGVsbG8K }
      - post: /api/v1/repos/acme/handbook/labels
        json: { name: graffiti, color: "#000000" }
      - post: /api/v1/repos/acme/handbook/releases
        json: { tag_name: graffiti }

  - name: a reader cannot change what others wrote
    covers: [access.roles]
    as: carol
    steps:
      - patch: /api/v1/repos/acme/handbook/issues/1
        json: { state: closed }
      - patch: /api/v1/repos/acme/handbook/issues/comments/${comment:rebuild}
        json: { body: I will not. }

  - name: a writer cannot administer
    covers: [access.roles]
    as: bob
    steps:
      - patch: /api/v1/repos/acme/handbook
        json: { private: true }
      - delete: /api/v1/repos/acme/handbook
      - put: /api/v1/teams/${team:Owners}/members/bob

  - name: only admins reach the admin API
    covers: [instance.users]
    steps:
      - get: /api/v1/admin/users
      - delete: /api/v1/admin/users/carol
      - get: /api/v1/user
        headers: { Sudo: bob }

  - name: wrong credentials are refused
    covers: [access.anonymous]
    steps:
      - get: /api/v1/user
        as: { basic: { user: carol, password: not-her-password } }
      - get: /api/v1/user
        as: { bearer: not-a-token }

  - name: a token is held to its scopes
    covers: [accounts.tokens]
    steps:
      - { use: make user without a token, with: { name: scoped }, bind: { "user:own": "user:new" } }
      - post: /api/v1/users/scoped/tokens
        as: { basic: { user: scoped, password: example-user-password } }
        json: { name: narrow, scopes: ["read:issue"] }
        bind: { "token:narrow": $.sha1 }
      - post: /api/v1/user/repos
        as: { bearer: "${token:narrow}" }
        json: { name: out-of-scope }
    finally:
      - { delete: /api/v1/admin/users/scoped, query: { purge: true }, as: admin }
