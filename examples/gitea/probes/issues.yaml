probes:
  - name: edit, close and reopen an issue
    covers: [issues.lifecycle]
    steps:
      - { use: make empty repo, with: { org: issue-edit }, bind: { "user:org": "user:new", "repo:own": "repo:new" } }
      - post: /api/v1/repos/issue-edit/app/issues
        json: { title: A draft title }
        bind: { "issue:own": $.id }
      - patch: /api/v1/repos/issue-edit/app/issues/1
        json: { title: A better title, body: Now with details., state: closed }
      - get: /api/v1/repos/issue-edit/app/issues
        query: { state: closed }
      - patch: /api/v1/repos/issue-edit/app/issues/1
        json: { state: open }
      - get: /api/v1/repos/issue-edit/app/issues/1
    finally:
      - delete: /api/v1/repos/issue-edit/app
      - delete: /api/v1/orgs/issue-edit

  - name: write, edit and delete a comment
    covers: [issues.comments]
    steps:
      - { use: make empty repo, with: { org: issue-comments }, bind: { "user:org": "user:new", "repo:own": "repo:new" } }
      - post: /api/v1/repos/issue-comments/app/issues
        json: { title: Discuss this }
        bind: { "issue:own": $.id }
      - post: /api/v1/repos/issue-comments/app/issues/1/comments
        as: carol
        json: { body: First thoughts }
        bind: { "comment:own": $.id }
      - patch: /api/v1/repos/issue-comments/app/issues/comments/${comment:own}
        as: carol
        json: { body: Second thoughts }
      - get: /api/v1/repos/issue-comments/app/issues/1/comments
      - delete: /api/v1/repos/issue-comments/app/issues/comments/${comment:own}
      - get: /api/v1/repos/issue-comments/app/issues/1/comments
    finally:
      - delete: /api/v1/repos/issue-comments/app
      - delete: /api/v1/orgs/issue-comments

  - name: exclusive labels replace each other
    covers: [issues.labels]
    steps:
      - { use: make empty repo, with: { org: issue-labels }, bind: { "user:org": "user:new", "repo:own": "repo:new" } }
      - post: /api/v1/repos/issue-labels/app/labels
        json: { name: size/small, color: "#00ff00", exclusive: true }
        bind: { "label:small": $.id }
      - post: /api/v1/repos/issue-labels/app/labels
        json: { name: size/large, color: "#ff0000", exclusive: true }
        bind: { "label:large": $.id }
      - post: /api/v1/repos/issue-labels/app/issues
        json: { title: Estimate this, labels: ["${label:small}"] }
        bind: { "issue:own": $.id }
      - post: /api/v1/repos/issue-labels/app/issues/1/labels
        json: { labels: ["${label:large}"] }
      - get: /api/v1/repos/issue-labels/app/issues/1/labels
    finally:
      - delete: /api/v1/repos/issue-labels/app
      - delete: /api/v1/orgs/issue-labels

  - name: a milestone counts its issues
    covers: [issues.milestones]
    steps:
      - { use: make empty repo, with: { org: issue-milestone }, bind: { "user:org": "user:new", "repo:own": "repo:new" } }
      - post: /api/v1/repos/issue-milestone/app/milestones
        json: { title: Next month, due_on: "${today+1mo}T12:00:00Z" }
        bind: { "milestone:own": $.id }
      - post: /api/v1/repos/issue-milestone/app/issues
        json: { title: Finish this, milestone: "${milestone:own}" }
        bind: { "issue:own": $.id }
      - get: /api/v1/repos/issue-milestone/app/milestones/${milestone:own}
      - patch: /api/v1/repos/issue-milestone/app/issues/1
        json: { state: closed }
      - get: /api/v1/repos/issue-milestone/app/milestones/${milestone:own}
    finally:
      - delete: /api/v1/repos/issue-milestone/app
      - delete: /api/v1/orgs/issue-milestone

  - name: set a deadline
    covers: [issues.deadlines]
    steps:
      - { use: make empty repo, with: { org: issue-deadline }, bind: { "user:org": "user:new", "repo:own": "repo:new" } }
      - post: /api/v1/repos/issue-deadline/app/issues
        json: { title: Due next week }
        bind: { "issue:own": $.id }
      - post: /api/v1/repos/issue-deadline/app/issues/1/deadline
        json: { due_date: "${today+7d}T12:00:00Z" }
      - get: /api/v1/repos/issue-deadline/app/issues/1
    finally:
      - delete: /api/v1/repos/issue-deadline/app
      - delete: /api/v1/orgs/issue-deadline

  - name: react to an issue
    covers: [issues.reactions]
    steps:
      - { use: make empty repo, with: { org: issue-reactions }, bind: { "user:org": "user:new", "repo:own": "repo:new" } }
      - post: /api/v1/repos/issue-reactions/app/issues
        json: { title: Good news }
        bind: { "issue:own": $.id }
      - post: /api/v1/repos/issue-reactions/app/issues/1/reactions
        as: carol
        json: { content: heart }
      - post: /api/v1/repos/issue-reactions/app/issues/1/reactions
        as: carol
        json: { content: no-such-reaction }
      - get: /api/v1/repos/issue-reactions/app/issues/1/reactions
    finally:
      - delete: /api/v1/repos/issue-reactions/app
      - delete: /api/v1/orgs/issue-reactions

  - name: track time
    covers: [issues.time]
    steps:
      - { use: make empty repo, with: { org: issue-times }, bind: { "user:org": "user:new", "repo:own": "repo:new" } }
      - post: /api/v1/repos/issue-times/app/issues
        json: { title: Slow work }
        bind: { "issue:own": $.id }
      - post: /api/v1/repos/issue-times/app/issues/1/times
        json: { time: 5400 }
        bind: { "tracked_time:own": $.id }
      - get: /api/v1/repos/issue-times/app/issues/1/times
      - delete: /api/v1/repos/issue-times/app/issues/1/times/${tracked_time:own}
      - get: /api/v1/repos/issue-times/app/issues/1/times
    finally:
      - delete: /api/v1/repos/issue-times/app
      - delete: /api/v1/orgs/issue-times

  - name: an open dependency keeps an issue open
    covers: [issues.dependencies]
    steps:
      - { use: make empty repo, with: { org: issue-dependencies }, bind: { "user:org": "user:new", "repo:own": "repo:new" } }
      - post: /api/v1/repos/issue-dependencies/app/issues
        json: { title: Paint the wall }
        bind: { "issue:own": $.id }
      - post: /api/v1/repos/issue-dependencies/app/issues
        json: { title: Build the wall }
        bind: { "issue:blocker": $.id }
      - post: /api/v1/repos/issue-dependencies/app/issues/1/dependencies
        json: { owner: issue-dependencies, repo: app, index: 2 }
      - get: /api/v1/repos/issue-dependencies/app/issues/1/dependencies
      - patch: /api/v1/repos/issue-dependencies/app/issues/1
        json: { state: closed }
    finally:
      - delete: /api/v1/repos/issue-dependencies/app
      - delete: /api/v1/orgs/issue-dependencies

  - name: a locked issue takes no comments from outsiders
    covers: [issues.locking]
    steps:
      - { use: make empty repo, with: { org: issue-lock }, bind: { "user:org": "user:new", "repo:own": "repo:new" } }
      - post: /api/v1/repos/issue-lock/app/issues
        json: { title: A heated topic }
        bind: { "issue:own": $.id }
      - put: /api/v1/repos/issue-lock/app/issues/1/lock
        json: { lock_reason: Too heated }
      - post: /api/v1/repos/issue-lock/app/issues/1/comments
        as: carol
        json: { body: One more thing }
      - get: /api/v1/repos/issue-lock/app/issues/1/timeline
    finally:
      - delete: /api/v1/repos/issue-lock/app
      - delete: /api/v1/orgs/issue-lock

  - name: a commit message closes an issue
    covers: [issues.keywords]
    steps:
      - { use: make repo, with: { org: issue-keyword }, bind: { "user:org": "user:new", "repo:own": "repo:new" } }
      - post: /api/v1/repos/issue-keyword/app/issues
        json: { title: Say hello }
        bind: { "issue:own": $.id }
      - post: /api/v1/repos/issue-keyword/app/contents/hello.txt
        json: { content: SGVsbG8K, message: "Say hello, fixes #1" }
      - get: /api/v1/repos/issue-keyword/app/issues
        query: { state: all }
        until: $[?@.state == 'closed']
        timeout: 10s
    finally:
      - delete: /api/v1/repos/issue-keyword/app
      - delete: /api/v1/orgs/issue-keyword

  - name: filter issues
    covers: [issues.filter]
    steps:
      - get: /api/v1/repos/acme/handbook/issues
        query: { labels: idea }
      - get: /api/v1/repos/acme/handbook/issues
        query: { milestones: First edition }
      - get: /api/v1/repos/acme/handbook/issues
        query: { created_by: carol }
      - get: /api/v1/repos/acme/handbook/issues
        query: { q: travel }
