# No response shows these features. `received` takes the mail that its test caused, and freezes it.
probes:
  - name: remind the owner of a task
    covers: [mail.reminder]
    as: alice
    steps:
      - post: /api/tasks/${task:Footer}/remind
      - received: mail

  - name: invite a user
    covers: [mail.invitation]
    steps:
      - post: /api/projects/${project:Web}/invitations
        json: { user_id: "${user:bob}" }
      - received: mail

  - name: ask for a summary
    covers: [mail.summary]
    as: alice
    steps:
      - post: /api/projects/${project:Web}/summary
      - received: mail
