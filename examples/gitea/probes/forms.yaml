# The web UI without a browser. `submit` sends a form with the values that its page gave, the CSRF token
# among them. Signing in changes the user's row, so each probe has a user of its own.
probes:
  - name: sign in and edit the profile
    covers: [accounts.sign-in, accounts.profile]
    as: anonymous
    steps:
      - { use: make user without a token, with: { name: visitor }, bind: { "user:own": "user:new" } }
      - get: /user/login
      - submit: Sign In
        form: { user_name: visitor, password: example-user-password }
      - get: /user/settings
      - submit: Update Profile
        form: { full_name: Vi Sitor, location: Porto }
      - get: /api/v1/users/visitor
    finally:
      - { delete: /api/v1/admin/users/visitor, query: { purge: true }, as: admin }

  - name: a post without its CSRF token changes nothing
    covers: [access.csrf]
    as: anonymous
    steps:
      - { use: make user without a token, with: { name: tokenless }, bind: { "user:own": "user:new" } }
      - get: /user/login
      - submit: Sign In
        form: { user_name: tokenless, password: example-user-password }
      # Only someone who is signed in is sent away from here.
      - get: /user/login
      - post: /user/settings
        form: { name: tokenless, full_name: Never saved }
      - get: /api/v1/users/tokenless
    finally:
      - { delete: /api/v1/admin/users/tokenless, query: { purge: true }, as: admin }

  - name: a wrong password shows the form again
    covers: [accounts.sign-in]
    as: anonymous
    steps:
      - get: /user/login
      - submit: Sign In
        form: { user_name: carol, password: not-her-password }

  - name: the settings page asks for a login
    covers: [accounts.sign-in]
    as: anonymous
    steps:
      - get: /user/settings
