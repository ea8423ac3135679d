flows:
  - name: add a user
    covers: [users.manage]
    as: admin-web
    steps:
      - goto: /users
      - click: { role: link, name: New user }
      - { fill: { label: Username }, with: erin }
      - { fill: { label: Password }, with: example-password }
      - { fill: { label: Confirmation }, with: example-password }
      - click: { role: button, name: Save }
      - { rpc: getUserByName, as: admin, params: [erin], bind: { "user:erin": $.result.id } }
    finally: [{ use: drop erin }]

  - name: search the users
    covers: [users.list]
    as: admin-web
    steps:
      - goto: /users
      - see: { role: link, name: Alice Archer }
      - { fill: { placeholder: Search }, with: baker }
      - press: Enter
      - gone: { role: link, name: Alice Archer }
      - see: { role: link, name: Bob Baker }

  - name: disable a user
    covers: [users.disable]
    as: admin-web
    steps:
      - use: make erin
      - goto: /?controller=UserListController&action=search&search=erin
      - click: { role: link, name: "#${user:erin}" }
      - click: { role: link, name: Disable }
      - click: { role: button, name: Yes }
      - { rpc: isActiveUser, as: admin, params: ["${user:erin}"] }
    finally: [{ use: drop erin }]

  - name: mark a user as remote
    covers: [users.remote]
    as: admin-web
    steps:
      - use: make erin
      - goto: /user/${user:erin}/authentication
      - check: { label: Disallow login form }
      - click: { role: button, name: Save }
      - { rpc: getUser, as: admin, params: ["${user:erin}"] }
    finally: [{ use: drop erin }]

  - name: import users
    covers: [users.import]
    as: admin-web
    steps:
      - goto: /users
      - click: { role: link, name: Import }
      - { upload: { label: CSV File }, file: files/users.csv }
      - click: { role: button, name: Import }
      - { rpc: getUserByName, as: admin, params: [erin], bind: { "user:erin": $.result.id } }
      - { rpc: getUserByName, as: admin, params: [alice] }
    finally: [{ use: drop erin }]

  - name: invite someone, who signs up
    covers: [users.invite]
    as: admin-web
    steps:
      - goto: /users
      - click: { role: link, name: Invite people }
      - { fill: { label: Emails }, with: erin@example.invalid }
      - click: { role: button, name: Save }
      - { received: mail, count: 1, bind: { "token:invite": { regex: 'signup/(\w+)' } } }
      - { get: /login, as: anonymous, bind: { "csrf:guest": { field: csrf_token } } }
      - post: /?controller=UserInviteController&action=register&token=${token:invite}
        as: anonymous
        form: { csrf_token: "${csrf:guest}", username: erin, email: erin@example.invalid, password: example-password, confirmation: example-password }
      - { rpc: getUserByName, as: admin, params: [erin], bind: { "user:erin": $.result.id } }
      - { get: "/invite/signup/${token:invite}", as: anonymous }
    finally: [{ use: drop erin }]

  - name: add a group
    covers: [groups.manage]
    as: admin-web
    steps:
      - goto: /groups
      - click: { role: link, name: New group }
      - { fill: { label: Name }, with: Writers }
      - click: { role: button, name: Save }
      - { rpc: getAllGroups, as: admin, bind: { "group:Writers": "$.result[?@.name == 'Writers'].id" } }
    finally:
      - { rpc: removeGroup, as: admin, params: ["${group:Writers}"] }

  - name: rename a group
    covers: [groups.manage]
    as: admin-web
    steps:
      - { rpc: createGroup, as: admin, params: [Writers], bind: { "group:Writers": $.result } }
      - goto: /groups
      - click: { role: link, name: "#${group:Writers}" }
      - click: { role: link, name: Edit }
      - { fill: { label: Name }, with: Authors }
      - click: { role: button, name: Save }
      - { rpc: getGroup, as: admin, params: ["${group:Writers}"] }
    finally:
      - { rpc: removeGroup, as: admin, params: ["${group:Writers}"] }

  - name: add a group's first candidate to it
    covers: [groups.members]
    as: admin-web
    steps:
      - { rpc: createGroup, as: admin, params: [Writers], bind: { "group:Writers": $.result } }
      - goto: /group/${group:Writers}/members
      - click: { role: link, name: Add group member }
      - click: { role: button, name: Save }
      - { rpc: getGroupMembers, as: admin, params: ["${group:Writers}"] }
    finally:
      - { rpc: removeGroup, as: admin, params: ["${group:Writers}"] }

  - name: take a user out of a group
    covers: [groups.members]
    as: admin-web
    steps:
      - { rpc: createGroup, as: admin, params: [Writers], bind: { "group:Writers": $.result } }
      - { rpc: addGroupMember, as: admin, params: ["${group:Writers}", "${user:dave}"] }
      - goto: /group/${group:Writers}/members
      - click: { role: link, name: "#${user:dave}" }
      - click: { role: link, name: Remove user from group }
      - click: { role: button, name: Yes }
      - { rpc: isGroupMember, as: admin, params: ["${group:Writers}", "${user:dave}"] }
    finally:
      - { rpc: removeGroup, as: admin, params: ["${group:Writers}"] }

  - name: add a member to a project
    covers: [access.users]
    as: alice-web
    steps:
      - use: own project
      - goto: /project/${project:Own}/permissions
      - { fill: { label: Name }, with: bob }
      - click: { text: Bob Baker (bob) }
      - click: { role: button, name: Add, nth: 1, reason: the form for users comes before the one for groups }
      - { rpc: getProjectUserRole, as: alice, params: ["${project:Own}", "${user:bob}"] }
    finally: [{ use: drop own project }]

  - name: change a member's role
    covers: [access.users]
    as: alice-web
    steps:
      - use: own project
      - { rpc: addProjectUser, as: alice, params: ["${project:Own}", "${user:bob}"] }
      - goto: /project/${project:Own}/permissions
      - { select: { role: combobox, within: { role: row, containing: Bob Baker } }, option: Project Viewer }
      - { rpc: getProjectUserRole, as: alice, params: ["${project:Own}", "${user:bob}"] }
    finally: [{ use: drop own project }]

  - name: change a group's role
    covers: [access.groups]
    as: alice-web
    steps:
      - use: own project
      - { rpc: addProjectGroup, as: alice, params: ["${project:Own}", "${group:Readers}"] }
      - goto: /project/${project:Own}/permissions
      - { select: { role: combobox, within: { role: row, containing: Readers } }, option: Project Viewer }
      - { rpc: getProjectUserRole, as: alice, params: ["${project:Own}", "${user:carol}"] }
    finally: [{ use: drop own project }]

  - name: take a group out of a project
    covers: [access.groups]
    as: alice-web
    steps:
      - use: own project
      - { rpc: addProjectGroup, as: alice, params: ["${project:Own}", "${group:Readers}"] }
      - goto: /project/${project:Own}/permissions
      - click: { role: link, name: Remove, within: { role: row, containing: Readers } }
      - { rpc: getMyProjectsList, as: carol }
    finally: [{ use: drop own project }]

  - name: define a role
    covers: [access.custom-roles]
    as: alice-web
    steps:
      - use: own project
      - goto: /project/${project:Own}/custom-roles
      - click: { role: link, name: Add a new custom role }
      - { fill: { label: Role }, with: Intern }
      - click: { role: button, name: Save }
      - snapshot: { role: table }
    finally: [{ use: drop own project }]
