# File contents are base64: SGVsbG8K is "Hello", and R29vZGJ5ZQo= is "Goodbye".
probes:
  - name: read a file
    covers: [code.read]
    as: anonymous
    steps:
      - get: /api/v1/repos/acme/handbook/contents
      - get: /api/v1/repos/acme/handbook/contents/README.md
      - get: /api/v1/repos/acme/handbook/raw/README.md

  - name: create, change and delete a file
    covers: [code.edit]
    steps:
      - { use: make repo, with: { org: code-file }, bind: { "user:org": "user:new", "repo:own": "repo:new" } }
      - post: /api/v1/repos/code-file/app/contents/docs/note.txt
        json: { content: SGVsbG8K, message: Add a note }
        bind: { "blob:first": $.content.sha }
      - put: /api/v1/repos/code-file/app/contents/docs/note.txt
        json: { content: R29vZGJ5ZQo=, message: Change the note, sha: "${blob:first}" }
        bind: { "blob:second": $.content.sha }
      - get: /api/v1/repos/code-file/app/raw/docs/note.txt
      - delete: /api/v1/repos/code-file/app/contents/docs/note.txt
        json: { message: Drop the note, sha: "${blob:second}" }
      - get: /api/v1/repos/code-file/app/contents/docs/note.txt
    finally:
      - delete: /api/v1/repos/code-file/app
      - delete: /api/v1/orgs/code-file

  - name: a change to a stale file is refused
    covers: [code.edit]
    steps:
      - { use: make repo, with: { org: code-stale }, bind: { "user:org": "user:new", "repo:own": "repo:new" } }
      - put: /api/v1/repos/code-stale/app/contents/README.md
        json: { content: SGVsbG8K, sha: "1111111111111111111111111111111111111111" }
      - post: /api/v1/repos/code-stale/app/contents/README.md
        json: { content: SGVsbG8K }
    finally:
      - delete: /api/v1/repos/code-stale/app
      - delete: /api/v1/orgs/code-stale

  - name: commit several files at once
    covers: [code.edit]
    steps:
      - { use: make repo, with: { org: code-commit }, bind: { "user:org": "user:new", "repo:own": "repo:new" } }
      - post: /api/v1/repos/code-commit/app/contents
        json:
          message: Add both greetings
          files:
            - { operation: create, path: hello.txt, content: SGVsbG8K }
            - { operation: create, path: goodbye.txt, content: R29vZGJ5ZQo= }
        bind: { "commit:both": $.commit.sha }
      - get: /api/v1/repos/code-commit/app/git/commits/${commit:both}
      - get: /api/v1/repos/code-commit/app/git/commits/${commit:both}.diff
      - get: /api/v1/repos/code-commit/app/git/trees/${commit:both}
    finally:
      - delete: /api/v1/repos/code-commit/app
      - delete: /api/v1/orgs/code-commit

  - name: create, compare and delete a branch
    covers: [code.branches]
    steps:
      - { use: make repo, with: { org: code-branch }, bind: { "user:org": "user:new", "repo:own": "repo:new" } }
      - post: /api/v1/repos/code-branch/app/branches
        json: { new_branch_name: draft }
      - post: /api/v1/repos/code-branch/app/contents/hello.txt
        json: { content: SGVsbG8K, branch: draft }
      - get: /api/v1/repos/code-branch/app/compare/main...draft
      - delete: /api/v1/repos/code-branch/app/branches/draft
      - get: /api/v1/repos/code-branch/app/branches
      - delete: /api/v1/repos/code-branch/app/branches/main
    finally:
      - delete: /api/v1/repos/code-branch/app
      - delete: /api/v1/orgs/code-branch

  - name: a protected branch refuses commits
    covers: [code.protection]
    steps:
      - { use: make repo, with: { org: code-protected }, bind: { "user:org": "user:new", "repo:own": "repo:new" } }
      - post: /api/v1/repos/code-protected/app/branch_protections
        json: { rule_name: main, enable_push: false }
      - get: /api/v1/repos/code-protected/app/branches/main
      - post: /api/v1/repos/code-protected/app/contents/hello.txt
        json: { content: SGVsbG8K }
    finally:
      - delete: /api/v1/repos/code-protected/app
      - delete: /api/v1/orgs/code-protected

  - name: tag a commit
    covers: [code.tags]
    steps:
      - { use: make repo, with: { org: code-tag }, bind: { "user:org": "user:new", "repo:own": "repo:new" } }
      - post: /api/v1/repos/code-tag/app/tags
        json: { tag_name: v1, message: The first version, target: main }
      - get: /api/v1/repos/code-tag/app/tags
      - delete: /api/v1/repos/code-tag/app/tags/v1
      - get: /api/v1/repos/code-tag/app/tags/v1
    finally:
      - delete: /api/v1/repos/code-tag/app
      - delete: /api/v1/orgs/code-tag

  - name: report a commit's status
    covers: [code.statuses]
    steps:
      - { use: make repo, with: { org: code-status }, bind: { "user:org": "user:new", "repo:own": "repo:new" } }
      - get: /api/v1/repos/code-status/app/branches/main
        bind: { "commit:head": $.commit.id }
      - post: /api/v1/repos/code-status/app/statuses/${commit:head}
        json: { state: failure, context: lint, description: Two warnings }
      - get: /api/v1/repos/code-status/app/commits/main/status
    finally:
      - delete: /api/v1/repos/code-status/app
      - delete: /api/v1/orgs/code-status
