seed:
  - get: /api/v1/user
    as: installer
    bind: { "user:root": $.id }
  - post: /api/v1/users/root/tokens
    as: installer
    json: { name: suite, scopes: [all] }
    bind: { "token:root": $.sha1 }
  - { use: make user, with: { name: alice }, bind: { "user:alice": "user:new", "token:alice": "token:new" } }
  - { use: make user, with: { name: bob }, bind: { "user:bob": "user:new", "token:bob": "token:new" } }
  - { use: make user, with: { name: carol }, bind: { "user:carol": "user:new", "token:carol": "token:new" } }

  - post: /api/v1/orgs
    json: { username: acme, full_name: Acme, description: Makers of examples }
    bind: { "user:acme": $.id }
  - get: /api/v1/orgs/acme/teams
    bind: { "team:Owners": "$[0].id" }
  - post: /api/v1/orgs/acme/teams
    json: { name: writers, permission: write, includes_all_repositories: true, units: [repo.code, repo.issues] }
    bind: { "team:writers": $.id }
  - put: /api/v1/teams/${team:writers}/members/bob

  - post: /api/v1/orgs/acme/repos
    json: { name: handbook, description: How we work, auto_init: true, readme: Default }
    bind: { "repo:handbook": $.id }
  - post: /api/v1/orgs/acme/repos
    json: { name: payroll, private: true, auto_init: true, readme: Default }
    bind: { "repo:payroll": $.id }

  - post: /api/v1/repos/acme/handbook/labels
    json: { name: bug, color: "#ee0701" }
    bind: { "label:bug": $.id }
  - post: /api/v1/repos/acme/handbook/labels
    json: { name: idea, color: "#84b6eb" }
    bind: { "label:idea": $.id }
  - post: /api/v1/repos/acme/handbook/milestones
    json: { title: First edition, due_on: "${today+30d}T12:00:00Z" }
    bind: { "milestone:first": $.id }

  # An issue's `id` is global, so it is bound. Its `number` counts within its repository, from 1 on any
  # database, so paths spell it out.
  - post: /api/v1/repos/acme/handbook/issues
    json: { title: The index is out of date, labels: ["${label:bug}"], milestone: "${milestone:first}", assignees: [bob] }
    bind: { "issue:index": $.id }
  - post: /api/v1/repos/acme/handbook/issues
    as: bob
    json: { title: Add a chapter on travel, body: Trains first., labels: ["${label:idea}"] }
    bind: { "issue:travel": $.id }
  - post: /api/v1/repos/acme/handbook/issues
    as: carol
    json: { title: "Is there a printed copy?" }
    bind: { "issue:print": $.id }
  - post: /api/v1/repos/acme/payroll/issues
    json: { title: Pay the December wages }
    bind: { "issue:wages": $.id }
  - post: /api/v1/repos/acme/handbook/issues/1/comments
    as: bob
    json: { body: I will rebuild it. }
    bind: { "comment:rebuild": $.id }

snapshot:
  - get: /api/v1/admin/users
    as: admin
    query: { limit: 3 }
    pages: link
  - get: /api/v1/orgs/acme
  - get: /api/v1/orgs/acme/teams
    each:
      bind: { "team:item": "$[*].id" }
      steps:
        - get: /api/v1/teams/${team:item}/members
  - get: /api/v1/orgs/acme/repos
    each:
      bind: { "name:repo": "$[*].name" }
      steps:
        - get: /api/v1/repos/acme/${name:repo}/branches
        - get: /api/v1/repos/acme/${name:repo}/labels
        - get: /api/v1/repos/acme/${name:repo}/milestones
        - get: /api/v1/repos/acme/${name:repo}/issues/comments
        - get: /api/v1/repos/acme/${name:repo}/issues
          query: { state: all, limit: 2 }
          pages: link
  - table: [user, org_user, team, team_user, team_repo, access]
  - table: [repository, label, milestone, issue, issue_label, issue_assignees, comment]
