flows:
  - name: see a task
    covers: [tasks.view]
    as: alice-web
    steps:
      - goto: /task/${task:Logo}
      - snapshot: page

  - name: edit a task
    covers: [tasks.edit]
    as: alice-web
    steps:
      - use: own task
      - goto: /task/${task:Own}
      - click: { role: link, name: Edit the task }
      - { fill: { label: Title }, with: Paint the gate }
      - click: { role: button, name: Save }
      - { rpc: getTask, as: alice, params: ["${task:Own}"] }
    finally: [{ use: drop own project }]

  - name: an estimate must be a number
    covers: [tasks.validate]
    as: alice-web
    steps:
      - use: own task
      - goto: /task/${task:Own}
      - click: { role: link, name: Edit the task }
      - { fill: { label: Original estimate }, with: soon }
      - click: { role: button, name: Save }
      - see: { text: This value must be numeric }
    finally: [{ use: drop own project }]

  - name: preview a comment
    covers: [tasks.markdown]
    as: alice-web
    steps:
      - goto: /task/${task:Logo}
      - { fill: { label: New comment }, with: Make it **bolder** please }
      - { click: { role: link, name: Preview }, waive: { swallow: its POST only renders the text } }
      - see: { text: bolder }

  - name: take a task
    covers: [tasks.assign]
    as: alice-web
    steps:
      - use: own task
      - goto: /task/${task:Own}
      - click: { role: link, name: Assign to me }
      - { rpc: getTask, as: alice, params: ["${task:Own}"] }
    finally: [{ use: drop own project }]

  - name: start a task now
    covers: [tasks.dates]
    as: alice-web
    steps:
      - use: own task
      - goto: /task/${task:Own}
      - click: { role: link, name: Start now }
      - { rpc: getTask, as: alice, params: ["${task:Own}"] }
    finally: [{ use: drop own project }]

  - name: close a task
    covers: [tasks.close]
    as: alice-web
    steps:
      - use: own task
      - goto: /task/${task:Own}
      - click: { role: link, name: Close this task }
      - click: { role: button, name: Yes }
      - { rpc: getTask, as: alice, params: ["${task:Own}"] }
    finally: [{ use: drop own project }]

  - name: reopen a task
    covers: [tasks.close]
    as: alice-web
    steps:
      - use: own task
      - { rpc: closeTask, as: alice, params: ["${task:Own}"] }
      - goto: /task/${task:Own}
      - click: { role: link, name: Open this task }
      - click: { role: button, name: Yes }
      - { rpc: getTask, as: alice, params: ["${task:Own}"] }
    finally: [{ use: drop own project }]

  - name: remove a task
    covers: [tasks.remove]
    as: alice-web
    steps:
      - use: own task
      - goto: /task/${task:Own}
      - click: { role: link, name: Remove }
      - click: { role: button, name: Yes }
      - { rpc: getAllTasks, as: alice, params: ["${project:Own}"] }
    finally: [{ use: drop own project }]

  - name: duplicate a task
    covers: [tasks.duplicate]
    as: alice-web
    steps:
      - use: own task
      - { rpc: createSubtask, as: alice, params: ["${task:Own}", Sand] }
      - goto: /task/${task:Own}
      - click: { role: link, name: Duplicate }
      - click: { role: button, name: Yes }
      - { rpc: getAllTasks, as: alice, params: ["${project:Own}"], bind: { "task:Twin": "$.result[1].id" } }
      - { rpc: getAllSubtasks, as: alice, params: ["${task:Twin}"] }
    finally: [{ use: drop own project }]

  - name: move a task to another project
    covers: [tasks.move]
    as: alice-web
    steps:
      - use: own task
      - use: other project
      - goto: /task/${task:Own}
      - click: { role: link, name: Move to project }
      - click: { role: button, name: Save }
      - { rpc: getTask, as: alice, params: ["${task:Own}"] }
    finally: [{ use: drop own project }, { use: drop other project }]

  - name: copy a task to another project
    covers: [tasks.copy]
    as: alice-web
    steps:
      - use: own task
      - use: other project
      - goto: /task/${task:Own}
      - click: { role: link, name: Duplicate to project }
      - click: { role: button, name: Save }
      - { rpc: getAllTasks, as: alice, params: ["${project:Other}"] }
    finally: [{ use: drop own project }, { use: drop other project }]

  - name: move a task by its form
    covers: [tasks.position]
    as: alice-web
    steps:
      - use: own board and task
      - goto: /task/${task:Own}
      - click: { role: link, name: Move position }
      - { select: { label: Column }, option: Done }
      - click: { role: button, name: Save }
      - { rpc: getTask, as: alice, params: ["${task:Own}"] }
    finally: [{ use: drop own project }]

  - name: make a task repeat
    covers: [tasks.recur]
    as: alice-web
    steps:
      - use: own task
      - goto: /task/${task:Own}
      - click: { role: link, name: Edit recurrence }
      - { select: { label: Generate recurrent task }, option: Yes }
      - click: { role: button, name: Save }
      - { rpc: getTask, as: alice, params: ["${task:Own}"] }
    finally: [{ use: drop own project }]

  - name: see a task's moves
    covers: [tasks.transitions]
    as: alice-web
    steps:
      - use: own board and task
      - rpc: moveTaskPosition
        as: alice
        params: ["${project:Own}", "${task:Own}", "${column:Doing}", 1, "${swimlane:Default}"]
      - goto: /task/${task:Own}/transitions
      - see: { role: row, containing: Work in progress }
    finally: [{ use: drop own project }]

  - name: mail a task
    covers: [tasks.mail]
    as: alice-web
    steps:
      - use: own task
      - goto: /task/${task:Own}
      - click: { role: link, name: Send by email }
      - { fill: { label: Email }, with: client@example.invalid }
      - { fill: { label: Subject }, with: Your fence }
      - click: { role: button, name: Send by email }
      - { received: mail, count: 1 }
    finally: [{ use: drop own project }]

  - name: link two tasks
    covers: [links.tasks]
    as: alice-web
    steps:
      - use: own task
      - { rpc: createTask, as: alice, params: [Buy brushes, "${project:Own}"], bind: { "task:Brushes": $.result } }
      - goto: /task/${task:Own}
      - click: { role: link, name: Add internal link }
      - { fill: { label: Task }, with: brushes }
      - click: { role: listitem, containing: Buy brushes }
      - click: { role: button, name: Save }
      - { rpc: getAllTaskLinks, as: alice, params: ["${task:Brushes}"] }
    finally: [{ use: drop own project }]

  - name: change a link's label
    covers: [links.tasks]
    as: alice-web
    steps:
      - use: own task
      - { rpc: createTask, as: alice, params: [Buy brushes, "${project:Own}"], bind: { "task:Brushes": $.result } }
      - { rpc: createTaskLink, as: alice, params: ["${task:Own}", "${task:Brushes}", "${label:blocks}"] }
      - goto: /task/${task:Own}
      - click: { role: link, nth: 1, reason: the row's menu has no name, within: { role: row, containing: Buy brushes } }
      - click: { role: link, name: Edit }
      - { select: { label: Label }, option: fixes }
      - click: { role: button, name: Save }
      - { rpc: getAllTaskLinks, as: alice, params: ["${task:Brushes}"] }
    finally: [{ use: drop own project }]

  - name: link to a file
    covers: [links.external]
    as: alice-web
    steps:
      - use: own task
      - goto: /task/${task:Own}
      - click: { role: link, name: Add external link }
      - { fill: { label: External link }, with: file:///plans/fence.pdf }
      - click: { role: button, name: Save }
      - click: { role: button, name: Save }
      - { rpc: getAllExternalTaskLinks, as: alice, params: ["${task:Own}"] }
    finally: [{ use: drop own project }]

  - name: retitle an external link
    covers: [links.external]
    as: alice-web
    steps:
      - use: own task
      - rpc: createExternalTaskLink
        as: alice
        params: ["${task:Own}", "file:///plans/fence.pdf", related, file, Old plan]
      - goto: /task/${task:Own}
      - click: { role: link, nth: 1, reason: the row's menu has no name, within: { role: row, containing: Old plan } }
      - click: { role: link, name: Edit }
      - { fill: { label: Title }, with: New plan }
      - click: { role: button, name: Save }
      - { rpc: getAllExternalTaskLinks, as: alice, params: ["${task:Own}"] }
    finally: [{ use: drop own project }]

  - name: attach a file
    covers: [files.task]
    as: alice-web
    steps:
      - use: own task
      - goto: /task/${task:Own}
      - click: { role: link, name: Attach a document }
      - { upload: { role: link, name: choose files }, content: Two coats., filename: notes.txt }
      - click: { role: button, name: Upload files }
      - { rpc: getAllTaskFiles, as: alice, params: ["${task:Own}"] }
    finally: [{ use: drop own project }]

  - name: view an attachment
    covers: [files.view]
    as: alice-web
    steps:
      - goto: /task/${task:Logo}
      - click: { role: link, name: notes.txt }
      - click: { role: link, name: View file, nth: 1, reason: the second one opens a new tab }
      - see: { text: Keep it simple. }
