probes:
  - name: a member is notified in the app of what others do
    covers: [notify.web]
    as: erin-web
    steps:
      - use: own project
      - use: add erin
      - post: /user/${user:erin}/notifications
        form: { csrf_token: "${csrf:form}", "notification_types[web]": 1, notifications_filter: 1 }
      - { rpc: createTask, as: erin, params: [Her own doing, "${project:Own}"] }
      - { rpc: createTask, as: alice, params: [Paint the fence, "${project:Own}"], bind: { "task:Own": $.result } }
      - { rpc: createComment, as: alice, params: ["${task:Own}", "${user:alice}", Today please] }
      - { rpc: closeTask, as: alice, params: ["${task:Own}"] }
      - sql: select event_name, date_creation from user_has_unread_notifications where user_id = ? order by id
        args: ["${user:erin}"]
      - { rpc: getAllTasks, as: erin, params: ["${project:Own}"] }
    finally: [{ use: drop own project }, { use: drop erin }]

  - name: only the chosen tasks notify
    covers: [notify.filter]
    as: erin-web
    steps:
      - use: own project
      - use: add erin
      - post: /user/${user:erin}/notifications
        form: { csrf_token: "${csrf:form}", "notification_types[web]": 1, notifications_filter: 2 }
      - { rpc: createTask, as: alice, params: [For nobody, "${project:Own}"] }
      - rpc: createTask
        as: alice
        params: { project_id: "${project:Own}", title: For Erin, owner_id: "${user:erin}" }
      - { rpc: createTask, as: erin, params: [By Erin, "${project:Own}"], bind: { "task:Own": $.result } }
      - post: /user/${user:erin}/notifications
        form: { csrf_token: "${csrf:form}", "notification_types[web]": 1, notifications_filter: 3 }
      - { rpc: closeTask, as: alice, params: ["${task:Own}"] }
      - sql: select event_name from user_has_unread_notifications where user_id = ? order by id
        args: ["${user:erin}"]
      - use: read the tasks
    finally: [{ use: drop own project }, { use: drop erin }]

  - name: only the chosen projects notify
    covers: [notify.filter]
    as: erin-web
    steps:
      - use: own project
      - use: add erin
      - use: other project
      - { rpc: addProjectUser, as: alice, params: ["${project:Other}", "${user:erin}"] }
      - post: /user/${user:erin}/notifications
        form: { csrf_token: "${csrf:form}", "notification_types[web]": 1, notifications_filter: 4, "notification_projects[${project:Other}]": 1 }
      - rpc: createTask
        as: alice
        params: { project_id: "${project:Own}", title: Silent, owner_id: "${user:erin}" }
      - rpc: createTask
        as: alice
        params: { project_id: "${project:Other}", title: Heard, owner_id: "${user:erin}" }
      - get: /user/${user:erin}/notifications/web
      - { rpc: getMyDashboard, as: erin }
    finally: [{ use: drop own project }, { use: drop other project }, { use: drop erin }]

  - name: a mention notifies, whatever the filter
    covers: [notify.mention]
    as: erin-web
    steps:
      - use: own task
      - use: add erin
      - post: /user/${user:erin}/notifications
        form: { csrf_token: "${csrf:form}", "notification_types[web]": 1, notifications_filter: 2 }
      - { rpc: createComment, as: alice, params: ["${task:Own}", "${user:alice}", "Ask @erin, not @dave."] }
      - rpc: createTask
        as: alice
        params: { project_id: "${project:Own}", title: Buy paint, description: "For @erin" }
      - sql: select user_id, event_name from user_has_unread_notifications where user_id in (?, ?) order by id
        args: ["${user:erin}", "${user:dave}"]
    finally: [{ use: drop own project }, { use: drop erin }]

  - name: a mail for a new task, a comment and a closed task
    covers: [notify.mail]
    as: erin-web
    steps:
      - use: own project
      - use: add erin
      - post: /user/${user:erin}/notifications
        form: { csrf_token: "${csrf:form}", "notification_types[email]": 1, notifications_filter: 1 }
      - rpc: createTask
        as: alice
        params: { project_id: "${project:Own}", title: Paint the fence, description: Two **coats**, owner_id: "${user:erin}", date_due: "2031-05-01 17:00" }
        bind: { "task:Own": $.result }
      - { rpc: createComment, as: alice, params: ["${task:Own}", "${user:alice}", Today please] }
      - { rpc: closeTask, as: alice, params: ["${task:Own}"] }
      - { received: mail, count: 3 }
    finally: [{ use: drop own project }, { use: drop erin }]

  - name: a reminder of overdue tasks
    covers: [notify.overdue]
    as: erin-web
    steps:
      - use: own project
      - use: add erin
      - rpc: createTask
        as: alice
        params: { project_id: "${project:Own}", title: Late, owner_id: "${user:erin}", date_due: "2020-03-16 17:00" }
      - post: /user/${user:erin}/notifications
        form: { csrf_token: "${csrf:form}", "notification_types[email]": 1, notifications_filter: 2 }
      - { command: kanboard, args: ["notification:overdue-tasks", --show, --project, "${project:Own}"] }
      - { received: mail, count: 1 }
    finally: [{ use: drop own project }, { use: drop erin }]

  - name: a webhook hears of a task's life
    covers: [notify.webhook]
    steps:
      - use: own board
      - post: /?controller=ConfigController&action=save&redirect=webhook
        as: admin-web
        form: { csrf_token: "${csrf:form}", webhook_url: "${sink:url}/hook" }
      - { rpc: createTask, params: [Paint the fence, "${project:Own}"], bind: { "task:Own": $.result } }
      - { received: http, count: 1 }
      - rpc: moveTaskPosition
        params: ["${project:Own}", "${task:Own}", "${column:Doing}", 1, "${swimlane:Default}"]
      - { received: http, count: 1 }
      - { rpc: createComment, params: ["${task:Own}", "${user:alice}", Started] }
      - { received: http, count: 1 }
    finally:
      - post: /?controller=ConfigController&action=save&redirect=webhook
        as: admin-web
        form: { csrf_token: "${csrf:form}", webhook_url: "" }
      - use: drop own project

  - name: an action mails a task that reaches a column
    covers: [actions.mail]
    steps:
      - use: own board and task
      - rpc: createAction
        params: ["${project:Own}", task.move.column, \Kanboard\Action\TaskEmail, { column_id: "${column:Done}", user_id: "${user:alice}", subject: "Done: {{title}}" }]
      - { rpc: moveTaskPosition, params: ["${project:Own}", "${task:Own}", "${column:Done}", 1, "${swimlane:Default}"] }
      - { received: mail, count: 1 }
    finally: [{ use: drop own project }]

  - name: an action mails idle tasks from the console
    covers: [actions.mail]
    steps:
      - use: own task
      - rpc: createAction
        params: ["${project:Own}", task.cronjob.daily, \Kanboard\Action\TaskEmailNoActivity, { user_id: "${user:alice}", subject: Still idle, duration: -1 }]
      - { command: kanboard, args: ["trigger:tasks"] }
      - { received: mail, count: 1 }
    finally: [{ use: drop own project }]

  - name: mail comes from the address that is set
    covers: [settings.mail]
    as: admin-web
    steps:
      - post: /?controller=ConfigController&action=save&redirect=email
        form: { csrf_token: "${csrf:form}", mail_sender_address: board@example.invalid }
        follow: true
      - use: own task
      - post: /task/${task:Own}/email/send
        as: alice-web
        form: { csrf_token: "${csrf:form}", emails: "x@example.invalid, y@example.invalid", subject: Our fence }
      - { received: mail, count: 2 }
      - { rpc: getAllComments, as: alice, params: ["${task:Own}"] }
    finally:
      - post: /?controller=ConfigController&action=save&redirect=email
        form: { csrf_token: "${csrf:form}", mail_sender_address: "" }
      - use: drop own project

  - name: a web link takes its title from the page
    covers: [links.external]
    steps:
      - use: own task
      - { reply: GET /paints, body: <title>All our paints</title> }
      - { rpc: createExternalTaskLink, params: ["${task:Own}", "${sink:url}/paints", related] }
      - { received: http, count: 1 }
      - { rpc: getAllExternalTaskLinks, params: ["${task:Own}"] }
    finally: [{ use: drop own project }]
