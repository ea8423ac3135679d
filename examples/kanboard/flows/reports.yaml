flows:
  - name: tasks by column
    covers: [analytics.distribution]
    as: alice-web
    steps:
      - goto: /analytics/tasks/${project:Web}
      - snapshot: { role: table }

  - name: tasks by user
    covers: [analytics.distribution]
    as: alice-web
    steps:
      - goto: /analytics/users/${project:Web}
      - snapshot: { role: table }

  - name: estimated and spent hours
    covers: [analytics.estimates]
    as: alice-web
    steps:
      - goto: /?controller=AnalyticController&action=timeComparison&project_id=${project:Web}
      - snapshot: { role: table }

  - name: hours by column
    covers: [analytics.estimates]
    as: alice-web
    steps:
      - goto: /?controller=AnalyticController&action=estimatedVsActualByColumn&project_id=${project:Web}
      - snapshot: { role: table }

  - name: download the tasks
    covers: [export.tasks]
    as: alice-web
    steps:
      - goto: /list/${project:Web}
      - click: { role: link, name: Configure this project }
      - click: { role: link, name: Exports }
      - { fill: { label: Start date }, with: 01/01/2020 }
      - { fill: { label: End date }, with: 12/31/2089 }
      - { click: { role: heading, containing: Tasks Export }, waive: "it only closes the date picker, which may cover the button" }
      - download: { role: button, name: Export }

  - name: go through the other exports
    covers: [export.subtasks, export.transitions, export.summary]
    as: alice-web
    steps:
      - goto: /list/${project:Web}
      - click: { role: link, name: Configure this project }
      - click: { role: link, name: Exports }
      - click: { role: link, name: Subtasks }
      - see: { role: heading, name: Web > Subtasks Export }
      - click: { role: link, name: Task transitions }
      - see: { role: heading, name: Web > Task transitions export }
      - click: { role: link, name: Daily project summary }
      - see: { role: heading, name: Web > Daily project summary export }

  - name: import tasks
    covers: [import.tasks]
    as: alice-web
    steps:
      - use: own project
      - goto: /list/${project:Own}
      - click: { role: link, name: Configure this project }
      - click: { role: link, name: Import tasks }
      - { upload: { label: CSV File }, file: files/tasks.csv }
      - click: { role: button, name: Import }
      - use: read the tasks
    finally: [{ use: drop own project }]

  - name: times in columns
    covers: [analytics.times]
    as: alice-web
    steps:
      - goto: /analytics/average-time-column/${project:Web}
      - see: { role: row, containing: Work in progress }
      - goto: /analytics/lead-cycle-time/${project:Web}
      - see: { role: listitem, containing: Average cycle time }
      - { absent: { role: listitem, containing: "Average cycle time: 0" }, reason: one task of Web was started years ago }
      - goto: /task/${task:Logo}/analytics
      - see: { role: listitem, containing: Lead time }
