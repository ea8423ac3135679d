probes:
  - name: missing things are not found
    covers: [instance.errors]
    steps:
      - get: /api/v1/users/nobody-here
      - get: /api/v1/repos/acme/nothing-here
      - get: /api/v1/repos/acme/handbook/issues/999
      - get: /api/v1/repos/acme/handbook/branches/nothing-here

  - name: invalid fields are refused
    covers: [instance.errors]
    steps:
      - post: /api/v1/repos/acme/handbook/issues
        json: { body: No title }
      - post: /api/v1/repos/acme/handbook/labels
        json: { name: pale, color: not a colour }
      - post: /api/v1/orgs/acme/repos
        json: { name: no spaces allowed }

  - name: broken JSON is refused
    covers: [instance.errors]
    steps:
      - post: /api/v1/repos/acme/handbook/issues
        headers: { Content-Type: application/json }
        body: '{"title": unquoted}'

  - name: names are unique
    covers: [repos.create]
    steps:
      - post: /api/v1/orgs
        json: { username: acme }
      - post: /api/v1/orgs/acme/repos
        json: { name: handbook }

  - name: an unknown method is refused
    covers: [instance.errors]
    steps:
      - put: /api/v1/settings/api

  - name: the owner of a repository cannot be deleted
    covers: [instance.users]
    steps:
      - { use: make user, with: { name: homeowner }, bind: { "user:own": "user:new", "token:own": "token:new" } }
      - post: /api/v1/user/repos
        as: { bearer: "${token:own}" }
        json: { name: home }
        bind: { "repo:own": $.id }
      - delete: /api/v1/admin/users/homeowner
        as: admin
    finally:
      - { delete: /api/v1/admin/users/homeowner, query: { purge: true }, as: admin }
