# Denials are tested as real users who lack the right. A step's `as` overrides the probe's.
probes:
  - name: strangers are turned away
    covers: [access.strangers]
    as: anonymous
    steps:
      - get: /api/tasks/${task:Audit}
      - get: /board/${project:Web}

  # An identity's `login` is not frozen. This is, so the session cookie's attributes count.
  - name: sign in with the form
    covers: [access.sign-in]
    as: anonymous
    steps:
      - get: /login
      - { submit: Sign in, form: { name: alice, password: demo-alice-password } }
      - get: /

  - name: only the owner edits a task
    covers: [access.owner]
    as: alice
    steps:
      - post: /api/tasks
        json: { project_id: "${project:Web}", title: Plan the budget }
        bind: { "task:Budget": $.id }
      - patch: /api/tasks/${task:Budget}
        as: bob
        json: { title: Spend the budget }
    finally:
      - delete: /api/tasks/${task:Budget}

  # The key is new every time. What is frozen is its shape, and that it opens the task.
  - name: a share link needs no login
    covers: [access.share]
    as: alice
    steps:
      - post: /api/tasks
        json: { project_id: "${project:Web}", title: Review the logo }
        bind: { "task:Logo": $.id }
      - post: /api/tasks/${task:Logo}/share
        bind: { "key:Logo": { path: $.url, regex: 'key=(\w+)' } }
      - get: /shared/${task:Logo}
        as: anonymous
        query: { key: "${key:Logo}" }
    finally:
      - delete: /api/tasks/${task:Logo}
