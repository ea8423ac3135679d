probes:
  - name: create, change and remove a user
    covers: [users.manage]
    as: admin
    steps:
      - rpc: createUser
        params: { username: erin, password: example-password, name: Erin, email: erin@example.invalid, role: app-manager }
        bind: { "user:erin": $.result }
      - { rpc: getUser, params: ["${user:erin}"] }
      - rpc: updateUser
        params: { id: "${user:erin}", username: erin.e, name: Erin E, email: e@example.invalid, role: app-user }
      - { rpc: getUserByName, params: [erin.e] }
      - { rpc: removeUser, params: ["${user:erin}"] }
      - { rpc: getUser, params: ["${user:erin}"] }

  - name: invalid users
    covers: [users.manage]
    as: admin
    steps:
      - { rpc: createUser, params: [alice, example-password] }
      - { rpc: createUser, params: [erin, short] }
      - { rpc: createUser, params: ["", example-password] }
      - { rpc: createUser, params: { username: erin, password: example-password, email: not an address } }
      - { rpc: updateUser, params: { id: "${user:dave}", username: alice } }
      - { rpc: getUserByName, params: [erin] }
      - { rpc: getUser, params: ["${user:dave}"] }

  - name: a disabled user cannot sign in
    covers: [users.disable]
    as: admin
    steps:
      - use: make erin
      - { rpc: disableUser, params: ["${user:erin}"] }
      - { rpc: isActiveUser, params: ["${user:erin}"] }
      - { rpc: getMe, as: erin }
      - { rpc: enableUser, params: ["${user:erin}"] }
      - { rpc: isActiveUser, params: ["${user:erin}"] }
      - { rpc: getMe, as: erin }
      - { rpc: getUser, params: ["${user:erin}"] }
    finally: [{ use: drop erin }]

  - name: removing a user frees her work and removes her personal projects
    covers: [users.manage]
    steps:
      - use: make erin
      - use: own project
      - { rpc: addProjectUser, params: ["${project:Own}", "${user:erin}"] }
      - rpc: createTask
        params: { project_id: "${project:Own}", title: Left behind, owner_id: "${user:erin}" }
        bind: { "task:Own": $.result }
      - { rpc: createSubtask, params: ["${task:Own}", Half done, "${user:erin}"] }
      - { rpc: createComment, as: erin, params: ["${task:Own}", "${user:erin}", Goodbye] }
      - { rpc: createMyPrivateProject, as: erin, params: [Diary], bind: { "project:Diary": $.result } }
      - { rpc: getProjectById, as: app, params: ["${project:Diary}"] }
      - { rpc: getTask, params: ["${task:Own}"] }
      - { rpc: removeUser, as: admin, params: ["${user:erin}"] }
      - { rpc: getTask, params: ["${task:Own}"] }
      - { rpc: getAllSubtasks, params: ["${task:Own}"] }
      - { rpc: getAllComments, params: ["${task:Own}"] }
      - { rpc: getProjectById, as: app, params: ["${project:Diary}"] }
    finally:
      - use: drop own project

  - name: only an administrator manages users and groups
    covers: [users.roles]
    steps:
      - rpc: getAllUsers
      - { rpc: createUser, params: [erin, example-password] }
      - { rpc: updateUser, params: { id: "${user:alice}", role: app-admin } }
      - { rpc: disableUser, params: ["${user:dave}"] }
      - { rpc: createGroup, params: [Mine] }
      - { rpc: addGroupMember, params: ["${group:Readers}", "${user:alice}"] }
      - rpc: getAllProjects
      - rpc: getOverdueTasks
      - { rpc: createLink, params: [follows] }
      - { rpc: getUser, as: admin, params: ["${user:alice}"] }
      - { rpc: getGroupMembers, as: admin, params: ["${group:Readers}"] }

  - name: a plain user cannot create a team project
    covers: [users.roles]
    as: bob
    steps:
      - { rpc: createProject, params: [Mine] }
      - rpc: getMyProjectsList

  - name: settings are forbidden below the administrator
    covers: [users.roles]
    as: alice-web
    steps:
      - get: /settings/application
      - get: /users
      - { get: /projects/managers, as: bob-web }
      - { get: "/user/show/${user:alice}", as: bob-web }

  - name: create, rename and remove a group
    covers: [groups.manage]
    as: admin
    steps:
      - { rpc: createGroup, params: [Writers, ext-writers], bind: { "group:Writers": $.result } }
      - { rpc: getGroup, params: ["${group:Writers}"] }
      - { rpc: updateGroup, params: ["${group:Writers}", Authors] }
      - rpc: getAllGroups
      - { rpc: removeGroup, params: ["${group:Writers}"] }
      - { rpc: getGroup, params: ["${group:Writers}"] }

  - name: add and remove members
    covers: [groups.members]
    as: admin
    steps:
      - { rpc: createGroup, params: [Writers], bind: { "group:Writers": $.result } }
      - { rpc: addGroupMember, params: ["${group:Writers}", "${user:dave}"] }
      - { rpc: addGroupMember, params: ["${group:Writers}", "${user:carol}"] }
      - { rpc: getGroupMembers, params: ["${group:Writers}"] }
      - { rpc: getMemberGroups, params: ["${user:carol}"] }
      - { rpc: removeGroupMember, params: ["${group:Writers}", "${user:carol}"] }
      - { rpc: isGroupMember, params: ["${group:Writers}", "${user:carol}"] }
      - { rpc: isGroupMember, params: ["${group:Writers}", "${user:dave}"] }
      - { rpc: getMemberGroups, params: ["${user:carol}"] }
    finally:
      - { rpc: removeGroup, params: ["${group:Writers}"] }

  - name: what is mine
    covers: [dashboard.own]
    as: bob
    steps:
      - rpc: getMe
      - rpc: getMyProjects
      - rpc: getMyProjectsList
      - rpc: getMyDashboard
      - { rpc: getMyDashboard, as: dave }
      - { rpc: getMyProjects, as: dave }

  - name: a personal feed and calendar
    covers: [users.feeds]
    as: erin-web
    steps:
      - use: make erin
      - use: own project
      - { rpc: addProjectUser, as: alice, params: ["${project:Own}", "${user:erin}"] }
      - rpc: createTask
        as: alice
        params: { project_id: "${project:Own}", title: Dentist, owner_id: "${user:erin}", date_due: "2090-06-01 12:00" }
        bind: { "task:Own": $.result }
      - get: /?controller=UserViewController&action=share&user_id=${user:erin}&switch=enable&csrf_token=${csrf:form}
      - { rpc: getUser, as: admin, params: ["${user:erin}"], bind: { "token:erin": $.result.token } }
      - { get: "/feed/user/${token:erin}", as: anonymous }
      - { get: "/ical/user/${token:erin}", as: anonymous }
      - { get: /feed/user/unknown, as: anonymous }
    finally: [{ use: drop own project }, { use: drop erin }]
