flows:
  - name: add a column
    covers: [columns.manage]
    as: alice-web
    steps:
      - use: own project
      - goto: /project/${project:Own}/columns
      - click: { role: link, name: Add a new column }
      - { fill: { label: Title }, with: Review }
      - click: { role: button, name: Save }
      - { rpc: getColumns, as: alice, params: ["${project:Own}"] }
    finally: [{ use: drop own project }]

  - name: limit a column
    covers: [columns.limit]
    as: alice-web
    steps:
      - use: own project
      - goto: /project/${project:Own}/columns
      - click: { role: link, within: { role: row, containing: Ready } }
      - click: { role: link, name: Edit }
      - { fill: { label: Task limit }, with: "3" }
      - click: { role: button, name: Save }
      - { rpc: getColumns, as: alice, params: ["${project:Own}"] }
    finally: [{ use: drop own project }]

  - name: remove a column
    covers: [columns.manage]
    as: alice-web
    steps:
      - use: own project
      - goto: /project/${project:Own}/columns
      - click: { role: link, within: { role: row, containing: Ready } }
      - click: { role: link, name: Remove, nth: last, reason: the sidebar's link removes the project }
      - click: { role: button, name: Yes }
      - { rpc: getColumns, as: alice, params: ["${project:Own}"] }
    finally: [{ use: drop own project }]

  - name: drag a column up
    covers: [columns.order]
    as: alice-web
    steps:
      - use: own project
      - goto: /project/${project:Own}/columns
      - { drag: { role: button, within: { role: row, containing: Done } }, to: { role: button, within: { role: row, containing: Backlog } } }
      - { rpc: getColumns, as: alice, params: ["${project:Own}"] }
    finally: [{ use: drop own project }]

  - name: add a swimlane
    covers: [swimlanes.manage]
    as: alice-web
    steps:
      - use: own project
      - goto: /project/${project:Own}/swimlanes
      - click: { role: link, name: Add a new swimlane }
      - { fill: { label: Name }, with: Fast }
      - click: { role: button, name: Save }
      - { rpc: getAllSwimlanes, as: alice, params: ["${project:Own}"] }
    finally: [{ use: drop own project }]

  - name: rename a swimlane
    covers: [swimlanes.manage]
    as: alice-web
    steps:
      - use: own project
      - goto: /project/${project:Own}/swimlanes
      - click: { role: link, within: { role: row, containing: Default swimlane } }
      - click: { role: link, name: Edit }
      - { fill: { label: Name }, with: Ordinary }
      - click: { role: button, name: Save }
      - { rpc: getAllSwimlanes, as: alice, params: ["${project:Own}"] }
    finally: [{ use: drop own project }]

  - name: disable a swimlane
    covers: [swimlanes.disable]
    as: alice-web
    steps:
      - use: own project
      - goto: /project/${project:Own}/swimlanes
      - click: { role: link, within: { role: row, containing: Default swimlane } }
      - click: { role: link, name: Disable }
      - { rpc: getAllSwimlanes, as: alice, params: ["${project:Own}"] }
    finally: [{ use: drop own project }]

  - name: add a category
    covers: [categories.manage]
    as: alice-web
    steps:
      - use: own project
      - goto: /project/${project:Own}/categories
      - click: { role: link, name: Add a new category }
      - { fill: { label: Category Name }, with: Bug }
      - click: { role: button, name: Save }
      - { rpc: getAllCategories, as: alice, params: ["${project:Own}"] }
    finally: [{ use: drop own project }]

  - name: colour a category
    covers: [categories.manage]
    as: alice-web
    steps:
      - use: own project
      - { rpc: createCategory, as: alice, params: ["${project:Own}", Bug] }
      - goto: /project/${project:Own}/categories
      - click: { role: link, within: { role: row, containing: Bug } }
      - click: { role: link, name: Edit }
      - { select: { label: Color }, option: Red }
      - click: { role: button, name: Save }
      - { rpc: getAllCategories, as: alice, params: ["${project:Own}"] }
    finally: [{ use: drop own project }]

  - name: add a tag
    covers: [tags.project]
    as: alice-web
    steps:
      - use: own project
      - goto: /project/${project:Own}/tags
      - click: { role: link, name: Add new tag }
      - { fill: { label: Name }, with: later }
      - click: { role: button, name: Save }
      - { rpc: getTagsByProject, as: alice, params: ["${project:Own}"] }
    finally: [{ use: drop own project }]

  - name: rename a tag
    covers: [tags.project]
    as: alice-web
    steps:
      - use: own project
      - { rpc: createTag, as: alice, params: ["${project:Own}", later] }
      - goto: /project/${project:Own}/tags
      - click: { role: link, within: { role: row, containing: later } }
      - click: { role: link, name: Edit }
      - { fill: { label: Name }, with: someday }
      - click: { role: button, name: Save }
      - { rpc: getTagsByProject, as: alice, params: ["${project:Own}"] }
    finally: [{ use: drop own project }]

  - name: make a tag global
    covers: [tags.global]
    as: admin-web
    steps:
      - use: own project
      - { rpc: createTag, as: alice, params: ["${project:Own}", later], bind: { "tag:later": $.result } }
      - goto: /project/${project:Own}/tags
      - click: { role: link, within: { role: row, containing: later } }
      - click: { role: link, name: Change to global tag }
      - click: { role: button, name: Yes }
      - sql: select name, project_id from tags where id = ?
        args: ["${tag:later}"]
    finally:
      - { rpc: removeTag, as: app, params: ["${tag:later}"] }
      - use: drop own project

  - name: do without global tags
    covers: [tags.global]
    as: alice-web
    steps:
      - use: own project
      - goto: /project/${project:Own}/tags
      - uncheck: { label: Enable global tags for this project }
      - click: { role: button, name: Save }
      - see: { text: Project updated successfully. }
      - sql: select enable_global_tags from projects where id = ?
        args: ["${project:Own}"]
    finally: [{ use: drop own project }]
