# What no response shows: mail, webhooks and the console. Mail and webhooks go through background queues.
probes:
  - name: a mention is mailed
    covers: [activity.notifications]
    steps:
      - { use: make empty repo, with: { org: mailers } }
      - post: /api/v1/repos/mailers/app/issues
        json: { title: Grüße aus Köln, body: "@carol, please read **this**." }
        bind: { "issue:own": $.id }
      - received: mail
    finally:
      - { delete: /api/v1/repos/mailers/app }
      - { delete: /api/v1/orgs/mailers }

  - name: reset a forgotten password
    covers: [accounts.recovery]
    as: anonymous
    steps:
      - post: /api/v1/admin/users
        as: admin
        json: { username: forgetful, email: forgetful@example.com, password: example-user-password, must_change_password: false }
        bind: { "user:own": $.id }
      - get: /user/forgot_password
      - submit: Send Account Recovery Email
        form: { email: forgetful@example.com }
      - received: mail
        bind: { "link:reset": { regex: 'http\S+/user/recover_account\?code=\w+' } }
      - get: ${link:reset}
      - submit: Recover Account
        form: { password: example-new-password }
      - get: /api/v1/user
        as: { basic: { user: forgetful, password: example-new-password } }
      - get: /api/v1/user
        as: { basic: { user: forgetful, password: example-user-password } }
    finally:
      - { delete: /api/v1/admin/users/forgetful, query: { purge: true }, as: admin }

  - name: a new issue calls a signed webhook
    covers: [repos.webhooks]
    steps:
      - { use: make empty repo, with: { org: callers } }
      - post: /api/v1/repos/callers/app/hooks
        json:
          type: gitea
          active: true
          events: [issues]
          config: { url: "${sink:url}/issues", content_type: json, secret: example-hook-secret }
        bind: { "hook:own": $.id }
      - post: /api/v1/repos/callers/app/issues
        json: { title: The bell is broken }
        bind: { "issue:own": $.id }
      - received: http
    finally:
      - { delete: /api/v1/repos/callers/app }
      - { delete: /api/v1/orgs/callers }

  - name: make a user from the console
    covers: [instance.console]
    as: admin
    steps:
      - command: add-user
        args: [--username, typed, --email, typed@example.com, --password, example-user-password]
      - get: /api/v1/users/typed
        bind: { "user:own": $.id }
      - command: add-user
        args: [--username, typed, --email, other@example.com, --password, example-user-password]
    finally:
      - { delete: /api/v1/admin/users/typed, query: { purge: true } }

  - name: sign in with a second factor
    covers: [accounts.second-factor]
    as: anonymous
    steps:
      - post: /api/v1/admin/users
        as: admin
        json: { username: careful, email: careful@example.com, password: example-user-password, must_change_password: false }
        bind: { "user:own": $.id }
      - get: /user/login
      - submit: Sign In
        form: { user_name: careful, password: example-user-password }
      - get: /user/settings/security/two_factor/enroll
        bind: { "otp:careful": { regex: 'enter the secret: ([A-Z2-7]+)' } }
      - submit: Verify
        form: { passcode: "${totp of otp:careful}" }
      - post: /user/logout
      - get: /user/login
      - submit: Sign In
        form: { user_name: careful, password: example-user-password }
        follow: true
      - submit: Verify
        form: { passcode: "${totp-10m of otp:careful}" }
      - submit: Verify
        form: { passcode: "${totp of otp:careful}" }
      - get: /user/settings/appearance
    finally:
      - { delete: /api/v1/admin/users/careful, query: { purge: true }, as: admin }
