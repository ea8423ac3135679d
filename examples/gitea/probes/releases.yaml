probes:
  - name: publish a release with an asset
    covers: [releases.publish]
    steps:
      - { use: make repo, with: { org: release-asset }, bind: { "user:org": "user:new", "repo:own": "repo:new" } }
      - post: /api/v1/repos/release-asset/app/releases
        json: { tag_name: v1.0, name: First, body: It works. }
        bind: { "release:own": $.id }
      - post: /api/v1/repos/release-asset/app/releases/${release:own}/assets
        multipart:
          attachment: { filename: notes.txt, content: Read me first., type: text/plain }
        bind: { "attachment:own": $.id }
      - get: /release-asset/app/releases/download/v1.0/notes.txt
        as: anonymous
      - get: /api/v1/repos/release-asset/app/releases/latest
      - delete: /api/v1/repos/release-asset/app/releases/${release:own}/assets/${attachment:own}
      - get: /api/v1/repos/release-asset/app/releases/${release:own}/assets
    finally:
      - delete: /api/v1/repos/release-asset/app
      - delete: /api/v1/orgs/release-asset

  - name: a draft is hidden until it is published
    covers: [releases.drafts]
    steps:
      - { use: make repo, with: { org: release-draft }, bind: { "user:org": "user:new", "repo:own": "repo:new" } }
      - post: /api/v1/repos/release-draft/app/releases
        json: { tag_name: v2.0, name: Second, draft: true, target_commitish: main }
        bind: { "release:own": $.id }
      - get: /api/v1/repos/release-draft/app/releases
        as: carol
      - patch: /api/v1/repos/release-draft/app/releases/${release:own}
        json: { draft: false }
      - get: /api/v1/repos/release-draft/app/releases
        as: carol
    finally:
      - delete: /api/v1/repos/release-draft/app
      - delete: /api/v1/orgs/release-draft

  - name: a tag has one release
    covers: [releases.publish]
    steps:
      - { use: make repo, with: { org: release-twice }, bind: { "user:org": "user:new", "repo:own": "repo:new" } }
      - post: /api/v1/repos/release-twice/app/releases
        json: { tag_name: v3.0, name: Third }
        bind: { "release:own": $.id }
      - post: /api/v1/repos/release-twice/app/releases
        json: { tag_name: v3.0, name: Third again }
    finally:
      - delete: /api/v1/repos/release-twice/app
      - delete: /api/v1/orgs/release-twice
