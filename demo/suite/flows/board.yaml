# Flows run in a real browser. They find things by role and name, so they outlive the markup.
flows:
  - name: filter the board
    covers: [board.filter]
    as: alice
    steps:
      - goto: /board/${project:Web}
      - see: { role: link, name: Audit pages }
      - { fill: { role: textbox, name: Filter }, with: footer }
      - gone: { role: link, name: Audit pages }
      # `snapshot` freezes what a region says, so there is no expected text to write.
      - snapshot: { role: list }

  - name: open a task
    covers: [board.view]
    as: alice
    steps:
      - goto: /
      - click: { role: link, name: Web }
      - click: { role: link, name: Fix the footer }
      - see: { role: heading, name: Fix the footer }
      - snapshot: page

  # Requests and database reads mix with browser steps. Here they check the form's side effect.
  - name: add a task with the form
    covers: [tasks.add, audit.trail]
    as: alice
    steps:
      - goto: /board/${project:Web}
      - click: { role: link, name: New task }
      - { fill: { role: textbox, name: Title }, with: Book the venue }
      - click: { role: button, name: Save }
      - see: { role: heading, name: Book the venue }
      - get: /api/projects/${project:Web}/tasks
        bind: { "task:Venue": "$[?@.title == 'Book the venue'].id" }
      - sql: select event, actor_id, summary, created from activity where task_id = ? order by id
        args: ["${task:Venue}"]
    finally:
      - delete: /api/tasks/${task:Venue}

  - name: delete a task after confirming
    covers: [tasks.delete]
    as: alice
    steps:
      - post: /api/tasks
        json: { project_id: "${project:Web}", title: Old idea }
        bind: { "task:Idea": $.id }
      - goto: /board/${project:Web}
      - see: { role: link, name: Old idea }
      - click: { role: link, name: Old idea }
      - { click: { role: button, name: Delete }, dialog: accept }
      - see: { role: heading, name: Web }
      - gone: { role: link, name: Old idea }
      - get: /api/tasks/${task:Idea}
