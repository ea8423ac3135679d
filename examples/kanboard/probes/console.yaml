probes:
  - name: the version and the schema
    covers: [console.status]
    steps:
      - { command: kanboard, args: [version] }
      - { command: kanboard, args: ["db:version"] }

  - name: exports
    covers: [console.export]
    steps:
      - { command: kanboard, args: ["export:tasks", "${project:Web}", 2020-01-01, 2089-12-31] }
      - { command: kanboard, args: ["export:subtasks", "${project:Web}", 2020-01-01, 2089-12-31] }
      - { command: kanboard, args: ["export:daily-project-column-stats", "${project:Web}", 2020-01-01, 2089-12-31] }

  - name: archiving spares what is recent
    covers: [console.archive]
    steps:
      - use: own task
      - { command: kanboard, args: ["projects:archive"] }
      - { command: kanboard, args: ["projects:archive-activities"] }
      - { rpc: getProjectById, params: ["${project:Own}"] }
      - sql: select event_name from project_activities where project_id = ?
        args: ["${project:Own}"]
    finally: [{ use: drop own project }]

  - name: a second factor is asked for until the console resets it
    covers: [auth.totp, console.users]
    as: erin-web
    steps:
      - use: make erin
      - get: /?controller=TwoFactorController&action=show&user_id=${user:erin}
        bind: { "otp:erin": { regex: 'secret=([A-Z2-7]+)' } }
      - post: /?controller=TwoFactorController&action=test&user_id=${user:erin}
        form: { csrf_token: "${csrf:form}", code: "${totp of otp:erin}" }
      - { rpc: getMe, as: erin }
      - { get: /login, as: anonymous }
      - { submit: Sign in, as: anonymous, form: { username: erin, password: example-password }, follow: true }
      - { submit: Check my code, as: anonymous, form: { code: abc }, follow: true }
      - { submit: Check my code, as: anonymous, form: { code: "${totp of otp:erin}" } }
      - { get: /my-activity, as: anonymous }
      - { command: kanboard, args: ["user:reset-2fa", erin] }
      - { rpc: getMe, as: erin }
    finally: [{ use: drop erin }]
