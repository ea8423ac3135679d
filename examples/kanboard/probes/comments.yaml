probes:
  - name: add, change and remove a comment
    covers: [comments.manage]
    steps:
      - use: own task
      - rpc: createComment
        params: ["${task:Own}", "${user:alice}", Which colour?, mail-a]
        bind: { "comment:Colour": $.result }
      - { rpc: getComment, params: ["${comment:Colour}"] }
      - { rpc: createComment, params: ["${task:Own}", "${user:alice}", ""] }
      - { rpc: createComment, params: ["${task:Own}", "${user:alice}", White.] }
      - { rpc: updateComment, params: ["${comment:Colour}", Which shade?] }
      - { rpc: getAllComments, params: ["${task:Own}"] }
      - { rpc: removeComment, params: ["${comment:Colour}"] }
      - { rpc: getAllComments, params: ["${task:Own}"] }
      - sql: select event_name, creator_id from project_activities where task_id = ? order by id
        args: ["${task:Own}"]
    finally: [{ use: drop own project }]

  - name: only the author changes a comment
    covers: [comments.author]
    as: bob
    steps:
      - use: own task
      - { rpc: addProjectUser, as: alice, params: ["${project:Own}", "${user:bob}"] }
      - rpc: createComment
        as: alice
        params: ["${task:Own}", "${user:alice}", My words]
        bind: { "comment:Alice": $.result }
      - { rpc: createComment, params: ["${task:Own}", "${user:alice}", In her name] }
      - { rpc: updateComment, params: ["${comment:Alice}", His words] }
      - { rpc: removeComment, params: ["${comment:Alice}"] }
      - { rpc: getAllComments, params: ["${task:Own}"] }
      - { get: "/task/${task:Own}/comment/${comment:Alice}/edit", as: bob-web }
    finally: [{ use: drop own project }]

  - name: a comment shows from its role upwards
    covers: [comments.visibility]
    steps:
      - use: own task
      - { rpc: addProjectUser, params: ["${project:Own}", "${user:bob}"] }
      - rpc: createComment
        params: { task_id: "${task:Own}", user_id: "${user:alice}", content: For managers, visibility: app-manager }
        bind: { "comment:Managers": $.result }
      - { rpc: addProjectUser, params: ["${project:Own}", "${user:admin}"] }
      - rpc: createComment
        as: admin
        params: { task_id: "${task:Own}", user_id: "${user:admin}", content: For administrators, visibility: app-admin }
      - rpc: createComment
        as: bob
        params: { task_id: "${task:Own}", user_id: "${user:bob}", content: Above his station, visibility: app-manager }
      - { rpc: getAllComments, as: admin, params: ["${task:Own}"] }
      - { rpc: getAllComments, params: ["${task:Own}"] }
      - { rpc: getAllComments, as: bob, params: ["${task:Own}"] }
      - { rpc: getComment, as: bob, params: ["${comment:Managers}"] }
    finally: [{ use: drop own project }]

  - name: the page says that a comment was added
    covers: [comments.manage]
    as: alice-web
    steps:
      - use: own task
      - post: /task/${task:Own}/comment/save
        form: { csrf_token: "${csrf:form}", task_id: "${task:Own}", user_id: "${user:alice}", comment: Which colour?, visibility: app-user }
        follow: true
    finally: [{ use: drop own project }]
