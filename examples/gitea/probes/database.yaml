# Effects that the API does not show. No other probe has `sql` steps, so they need no store.
# The queries run on SQLite and on PostgreSQL.
probes:
  - name: a new user has an address and a hashed token
    covers: [accounts.emails, accounts.tokens]
    steps:
      - { use: make user, with: { name: db-user }, bind: { "user:own": "user:new", "token:own": "token:new" } }
      - sql: select lower_name, type, is_active, is_admin, passwd_hash_algo, created_unix from "user" where id = ?
        args: ["${user:own}"]
      - sql: select uid, email, is_primary, is_activated from email_address where uid = ?
        args: ["${user:own}"]
      - sql: select id, uid, name, scope, token_hash, token_last_eight from access_token where uid = ?
        args: ["${user:own}"]
    finally:
      - { delete: /api/v1/admin/users/db-user, query: { purge: true }, as: admin }

  - name: a new repository has units and a branch
    covers: [repos.create]
    steps:
      - { use: make repo, with: { org: db-repo }, bind: { "user:org": "user:new", "repo:own": "repo:new" } }
      - sql: select repo_id, type, config from repo_unit where repo_id = ? order by type
        args: ["${repo:own}"]
      - sql: select name, commit_id, commit_message, is_deleted from branch where repo_id = ?
        args: ["${repo:own}"]
    finally:
      - delete: /api/v1/repos/db-repo/app
      - delete: /api/v1/orgs/db-repo

  - name: closing an issue updates the counters
    covers: [issues.lifecycle]
    steps:
      - { use: make empty repo, with: { org: db-counters }, bind: { "user:org": "user:new", "repo:own": "repo:new" } }
      - post: /api/v1/repos/db-counters/app/issues
        json: { title: Count me }
        bind: { "issue:own": $.id }
      - patch: /api/v1/repos/db-counters/app/issues/1
        json: { state: closed }
      - sql: select num_issues, num_closed_issues from repository where id = ?
        args: ["${repo:own}"]
      - sql: select group_id, max_index from issue_index where group_id = ?
        args: ["${repo:own}"]
      - sql: select poster_id, is_closed, closed_unix from issue where id = ?
        args: ["${issue:own}"]
    finally:
      - delete: /api/v1/repos/db-counters/app
      - delete: /api/v1/orgs/db-counters

  - name: an edit keeps the old text
    covers: [issues.comments]
    steps:
      - { use: make empty repo, with: { org: db-history }, bind: { "user:org": "user:new", "repo:own": "repo:new" } }
      - post: /api/v1/repos/db-history/app/issues
        json: { title: Old title, body: Old text }
        bind: { "issue:own": $.id }
      - patch: /api/v1/repos/db-history/app/issues/1
        json: { title: New title, body: New text }
      - sql: select poster_id, content_text, is_first_created from issue_content_history where issue_id = ? order by id
        args: ["${issue:own}"]
      - sql: select type, poster_id, old_title, new_title from comment where issue_id = ? order by id
        args: ["${issue:own}"]
    finally:
      - delete: /api/v1/repos/db-history/app
      - delete: /api/v1/orgs/db-history

  - name: an action is copied to each watcher
    covers: [activity.feed]
    steps:
      - { use: make empty repo, with: { org: db-actions }, bind: { "user:org": "user:new", "repo:own": "repo:new" } }
      - put: /api/v1/repos/db-actions/app/subscription
        as: carol
      - post: /api/v1/repos/db-actions/app/issues
        json: { title: Tell everyone }
        bind: { "issue:own": $.id }
      - sql: select user_id, act_user_id, op_type, content, created_unix from action where repo_id = ?
        args: ["${repo:own}"]
    finally:
      - delete: /api/v1/repos/db-actions/app
      - delete: /api/v1/orgs/db-actions

  - name: a collaborator gets an access row
    covers: [access.collaborators]
    steps:
      - { use: make empty repo, with: { org: db-access }, bind: { "user:org": "user:new", "repo:own": "repo:new" } }
      - put: /api/v1/repos/db-access/app/collaborators/carol
        json: { permission: write }
      - sql: select user_id, mode from access where repo_id = ?
        args: ["${repo:own}"]
      - delete: /api/v1/repos/db-access/app/collaborators/carol
      - sql: select user_id, mode from access where repo_id = ?
        args: ["${repo:own}"]
    finally:
      - delete: /api/v1/repos/db-access/app
      - delete: /api/v1/orgs/db-access

  - name: a deleted branch is only marked
    covers: [code.branches]
    steps:
      - { use: make repo, with: { org: db-branch }, bind: { "user:org": "user:new", "repo:own": "repo:new" } }
      - post: /api/v1/repos/db-branch/app/branches
        json: { new_branch_name: doomed }
      - delete: /api/v1/repos/db-branch/app/branches/doomed
      - sql: select name, is_deleted, deleted_by_id, deleted_unix from branch where repo_id = ? order by name
        args: ["${repo:own}"]
    finally:
      - delete: /api/v1/repos/db-branch/app
      - delete: /api/v1/orgs/db-branch

  - name: a merge records who merged
    covers: [pulls.merge]
    steps:
      - { use: make repo, with: { org: db-merge }, bind: { "user:org": "user:new", "repo:own": "repo:new" } }
      - { use: open pull, with: { org: db-merge }, bind: { "pull:own": "pull:new" } }
      - post: /api/v1/repos/db-merge/app/pulls/1/merge
        json: { Do: merge }
      - sql: select issue_id, has_merged, merger_id, merged_commit_id, merged_unix from pull_request where id = ?
        args: ["${pull:own}"]
    finally:
      - delete: /api/v1/repos/db-merge/app
      - delete: /api/v1/orgs/db-merge

  - name: deleting an issue deletes its comments
    covers: [issues.lifecycle]
    steps:
      - { use: make empty repo, with: { org: db-cascade }, bind: { "user:org": "user:new", "repo:own": "repo:new" } }
      - post: /api/v1/repos/db-cascade/app/issues
        json: { title: Short-lived }
        bind: { "issue:own": $.id }
      - post: /api/v1/repos/db-cascade/app/issues/1/comments
        json: { body: Gone soon }
        bind: { "comment:own": $.id }
      - sql: select id, poster_id, content from comment where issue_id = ?
        args: ["${issue:own}"]
      - delete: /api/v1/repos/db-cascade/app/issues/1
      - sql: select id, poster_id, content from comment where issue_id = ?
        args: ["${issue:own}"]
    finally:
      - delete: /api/v1/repos/db-cascade/app
      - delete: /api/v1/orgs/db-cascade
