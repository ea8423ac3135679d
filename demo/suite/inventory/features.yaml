# What the app does for its users (model-labelled). Tests name these ids in `covers`.
# A feature with no test and no reason is a gap, and fails a full replay.
features:
  - { id: tasks.add, domain: Tasks, title: Add a task }
  - { id: tasks.validate, domain: Tasks, title: Refuse a bad task }
  - { id: tasks.edit, domain: Tasks, title: Rename or hand over a task }
  - { id: tasks.close, domain: Tasks, title: Close a task }
  - { id: tasks.snooze, domain: Tasks, title: Snooze a task }
  - { id: tasks.delete, domain: Tasks, title: Delete a task }
  - { id: board.view, domain: Board, title: Read the board and its tasks }
  - { id: board.filter, domain: Board, title: Filter the board }
  - { id: board.paging, domain: Board, title: Page through the tasks }
  - { id: board.export, domain: Board, title: Export the board }
  - { id: access.sign-in, domain: Access, title: Sign in, partial: no test gives a wrong password }
  - { id: access.strangers, domain: Access, title: Keep strangers out }
  - { id: access.owner, domain: Access, title: Let only the owner edit }
  - { id: access.share, domain: Access, title: Share a task by link }
  - { id: audit.trail, domain: Audit, title: Keep a trail of changes }
  - { id: mail.reminder, domain: Mail, title: Remind a task's owner }
  - { id: mail.invitation, domain: Mail, title: Invite a user to a project }
  - { id: mail.summary, domain: Mail, title: Mail a project's summary }
