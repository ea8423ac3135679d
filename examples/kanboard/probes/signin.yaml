probes:
  - name: a wrong password is counted, and a right one clears the count
    covers: [auth.password]
    as: anonymous
    steps:
      - use: make erin
      - get: /login
      - { submit: Sign in, form: { username: erin, password: a-wrong-password } }
      - sql: select nb_failed_login, lock_expiration_date from users where id = ?
        args: ["${user:erin}"]
      - { submit: Sign in, form: { username: erin, password: example-password } }
      - sql: select nb_failed_login, lock_expiration_date from users where id = ?
        args: ["${user:erin}"]
      - sql: select auth_type, user_id, date_creation from last_logins where user_id = ?
        args: ["${user:erin}"]
    finally: [{ use: drop erin }]

  - name: the first page that was asked for comes after the sign-in
    covers: [auth.return]
    as: anonymous
    steps:
      - get: /my-activity
      - get: /login
      - { submit: Sign in, form: { username: dave, password: example-password }, follow: true }

  - name: a remembered sign-in outlives its session
    covers: [auth.remember]
    as: anonymous
    steps:
      - use: make erin
      - get: /login
      - { submit: Sign in, form: { username: erin, password: example-password }, bind: { "cookie:remember": { cookie: KB_RM } } }
      - sql: select user_id, date_creation, expiration from remember_me where user_id = ?
        args: ["${user:erin}"]
      - { get: /my-activity, as: { headers: { Cookie: "KB_RM=${cookie:remember}" } } }
      - sql: select auth_type from last_logins where user_id = ? order by id
        args: ["${user:erin}"]
    finally: [{ use: drop erin }]

  - name: seven failures lock an account until it is unlocked
    covers: [auth.lockout]
    as: admin
    steps:
      - use: make erin
      - { rpc: getMe, as: &guesser { basic: { user: erin, password: a-wrong-password } } }
      - { rpc: getMe, as: *guesser }
      - { rpc: getMe, as: *guesser }
      - { rpc: getMe, as: *guesser }
      - { rpc: getMe, as: *guesser }
      - { rpc: getMe, as: *guesser }
      - sql: select nb_failed_login, lock_expiration_date from users where id = ?
        args: ["${user:erin}"]
      - { rpc: getMe, as: *guesser }
      - { rpc: getMe, as: erin }
      - { rpc: getUser, params: ["${user:erin}"] }
      - get: /?controller=UserCredentialController&action=unlock&user_id=${user:erin}&csrf_token=${csrf:form}
        as: admin-web
      - { rpc: getMe, as: erin }
    finally: [{ use: drop erin }]

  - name: a proxy's header signs in, and makes the user
    covers: [auth.proxy]
    steps:
      - { get: /my-activity, as: { headers: { X-Remote-User: erin } } }
      - { rpc: getUserByName, as: admin, params: [erin], bind: { "user:erin": $.result.id } }
    finally: [{ use: drop erin }]

  - name: a change without its form token is refused
    covers: [auth.csrf]
    as: alice-web
    steps:
      - use: own task
      - get: /?controller=TaskStatusController&action=close&task_id=${task:Own}&confirmation=yes
      - get: /?controller=TaskSuppressionController&action=remove&task_id=${task:Own}&csrf_token=forged
      - { rpc: getTask, as: alice, params: ["${task:Own}"] }
    finally: [{ use: drop own project }]

  - name: a remote user cannot use a password
    covers: [users.remote]
    as: admin-web
    steps:
      - use: make erin
      - post: /?controller=UserCredentialController&action=saveAuthentication&user_id=${user:erin}
        form: { csrf_token: "${csrf:form}", id: "${user:erin}", username: erin, is_ldap_user: 1, disable_login_form: 1 }
      - { rpc: getUser, as: admin, params: ["${user:erin}"] }
      - { rpc: getMe, as: erin }
    finally: [{ use: drop erin }]

  - name: each user's last ten sign-ins are kept
    covers: [auth.history]
    as: erin
    steps:
      - use: make erin
      - rpc: getTimezone
      - rpc: getTimezone
      - rpc: getTimezone
      - { rpc: getTimezone, as: dave }
      - rpc: getTimezone
      - rpc: getTimezone
      - rpc: getTimezone
      - rpc: getTimezone
      - rpc: getTimezone
      - rpc: getTimezone
      - rpc: getTimezone
      - rpc: getTimezone
      - sql: select count(*) as kept from last_logins where user_id = ?
        args: ["${user:erin}"]
      - sql: select distinct auth_type from last_logins where user_id = ?
        args: ["${user:dave}"]
    finally: [{ use: drop erin }]
