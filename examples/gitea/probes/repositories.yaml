probes:
  - name: edit a repository
    covers: [repos.edit]
    steps:
      - { use: make empty repo, with: { org: repo-edit }, bind: { "user:org": "user:new", "repo:own": "repo:new" } }
      - patch: /api/v1/repos/repo-edit/app
        json: { description: Edited, website: "https://example.com/app", has_wiki: false }
      - get: /api/v1/repositories/${repo:own}
    finally:
      - delete: /api/v1/repos/repo-edit/app
      - delete: /api/v1/orgs/repo-edit

  - name: a renamed repository redirects
    covers: [repos.edit]
    steps:
      - { use: make empty repo, with: { org: repo-rename }, bind: { "user:org": "user:new", "repo:own": "repo:new" } }
      - patch: /api/v1/repos/repo-rename/app
        json: { name: renamed }
      - get: /api/v1/repos/repo-rename/app
      - get: /api/v1/repos/repo-rename/app
        follow: true
    finally:
      - delete: /api/v1/repos/repo-rename/renamed
      - delete: /api/v1/orgs/repo-rename

  - name: an archived repository takes no issues
    covers: [repos.archive]
    steps:
      - { use: make empty repo, with: { org: repo-archive }, bind: { "user:org": "user:new", "repo:own": "repo:new" } }
      - patch: /api/v1/repos/repo-archive/app
        json: { archived: true }
      - post: /api/v1/repos/repo-archive/app/issues
        json: { title: Too late }
    finally:
      - delete: /api/v1/repos/repo-archive/app
      - delete: /api/v1/orgs/repo-archive

  - name: set topics
    covers: [repos.topics]
    steps:
      - { use: make empty repo, with: { org: repo-topics }, bind: { "user:org": "user:new", "repo:own": "repo:new" } }
      - put: /api/v1/repos/repo-topics/app/topics
        json: { topics: [testing, legacy] }
      - delete: /api/v1/repos/repo-topics/app/topics/legacy
      - get: /api/v1/repos/repo-topics/app/topics
      - put: /api/v1/repos/repo-topics/app/topics
        json: { topics: ["not a topic!"] }
    finally:
      - delete: /api/v1/repos/repo-topics/app
      - delete: /api/v1/orgs/repo-topics

  - name: star and watch
    covers: [repos.stars]
    steps:
      - { use: make empty repo, with: { org: repo-stars }, bind: { "user:org": "user:new", "repo:own": "repo:new" } }
      - { use: make user, with: { name: stargazer }, bind: { "user:own": "user:new", "token:own": "token:new" } }
      - put: /api/v1/user/starred/repo-stars/app
        as: { bearer: "${token:own}" }
      - put: /api/v1/repos/repo-stars/app/subscription
        as: { bearer: "${token:own}" }
      - get: /api/v1/repos/repo-stars/app/stargazers
      - get: /api/v1/repos/repo-stars/app
    finally:
      - { delete: /api/v1/admin/users/stargazer, query: { purge: true }, as: admin }
      - delete: /api/v1/repos/repo-stars/app
      - delete: /api/v1/orgs/repo-stars

  - name: fork a repository
    covers: [repos.forks]
    steps:
      - { use: make repo, with: { org: repo-fork }, bind: { "user:org": "user:new", "repo:own": "repo:new" } }
      - { use: make user, with: { name: forker }, bind: { "user:own": "user:new", "token:own": "token:new" } }
      - post: /api/v1/repos/repo-fork/app/forks
        as: { bearer: "${token:own}" }
        json: {}
        bind: { "repo:fork": $.id }
      - get: /api/v1/repos/repo-fork/app/forks
      - post: /api/v1/repos/repo-fork/app/forks
        as: { bearer: "${token:own}" }
        json: {}
    finally:
      - { delete: /api/v1/admin/users/forker, query: { purge: true }, as: admin }
      - delete: /api/v1/repos/repo-fork/app
      - delete: /api/v1/orgs/repo-fork

  - name: a collaborator may write until removed
    covers: [access.collaborators]
    steps:
      - { use: make repo, with: { org: repo-collaborators }, bind: { "user:org": "user:new", "repo:own": "repo:new" } }
      - put: /api/v1/repos/repo-collaborators/app/collaborators/carol
        json: { permission: write }
      - get: /api/v1/repos/repo-collaborators/app/collaborators/carol/permission
      - post: /api/v1/repos/repo-collaborators/app/branches
        as: carol
        json: { new_branch_name: allowed }
      - delete: /api/v1/repos/repo-collaborators/app/collaborators/carol
      - post: /api/v1/repos/repo-collaborators/app/branches
        as: carol
        json: { new_branch_name: refused }
      - get: /api/v1/repos/repo-collaborators/app/branches/allowed
    finally:
      - delete: /api/v1/repos/repo-collaborators/app
      - delete: /api/v1/orgs/repo-collaborators

  - name: search for a repository
    covers: [repos.search]
    as: bob
    steps:
      - get: /api/v1/repos/search
        query: { uid: "${user:acme}", sort: alpha }
      - get: /api/v1/repos/search
        as: anonymous
        query: { uid: "${user:acme}", sort: alpha }
