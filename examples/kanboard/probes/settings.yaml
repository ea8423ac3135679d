probes:
  - name: the time zone and the date format
    covers: [settings.application]
    as: admin-web
    steps:
      - post: /?controller=ConfigController&action=save&redirect=application
        form: { csrf_token: "${csrf:form}", application_timezone: Asia/Tokyo, application_date_format: d.m.Y, password_reset: 1 }
      - { rpc: getTimezone, as: admin }
      - { get: "/dashboard/${user:alice}/tasks", as: alice-web }
    finally:
      - post: /?controller=ConfigController&action=save&redirect=application
        form: { csrf_token: "${csrf:form}", application_timezone: UTC, application_date_format: m/d/Y, password_reset: 1 }

  - name: new projects and tasks take the defaults
    covers: [settings.projects]
    as: admin-web
    steps:
      - post: /?controller=ConfigController&action=save&redirect=project
        form: { csrf_token: "${csrf:form}", board_columns: "Ideas, Work", project_categories: "Bug, Chore", default_color: teal, disable_private_project: 1, subtask_time_tracking: 1, cfd_include_closed_tasks: 1 }
      - use: own task
      - { rpc: getColumns, as: alice, params: ["${project:Own}"] }
      - { rpc: getAllCategories, as: alice, params: ["${project:Own}"] }
      - { rpc: getTask, as: alice, params: ["${task:Own}"] }
      - { rpc: createMyPrivateProject, as: bob, params: [Diary] }
    finally:
      - use: restore the project settings
      - use: drop own project

  - name: a user has one subtask in progress
    covers: [subtasks.one-at-a-time]
    as: admin-web
    steps:
      - post: /?controller=ConfigController&action=save&redirect=project
        form: { csrf_token: "${csrf:form}", subtask_restriction: 1, subtask_time_tracking: 1, cfd_include_closed_tasks: 1 }
      - use: own task
      - rpc: createSubtask
        as: alice
        params: { task_id: "${task:Own}", title: Sand, user_id: "${user:alice}", status: 1 }
        bind: { "subtask:Sand": $.result }
      - rpc: createSubtask
        as: alice
        params: { task_id: "${task:Own}", title: Prime, user_id: "${user:alice}" }
        bind: { "subtask:Prime": $.result }
      - { get: "/task/${task:Own}", as: alice-web }
      - post: /?controller=SubtaskRestrictionController&action=save&task_id=${task:Own}&subtask_id=${subtask:Prime}
        as: alice-web
        form: { csrf_token: "${csrf:form}", status: 2, id: "${subtask:Sand}" }
      - { rpc: getAllSubtasks, as: alice, params: ["${task:Own}"] }
    finally:
      - use: restore the project settings
      - use: drop own project

  - name: installed and available plugins
    covers: [plugins.list]
    as: admin-web
    steps:
      - get: /extensions
      - get: /extensions/directory

  - name: a renewed token ends the old one
    covers: [settings.tokens]
    as: admin-web
    steps:
      - get: /?controller=ConfigController&action=token&type=webhook&csrf_token=${csrf:form}
      - { get: "/cronjob?token=${token:webhook}", as: anonymous }
    finally:
      - post: /?controller=ConfigController&action=save&redirect=webhook
        form: { csrf_token: "${csrf:form}", webhook_token: "${token:webhook}" }

  - name: the database comes as a download
    covers: [settings.backup]
    as: admin-web
    steps:
      - head: /?controller=ConfigController&action=downloadDb&csrf_token=${csrf:form}

  - name: compact the database
    covers: [settings.database]
    as: admin-web
    steps:
      - get: /?controller=ConfigController&action=optimizeDb&csrf_token=${csrf:form}
