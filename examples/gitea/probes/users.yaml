probes:
  - name: a profile is public but its email is not
    covers: [accounts.profile]
    steps:
      - get: /api/v1/users/bob
        as: anonymous
      - get: /api/v1/user
        as: bob

  - name: search for a user
    covers: [accounts.search]
    steps:
      - get: /api/v1/users/search
        query: { q: caro }

  - name: change one's settings
    covers: [accounts.profile]
    steps:
      - { use: make user, with: { name: settler }, bind: { "user:own": "user:new", "token:own": "token:new" } }
      - patch: /api/v1/user/settings
        as: { bearer: "${token:own}" }
        json: { full_name: Set Tler, location: Lisbon, hide_email: true }
      - get: /api/v1/users/settler
    finally:
      - { delete: /api/v1/admin/users/settler, query: { purge: true }, as: admin }

  - name: add and remove an email address
    covers: [accounts.emails]
    steps:
      - { use: make user, with: { name: mailer }, bind: { "user:own": "user:new", "token:own": "token:new" } }
      - post: /api/v1/user/emails
        as: { bearer: "${token:own}" }
        json: { emails: [second@example.com] }
      - get: /api/v1/user/emails
        as: { bearer: "${token:own}" }
      - delete: /api/v1/user/emails
        as: { bearer: "${token:own}" }
        json: { emails: [second@example.com] }
      - get: /api/v1/user/emails
        as: { bearer: "${token:own}" }
    finally:
      - { delete: /api/v1/admin/users/mailer, query: { purge: true }, as: admin }

  - name: follow and unfollow
    covers: [accounts.follow]
    steps:
      - { use: make user, with: { name: follower }, bind: { "user:own": "user:new", "token:own": "token:new" } }
      - { use: make user without a token, with: { name: followed }, bind: { "user:other": "user:new" } }
      - put: /api/v1/user/following/followed
        as: { bearer: "${token:own}" }
      - get: /api/v1/users/followed/followers
      - delete: /api/v1/user/following/followed
        as: { bearer: "${token:own}" }
      - get: /api/v1/users/followed/followers
    finally:
      - { delete: /api/v1/admin/users/follower, query: { purge: true }, as: admin }
      - { delete: /api/v1/admin/users/followed, query: { purge: true }, as: admin }

  - name: a deleted token stops working
    covers: [accounts.tokens]
    steps:
      - { use: make user, with: { name: revoker }, bind: { "user:own": "user:new", "token:own": "token:new" } }
      - get: /api/v1/users/revoker/tokens
        as: { basic: { user: revoker, password: example-user-password } }
        bind: { "access_token:suite": "$[0].id" }
      - delete: /api/v1/users/revoker/tokens/${access_token:suite}
        as: { basic: { user: revoker, password: example-user-password } }
      - get: /api/v1/user
        as: { bearer: "${token:own}" }
    finally:
      - { delete: /api/v1/admin/users/revoker, query: { purge: true }, as: admin }

  - name: an admin suspends an account
    covers: [instance.users]
    steps:
      - { use: make user, with: { name: suspended }, bind: { "user:own": "user:new", "token:own": "token:new" } }
      - patch: /api/v1/admin/users/suspended
        as: admin
        json: { login_name: suspended, prohibit_login: true }
      - get: /api/v1/user
        as: { bearer: "${token:own}" }
    finally:
      - { delete: /api/v1/admin/users/suspended, query: { purge: true }, as: admin }
