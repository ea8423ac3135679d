probes:
  - name: edit an organization
    covers: [orgs.edit]
    steps:
      - post: /api/v1/orgs
        json: { username: org-edit }
        bind: { "user:org": $.id }
      - patch: /api/v1/orgs/org-edit
        json: { full_name: Edited, location: Oslo, visibility: limited }
      - get: /api/v1/orgs/org-edit
      - get: /api/v1/orgs/org-edit
        as: anonymous
    finally:
      - delete: /api/v1/orgs/org-edit

  - name: a team opens a private repository to its members
    covers: [orgs.teams]
    steps:
      - { use: make empty repo, with: { org: org-team }, bind: { "user:org": "user:new", "repo:own": "repo:new" } }
      - patch: /api/v1/repos/org-team/app
        json: { private: true }
      - post: /api/v1/orgs/org-team/teams
        json: { name: readers, permission: read, units_map: { repo.code: read } }
        bind: { "team:readers": $.id }
      - put: /api/v1/teams/${team:readers}/repos/org-team/app
      - put: /api/v1/teams/${team:readers}/members/carol
      - get: /api/v1/repos/org-team/app
        as: carol
      - delete: /api/v1/teams/${team:readers}/members/carol
      - get: /api/v1/repos/org-team/app
        as: carol
    finally:
      - delete: /api/v1/repos/org-team/app
      - delete: /api/v1/orgs/org-team

  - name: membership is private until it is published
    covers: [orgs.members]
    steps:
      - post: /api/v1/orgs
        json: { username: org-members }
        bind: { "user:org": $.id }
      - get: /api/v1/orgs/org-members/public_members
      - put: /api/v1/orgs/org-members/public_members/alice
      - get: /api/v1/orgs/org-members/public_members
    finally:
      - delete: /api/v1/orgs/org-members

  - name: an organization's label serves its repositories
    covers: [orgs.labels]
    steps:
      - { use: make empty repo, with: { org: org-labels }, bind: { "user:org": "user:new", "repo:own": "repo:new" } }
      - post: /api/v1/orgs/org-labels/labels
        json: { name: shared, color: "#00aabb" }
        bind: { "label:shared": $.id }
      - post: /api/v1/repos/org-labels/app/issues
        json: { title: Use the shared label, labels: ["${label:shared}"] }
        bind: { "issue:own": $.id }
      - delete: /api/v1/orgs/org-labels/labels/${label:shared}
      - get: /api/v1/repos/org-labels/app/issues/1/labels
    finally:
      - delete: /api/v1/repos/org-labels/app
      - delete: /api/v1/orgs/org-labels

  - name: permissions follow from teams
    covers: [orgs.teams]
    as: admin
    steps:
      - get: /api/v1/users/alice/orgs/acme/permissions
      - get: /api/v1/users/bob/orgs/acme/permissions
      - get: /api/v1/users/carol/orgs/acme/permissions
