# Pages of the seed's data that no flow needs to act on.
probes:
  - name: the dashboard's lists
    covers: [dashboard.own]
    as: bob-web
    steps:
      - get: /dashboard
      - get: /dashboard/${user:bob}
      - get: /?controller=DashboardController&action=show&user_id=${user:bob}&order=tasks.id&direction=ASC&pagination=tasks-${project:Web}
      - get: /?controller=DashboardController&action=projects&user_id=${user:bob}&order=projects.name&direction=DESC&pagination=projects
      - get: /?controller=DashboardController&action=tasks&user_id=${user:bob}&order=tasks.title&direction=DESC&pagination=tasks
      - get: /dashboard/${user:bob}/projects

  - name: who works where
    covers: [projects.people]
    as: alice-web
    steps:
      - get: /projects/managers
      - get: /projects/managers/-1
      - get: /projects/tasks/-1/closed
      - get: /?controller=ProjectUserOverviewController&action=managers&user_id=${user:bob}
      - get: /?controller=ProjectUserOverviewController&action=members&user_id=${user:bob}
      - get: /?controller=ProjectUserOverviewController&action=opens&user_id=${user:bob}
      - get: /?controller=ProjectUserOverviewController&action=closed&user_id=${user:bob}

  - name: lists of projects, users and groups in another order
    covers: [projects.list, users.list]
    as: admin-web
    steps:
      - { get: /?controller=ProjectListController&action=show&order=name&direction=DESC, as: alice-web }
      - get: /?controller=UserListController&action=show&order=users.username&direction=DESC
      - get: /?controller=GroupListController&action=index&order=name&direction=DESC
      - get: /?controller=GroupListController&action=users&group_id=${group:Readers}&order=username&direction=DESC

  - name: a project's views keep the filter
    covers: [board.filter]
    as: alice-web
    steps:
      - get: /board/${project:Web}/search/status%3Aopen
      - get: /list/${project:Web}/search/status%3Aopen
      - get: /project/${project:Web}/overview/status%3Aopen

  - name: a project's other pages
    covers: [projects.overview]
    as: alice-web
    steps:
      - get: /project/${project:Web}/activity
      - get: /project/${project:Web}/notifications
      - get: /project/${project:Web}/integrations
      - get: /project/${project:Web}/task/create

  - name: a task's other pages
    covers: [tasks.view]
    as: alice-web
    steps:
      - get: /task/${task:Logo}/activity
      - get: /task/${task:Logo}/time-tracking
      - get: /task/${task:Logo}/file/screenshot
      - get: /task/${task:Logo}/screenshot
      - get: /?controller=CommentListController&action=show&task_id=${task:Logo}

  - name: the flow charts' pages
    covers: [analytics.flow]
    as: alice-web
    steps:
      - get: /analytics/cfd/${project:Web}
      - get: /analytics/burndown/${project:Web}

  - name: a user's other pages
    covers: [users.profile]
    as: dave-web
    steps:
      - get: /user/profile/${user:bob}
      - get: /user/${user:dave}/accounts
      - get: /user/${user:dave}/integrations
      - get: /user/${user:dave}/2fa
      - get: /user/show/${user:dave}/timesheet

  - name: the administrator's other pages
    as: admin-web
    steps:
      - get: /settings/email
      - get: /settings/integrations
      - get: /?controller=ConfigController&action=uploadDb

  - name: the dashboard leaves out the projects of others
    covers: [dashboard.own]
    as: bob-web
    steps:
      - use: own project
      - { rpc: getMyProjectsList, as: alice }
      - get: /dashboard/${user:bob}/projects
    finally: [{ use: drop own project }]
