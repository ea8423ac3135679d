flows:
  - name: sign in
    covers: [auth.password]
    as: anonymous
    steps:
      - goto: /login
      - { fill: { label: Username }, with: dave }
      - { fill: { label: Password }, with: example-password }
      - click: { role: button, name: Sign in }
      - see: { text: There is nothing assigned to you. }

  - name: sign out
    covers: [auth.logout]
    as: dave-web
    steps:
      - goto: /
      - click: { role: link, name: dave }
      - click: { role: link, name: Logout }
      - goto: /dashboard
      - see: { role: button, name: Sign in }

  - name: see the last sign-ins
    covers: [auth.history]
    as: erin-web
    steps:
      - use: make erin
      - goto: /user/show/${user:erin}
      - click: { role: link, name: Last logins }
      - snapshot: { role: table }
    finally: [{ use: drop erin }]

  - name: end a remembered session
    covers: [auth.remember]
    as: erin-web
    steps:
      - use: make erin
      - goto: /user/show/${user:erin}/sessions
      - click: { role: link, name: Remove }
      - sql: select user_id from remember_me where user_id = ?
        args: ["${user:erin}"]
    finally: [{ use: drop erin }]

  - name: reset a forgotten password
    covers: [auth.reset]
    as: anonymous
    steps:
      - use: make erin
      - goto: /forgot-password
      # The captcha's answer is the last value of the visitor's session.
      - sql: select substr(data, length(data) - 7, 5) as answer from sessions where data like '%"captcha"%' order by expire_at desc limit 1
        bind: { "code:captcha": "$[0].answer" }
      - { fill: { label: Username }, with: erin }
      - { fill: { label: Enter the text below }, with: "${code:captcha}" }
      - click: { role: button, name: Change Password }
      - { received: mail, count: 1, bind: { "token:reset": { regex: 'change/(\w+)' } } }
      - goto: /forgot-password/change/${token:reset}
      - { fill: { label: New password }, with: another-password }
      - { fill: { label: Confirmation }, with: another-password }
      - click: { role: button, name: Change Password }
      - { rpc: getMe, as: { basic: { user: erin, password: another-password } } }
    finally: [{ use: drop erin }]

  - name: make a personal API token
    covers: [auth.api-token]
    as: erin-web
    steps:
      - use: make erin
      - goto: /user/${user:erin}/api
      - click: { role: link, name: Generate a new token }
      - { rpc: getUser, as: admin, params: ["${user:erin}"], bind: { "token:erin": $.result.api_access_token } }
      - { rpc: getMyProjectsList, as: { basic: { user: erin, password: "${token:erin}" } } }
    finally: [{ use: drop erin }]

  - name: edit the profile
    covers: [users.profile]
    as: erin-web
    steps:
      - use: make erin
      - goto: /user/${user:erin}/edit
      - { fill: { label: Name }, with: Erin Westman }
      - click: { role: button, name: Save }
      - { rpc: getUser, as: admin, params: ["${user:erin}"] }
    finally: [{ use: drop erin }]

  - name: choose a language
    covers: [users.locale]
    as: erin-web
    steps:
      - use: make erin
      - goto: /user/${user:erin}/edit
      - { select: { label: Language }, option: Français }
      - click: { role: button, name: Save }
      - see: { role: link, name: Modifier le profil }
    finally: [{ use: drop erin }]

  - name: change the password
    covers: [users.password]
    as: erin-web
    steps:
      - use: make erin
      - goto: /user/${user:erin}/password
      - { fill: { label: "Current password for the user \"Erin Eastman\"" }, with: example-password }
      - { fill: { label: "New password for the user \"Erin Eastman\"" }, with: another-password }
      - { fill: { label: Confirmation }, with: another-password }
      - click: { role: button, name: Save }
      - { rpc: getMyProjectsList, as: { basic: { user: erin, password: another-password } } }
    finally: [{ use: drop erin }]

  - name: upload an avatar
    covers: [users.avatar]
    as: erin-web
    steps:
      - use: make erin
      - goto: /user/${user:erin}/avatar
      - { upload: { label: Avatar }, file: files/square.png }
      - click: { role: button, name: Upload my avatar image }
      - see: { role: link, name: Remove my image }
    finally: [{ use: drop erin }]

  - name: publish one's feeds
    covers: [users.feeds]
    as: erin-web
    steps:
      - use: make erin
      - goto: /user/${user:erin}/share
      - click: { role: link, name: Enable public access }
      - see: { role: link, name: RSS feed }
    finally: [{ use: drop erin }]

  - name: choose how to be notified
    covers: [notify.filter]
    as: erin-web
    steps:
      - use: make erin
      - goto: /user/${user:erin}/notifications
      - check: { label: Web }
      - click: { role: button, name: Save }
      - sql: select notification_type from user_has_notification_types where user_id = ?
        args: ["${user:erin}"]
    finally: [{ use: drop erin }]

  - name: read a notification
    covers: [notify.web]
    as: erin-web
    steps:
      - use: own project
      - use: add erin
      - post: /user/${user:erin}/notifications
        form: { csrf_token: "${csrf:form}", "notification_types[web]": 1, notifications_filter: 1 }
      - { rpc: createTask, as: alice, params: [Paint the fence, "${project:Own}"], bind: { "task:Own": $.result } }
      - goto: /dashboard/${user:erin}/subtasks
      - click: { role: link, name: Unread notifications }
      - click: { role: link, name: Mark all as read }
      - see: { text: No notification. }
      - sql: select event_name from user_has_unread_notifications where user_id = ?
        args: ["${user:erin}"]
    finally: [{ use: drop own project }, { use: drop erin }]
