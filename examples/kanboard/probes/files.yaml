probes:
  - name: attach, download and remove a task's files
    covers: [files.task]
    steps:
      - use: own task
      - rpc: createTaskFile
        params: ["${project:Own}", "${task:Own}", notes.txt, VHdvIGNvYXRzLg==]
        bind: { "file:Own": $.result }
      - { rpc: createTaskFile, params: ["${project:Own}", "${task:Own}", colours.txt, V2hpdGUu] }
      - { rpc: createTaskFile, params: ["${project:Own}", "${task:Own}", empty.txt, ""] }
      - { rpc: getTaskFile, params: ["${file:Own}"] }
      - { rpc: downloadTaskFile, params: ["${file:Own}"] }
      - { rpc: getAllTaskFiles, params: ["${task:Own}"] }
      - { rpc: removeTaskFile, params: ["${file:Own}"] }
      - { rpc: getAllTaskFiles, params: ["${task:Own}"] }
      - { rpc: removeAllTaskFiles, params: ["${task:Own}"] }
      - { rpc: getAllTaskFiles, params: ["${task:Own}"] }
      - sql: select event_name from project_activities where task_id = ? order by id
        args: ["${task:Own}"]
    finally: [{ use: drop own project }]

  - name: attach, download and remove a project's files
    covers: [files.project]
    steps:
      - use: own project
      - rpc: createProjectFile
        params: ["${project:Own}", notes.txt, VHdvIGNvYXRzLg==]
        bind: { "document:Own": $.result }
      - { rpc: createProjectFile, params: ["${project:Own}", colours.txt, V2hpdGUu] }
      - { rpc: getProjectFile, params: ["${project:Own}", "${document:Own}"] }
      - { rpc: downloadProjectFile, params: ["${project:Own}", "${document:Own}"] }
      - { rpc: getAllProjectFiles, params: ["${project:Own}"] }
      - { rpc: removeProjectFile, params: ["${project:Own}", "${document:Own}"] }
      - { rpc: getAllProjectFiles, params: ["${project:Own}"] }
      - { rpc: removeAllProjectFiles, params: ["${project:Own}"] }
      - { rpc: getAllProjectFiles, params: ["${project:Own}"] }
    finally: [{ use: drop own project }]

  - name: an image is shown and has a thumbnail
    covers: [files.view]
    as: alice-web
    steps:
      - use: own task
      - rpc: createTaskFile
        as: alice
        params: ["${project:Own}", "${task:Own}", square.png, iVBORw0KGgoAAAANSUhEUgAAAAgAAAAICAIAAABLbSncAAAAEUlEQVR4nGNQaDiAFTEMLQkAOsZYAYJCUNYAAAAASUVORK5CYII=]
        bind: { "file:Square": $.result }
      - { rpc: getTaskFile, as: alice, params: ["${file:Square}"] }
      - get: /?controller=FileViewerController&action=image&task_id=${task:Own}&file_id=${file:Square}
      - head: /?controller=FileViewerController&action=thumbnail&task_id=${task:Own}&file_id=${file:Square}
    finally: [{ use: drop own project }]

  - name: text files are shown and downloaded
    covers: [files.view]
    as: alice-web
    steps:
      - get: /?controller=FileViewerController&action=show&task_id=${task:Logo}&file_id=${file:Notes}
      - get: /?controller=FileViewerController&action=download&task_id=${task:Logo}&file_id=${file:Notes}
      - get: /?controller=FileViewerController&action=download&project_id=${project:Web}&file_id=${document:Plan}
      - get: /task/${task:Logo}/file/${file:Notes}/view
      - get: /task/${task:Footer}/file/${file:Notes}/view

  - name: attach a screenshot
    covers: [files.screenshot]
    as: alice-web
    steps:
      - use: own task
      - post: /task/${task:Own}/file/screenshot
        form: { csrf_token: "${csrf:form}", screenshot: iVBORw0KGgoAAAANSUhEUgAAAAgAAAAICAIAAABLbSncAAAAEUlEQVR4nGNQaDiAFTEMLQkAOsZYAYJCUNYAAAAASUVORK5CYII= }
      - sql: select is_image, size, user_id, date from task_has_files where task_id = ?
        args: ["${task:Own}"]
    finally: [{ use: drop own project }]
