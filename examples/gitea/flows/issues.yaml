flows:
  - name: open an issue
    covers: [issues.lifecycle]
    as: dana
    steps:
      - use: make dana's empty repo
        bind: { "user:dana": "user:dana", "repo:app": "repo:app" }
      - goto: /dana/app/issues/new
      - { fill: { placeholder: Title }, with: The roof leaks }
      - { fill: { role: textbox, name: Leave a comment }, with: Only when it rains. }
      - click: { role: button, name: Create Issue }
      - url: /dana/app/issues/1
      - snapshot: { role: heading, containing: The roof leaks }
      - sql: select poster_id, name, content, is_closed from issue where repo_id = ?
        args: ["${repo:app}"]
    finally:
      - use: purge dana

  - name: close an issue with a comment
    covers: [issues.lifecycle, issues.comments]
    as: dana
    steps:
      - use: make dana's issue
        bind: { "user:dana": "user:dana", "repo:app": "repo:app", "issue:own": "issue:own" }
      - goto: /dana/app/issues/1
      - see: { role: button, name: Close Issue }
      - { fill: { role: textbox, name: Leave a comment }, with: Oiled the hinges. }
      - click: { role: button, name: Close with Comment }
      - see: { role: button, name: Reopen }
      - see: { text: Oiled the hinges. }
      - sql: select id, type, poster_id, content from comment where issue_id = ? order by id
        args: ["${issue:own}"]
    finally:
      - use: purge dana

  - name: label an issue
    covers: [issues.labels]
    as: dana
    steps:
      - use: make dana's issue
        bind: { "user:dana": "user:dana", "repo:app": "repo:app", "issue:own": "issue:own" }
      - post: /api/v1/repos/dana/app/labels
        json: { name: urgent, color: "#ee0701" }
        bind: { "label:urgent": $.id }
      - goto: /dana/app/issues/1
      - click: { role: combobox, containing: Labels }
      - click: { role: link, name: urgent, within: { role: listbox } }
      # The choice is saved when the list closes.
      - click: { role: heading, containing: The door squeaks }
      # Once in the sidebar, and once in the timeline.
      - { see: { role: link, name: urgent }, count: 2 }
      - sql: select issue_id, label_id from issue_label where issue_id = ?
        args: ["${issue:own}"]
    finally:
      - use: purge dana

  - name: filter issues by label
    covers: [issues.filter]
    as: anonymous
    steps:
      - goto: /acme/handbook/issues
      - see: { role: link, name: The index is out of date }
      - click: { role: combobox, containing: Label }
      - click: { role: option, name: idea }
      - url: /acme/handbook/issues?*labels=${label:idea}*
      - see: { role: link, name: Add a chapter on travel }
      - gone: { role: link, name: The index is out of date }

  - name: plan a milestone
    covers: [issues.milestones]
    as: dana
    steps:
      - use: make dana's empty repo
        bind: { "user:dana": "user:dana", "repo:app": "repo:app" }
      - goto: /dana/app/milestones/new
      - { fill: { placeholder: Title }, with: Spring cleaning }
      - { fill: { role: textbox, name: Due Date (optional) Clear }, with: "${today+30d}" }
      - click: { role: button, name: Create Milestone }
      - read: { role: link, name: Spring cleaning }
        attribute: href
        bind: { "milestone:own": { regex: '/milestone/(\d+)' } }
      - get: /api/v1/repos/dana/app/milestones/${milestone:own}
    finally:
      - use: purge dana
