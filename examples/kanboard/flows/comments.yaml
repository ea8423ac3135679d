flows:
  - name: add a comment
    covers: [comments.manage]
    as: alice-web
    steps:
      - use: own task
      - goto: /task/${task:Own}
      - click: { role: link, name: Add a comment }
      - { fill: { label: New comment }, with: "Which colour?" }
      - click: { role: button, name: Save }
      - { rpc: getAllComments, as: alice, params: ["${task:Own}"] }
    finally: [{ use: drop own project }]

  - name: change a comment
    covers: [comments.manage]
    as: alice-web
    steps:
      - use: own task
      - { rpc: createComment, as: alice, params: ["${task:Own}", "${user:alice}", Which colour?] }
      - goto: /task/${task:Own}
      - click: { role: link, nth: 4, reason: the comment's menu has no name, within: { role: group, containing: Which colour } }
      - click: { role: link, name: Edit }
      - { fill: { label: Comment }, with: "Which shade?" }
      - click: { role: button, name: Save }
      - { rpc: getAllComments, as: alice, params: ["${task:Own}"] }
    finally: [{ use: drop own project }]

  - name: members are suggested while a comment is changed
    covers: [search.suggest]
    as: alice-web
    steps:
      - use: own task
      - { rpc: addProjectUser, as: alice, params: ["${project:Own}", "${user:bob}"] }
      - { rpc: createComment, as: alice, params: ["${task:Own}", "${user:alice}", Which colour?] }
      - goto: /task/${task:Own}
      - click: { role: link, nth: 4, reason: the comment's menu has no name, within: { role: group, containing: Which colour } }
      - click: { role: link, name: Edit }
      - { fill: { label: Comment }, with: "Ask @b" }
      - click: { role: img, name: Bob Baker }
      - click: { role: button, name: Save }
      - { rpc: getAllComments, as: alice, params: ["${task:Own}"] }
    finally: [{ use: drop own project }]

  - name: put the newest comment first
    covers: [comments.sort]
    as: erin-web
    steps:
      - use: own task
      - use: add erin
      - { rpc: createComment, as: alice, params: ["${task:Own}", "${user:alice}", First] }
      - { rpc: createComment, as: alice, params: ["${task:Own}", "${user:alice}", Second] }
      - goto: /task/${task:Own}
      - click: { role: link, name: Change sorting }
      - snapshot: { role: group, containing: Change sorting }
    finally: [{ use: drop own project }, { use: drop erin }]

  - name: mail a comment
    covers: [comments.mail]
    as: alice-web
    steps:
      - use: own task
      - { rpc: createComment, as: alice, params: ["${task:Own}", "${user:alice}", Earlier words] }
      - goto: /task/${task:Own}
      - click: { role: link, name: Send by email, within: { role: group, containing: Change sorting } }
      - { fill: { label: Email }, with: client@example.invalid }
      - { fill: { label: Subject }, with: The fence }
      - { fill: { label: New comment }, with: It is white now. }
      - click: { role: button, name: Send by email }
      - { received: mail, count: 1 }
      - { rpc: getAllComments, as: alice, params: ["${task:Own}"] }
    finally: [{ use: drop own project }]
