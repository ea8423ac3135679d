flows:
  - name: see the board
    covers: [board.view]
    as: alice-web
    steps:
      - goto: /board/${project:Web}
      - snapshot: page

  - name: filter the board
    covers: [board.filter]
    as: alice-web
    steps:
      - goto: /board/${project:Web}
      - see: { role: link, name: Mend the footer }
      - { fill: { label: Filter }, with: assignee:bob }
      - press: Enter
      - gone: { role: link, name: Mend the footer }
      - see: { role: link, name: Draw the logo }

  - name: add a task to a column
    covers: [tasks.create]
    as: alice-web
    steps:
      - use: own board
      - goto: /board/${project:Own}
      - click: { role: link, name: Add a new task, within: { role: columnheader, containing: Ready } }
      - { fill: { label: Title }, with: Paint the fence }
      - click: { role: button, name: Save }
      - { rpc: getAllTasks, as: alice, params: ["${project:Own}"] }
    finally: [{ use: drop own project }]

  - name: add several tasks
    covers: [tasks.bulk-create]
    as: alice-web
    steps:
      - use: own board
      - goto: /board/${project:Own}
      - click: { role: link, name: Ready }
      - click: { role: link, name: Create tasks in bulk }
      - { fill: { label: Tasks }, with: "Sand\nPrime" }
      - click: { role: button, name: Save }
      - { rpc: getAllTasks, as: alice, params: ["${project:Own}"] }
    finally: [{ use: drop own project }]

  - name: drag a task
    covers: [board.drag, tasks.transitions]
    as: alice-web
    steps:
      - use: own board and task
      - rpc: createTask
        as: alice
        params: { project_id: "${project:Own}", title: Buy paint, column_id: "${column:Ready}" }
      - goto: /board/${project:Own}
      - { drag: { role: link, name: Paint the fence }, to: { role: link, name: Buy paint } }
      - sql: select title, column_id from tasks where project_id = ? order by id
        args: ["${project:Own}"]
      - sql: select user_id, src_column_id, dst_column_id, date from transitions where task_id = ?
        args: ["${task:Own}"]
    finally: [{ use: drop own project }]

  - name: collapse the cards
    covers: [board.collapse]
    as: alice-web
    steps:
      - use: own task
      - goto: /board/${project:Own}
      - see: { text: P0 }
      - click: { role: link, name: Configure this project }
      - click: { role: link, name: Collapse tasks }
      - gone: { text: P0 }
    finally:
      - get: /?controller=BoardAjaxController&action=expand&project_id=${project:Own}
      - use: drop own project

  - name: hide a column
    covers: [board.hide-column]
    as: alice-web
    steps:
      - goto: /board/${project:Web}
      - see: { role: link, name: Draw the logo }
      - click: { role: link, name: Backlog, nth: 1, reason: each swimlane repeats the columns }
      - click: { role: link, name: Hide this column }
      - gone: { role: link, name: Draw the logo }

  - name: close all tasks of a column
    covers: [board.close-column]
    as: alice-web
    steps:
      - use: own task
      - goto: /board/${project:Own}
      - click: { role: link, name: Backlog }
      - click: { role: link, name: Close all tasks in this column and this swimlane }
      - click: { role: button, name: Yes }
      - { rpc: getTask, as: alice, params: ["${task:Own}"] }
    finally: [{ use: drop own project }]

  - name: a shortcut lists the shortcuts
    covers: [board.shortcuts]
    as: alice-web
    steps:
      - goto: /list/${project:Web}
      - press: "?"
      - see: { role: heading, name: Keyboard shortcuts }

  - name: see the list
    covers: [tasks.list]
    as: alice-web
    steps:
      - goto: /list/${project:Web}
      - snapshot: page

  - name: sort the list
    covers: [tasks.list]
    as: alice-web
    steps:
      - goto: /list/${project:Web}
      - click: { role: link, name: Sort }
      - click: { role: link, name: Title }
      - snapshot: page

  - name: move the selected tasks
    covers: [tasks.bulk-edit]
    as: alice-web
    steps:
      - use: own board and task
      - goto: /list/${project:Own}
      - click: { role: link, name: Select All }
      - click: { role: link, name: Apply action }
      - click: { role: link, name: Move selected tasks to another column or swimlane }
      - { select: { label: Column }, option: Done }
      - click: { role: button, name: Save }
      - { rpc: getTask, as: alice, params: ["${task:Own}"] }
    finally: [{ use: drop own project }]

  - name: open the form for changing several tasks
    covers: [tasks.bulk-edit]
    as: alice-web
    steps:
      - goto: /list/${project:Web}
      - click: { role: link, name: Select All }
      - click: { role: link, name: Apply action }
      - { click: { role: link, name: Edit tasks in bulk }, waive: { swallow: its POST only fetches the form } }
      - see: { role: heading, name: Edit tasks in bulk }

  - name: see my dashboard
    covers: [dashboard.own]
    as: bob-web
    steps:
      - goto: /
      - snapshot: page

  - name: see my activity
    covers: [activity.stream]
    as: bob-web
    steps:
      - goto: /dashboard/${user:bob}/subtasks
      - click: { role: link, name: My activity stream }
      - see: { text: "Round or square?" }

  - name: search all projects
    covers: [search.global]
    as: bob-web
    steps:
      - goto: /search
      - { fill: { placeholder: Search }, with: tag:brand }
      - press: Enter
      - see: { role: link, name: Draw the logo }
