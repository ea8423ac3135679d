probes:
  - name: read a pull request's changes
    covers: [pulls.changes]
    steps:
      - { use: make repo, with: { org: pull-read }, bind: { "user:org": "user:new", "repo:own": "repo:new" } }
      - { use: open pull, with: { org: pull-read }, bind: { "pull:own": "pull:new" } }
      - get: /api/v1/repos/pull-read/app/pulls/1/files
      - get: /api/v1/repos/pull-read/app/pulls/1/commits
      - get: /api/v1/repos/pull-read/app/pulls/1.diff
    finally:
      - delete: /api/v1/repos/pull-read/app
      - delete: /api/v1/orgs/pull-read

  - name: squash and merge
    covers: [pulls.merge]
    steps:
      - { use: make repo, with: { org: pull-merge }, bind: { "user:org": "user:new", "repo:own": "repo:new" } }
      - { use: open pull, with: { org: pull-merge }, bind: { "pull:own": "pull:new" } }
      - get: /api/v1/repos/pull-merge/app/pulls/1/merge
      - post: /api/v1/repos/pull-merge/app/pulls/1/merge
        json: { Do: squash }
      - get: /api/v1/repos/pull-merge/app/pulls/1/merge
      # From the list, since reading it alone just after the merge can lock Gitea up.
      - get: /api/v1/repos/pull-merge/app/pulls?state=closed
      - get: /api/v1/repos/pull-merge/app/raw/greeting.txt
    finally:
      - delete: /api/v1/repos/pull-merge/app
      - delete: /api/v1/orgs/pull-merge

  - name: close without merging
    covers: [pulls.lifecycle]
    steps:
      - { use: make repo, with: { org: pull-close }, bind: { "user:org": "user:new", "repo:own": "repo:new" } }
      - { use: open pull, with: { org: pull-close }, bind: { "pull:own": "pull:new" } }
      - patch: /api/v1/repos/pull-close/app/pulls/1
        json: { state: closed }
      - get: /api/v1/repos/pull-close/app/pulls
      - get: /api/v1/repos/pull-close/app/raw/greeting.txt
    finally:
      - delete: /api/v1/repos/pull-close/app
      - delete: /api/v1/orgs/pull-close

  - name: anyone but the author may approve
    covers: [pulls.reviews]
    steps:
      - { use: make repo, with: { org: pull-review }, bind: { "user:org": "user:new", "repo:own": "repo:new" } }
      - { use: open pull, with: { org: pull-review }, bind: { "pull:own": "pull:new" } }
      - post: /api/v1/repos/pull-review/app/pulls/1/reviews
        json: { event: APPROVED }
      - post: /api/v1/repos/pull-review/app/pulls/1/reviews
        as: carol
        json:
          event: APPROVED
          body: Friendly enough.
          comments: [{ path: greeting.txt, new_position: 1, body: Perhaps add a name. }]
        bind: { "review:own": $.id }
      - get: /api/v1/repos/pull-review/app/pulls/1/reviews/${review:own}/comments
    finally:
      - delete: /api/v1/repos/pull-review/app
      - delete: /api/v1/orgs/pull-review

  - name: a merge needs the right to write and the required approval
    covers: [code.protection, pulls.reviews, pulls.merge]
    steps:
      - { use: make repo, with: { org: pull-guarded }, bind: { "user:org": "user:new", "repo:own": "repo:new" } }
      - post: /api/v1/repos/pull-guarded/app/branch_protections
        json: { rule_name: main, required_approvals: 1 }
      - { use: open pull, with: { org: pull-guarded }, bind: { "pull:own": "pull:new" } }
      - post: /api/v1/repos/pull-guarded/app/pulls/1/merge
        as: carol
        json: { Do: merge }
      - post: /api/v1/repos/pull-guarded/app/pulls/1/merge
        json: { Do: merge }
    finally:
      - delete: /api/v1/repos/pull-guarded/app
      - delete: /api/v1/orgs/pull-guarded

  - name: a branch has one open pull request
    covers: [pulls.lifecycle]
    steps:
      - { use: make repo, with: { org: pull-twice }, bind: { "user:org": "user:new", "repo:own": "repo:new" } }
      - { use: open pull, with: { org: pull-twice }, bind: { "pull:own": "pull:new" } }
      - post: /api/v1/repos/pull-twice/app/pulls
        json: { title: Once more, head: topic, base: main }
    finally:
      - delete: /api/v1/repos/pull-twice/app
      - delete: /api/v1/orgs/pull-twice
