flows:
  - name: sign in and out
    covers: [accounts.sign-in]
    as: anonymous
    steps:
      - use: make dana
        bind: { "user:dana": "user:dana" }
      - goto: /user/login
      - { fill: { label: Username or Email Address }, with: dana@example.com }
      - { fill: { label: Password }, with: example-user-password }
      - press: Enter
      - click: { role: menu, name: Profile and Settings… }
      - see: { text: Signed in as dana }
      - click: { role: menuitem, name: Sign Out }
      - gone: { role: menu, name: Profile and Settings… }
      - see: { role: link, name: Sign In }
    finally:
      - use: purge dana

  - name: a wrong password is refused
    covers: [accounts.sign-in]
    as: anonymous
    steps:
      - goto: /user/login
      - { fill: { label: Username or Email Address }, with: carol }
      - { fill: { label: Password }, with: not-her-password }
      - click: { role: button, name: Sign In }
      - see: { text: Username or password is incorrect. }
      - { see: { label: Username or Email Address }, value: carol }
      - absent: { role: menu, name: Profile and Settings… }

  - name: edit the profile
    covers: [accounts.profile]
    as: dana
    steps:
      - use: make dana
        bind: { "user:dana": "user:dana" }
      - goto: /user/settings
      - { fill: { label: Full Name }, with: Dana Ferreira }
      - check: { role: checkbox, name: Hide Email Address }
      - click: { role: button, name: Update Profile }
      - see: { text: Your profile has been updated. }
      - { see: { label: Full Name }, value: Dana Ferreira }
      - sql: select full_name, keep_email_private from "user" where id = ?
        args: ["${user:dana}"]
    finally:
      - use: purge dana
