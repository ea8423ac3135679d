# Page contents are base64: SGVsbG8K is "Hello", and R29vZGJ5ZQo= is "Goodbye".
probes:
  - name: write and revise a page
    covers: [wiki.pages]
    steps:
      - { use: make empty repo, with: { org: wiki-revise }, bind: { "user:org": "user:new", "repo:own": "repo:new" } }
      - post: /api/v1/repos/wiki-revise/app/wiki/new
        json: { title: Home, content_base64: SGVsbG8K, message: Start the wiki }
      - patch: /api/v1/repos/wiki-revise/app/wiki/page/Home
        json: { title: Home, content_base64: R29vZGJ5ZQo=, message: Change the greeting }
      - get: /api/v1/repos/wiki-revise/app/wiki/page/Home
      - get: /api/v1/repos/wiki-revise/app/wiki/revisions/Home
    finally:
      - delete: /api/v1/repos/wiki-revise/app
      - delete: /api/v1/orgs/wiki-revise

  - name: delete a page
    covers: [wiki.pages]
    steps:
      - { use: make empty repo, with: { org: wiki-delete }, bind: { "user:org": "user:new", "repo:own": "repo:new" } }
      - post: /api/v1/repos/wiki-delete/app/wiki/new
        json: { title: Old notes, content_base64: SGVsbG8K }
      - get: /api/v1/repos/wiki-delete/app/wiki/pages
      - delete: /api/v1/repos/wiki-delete/app/wiki/page/Old-notes
      - get: /api/v1/repos/wiki-delete/app/wiki/page/Old-notes
    finally:
      - delete: /api/v1/repos/wiki-delete/app
      - delete: /api/v1/orgs/wiki-delete
