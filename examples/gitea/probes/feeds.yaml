probes:
  - name: the activity feed tells what happened
    covers: [activity.feed]
    steps:
      - { use: make empty repo, with: { org: feed-activity }, bind: { "user:org": "user:new", "repo:own": "repo:new" } }
      - post: /api/v1/repos/feed-activity/app/issues
        json: { title: Something happened }
        bind: { "issue:own": $.id }
      - post: /api/v1/repos/feed-activity/app/issues/1/comments
        json: { body: And then some more. }
        bind: { "comment:own": $.id }
      - get: /api/v1/repos/feed-activity/app/activities/feeds
    finally:
      - delete: /api/v1/repos/feed-activity/app
      - delete: /api/v1/orgs/feed-activity

  - name: a repository has RSS and Atom feeds
    covers: [activity.syndication]
    steps:
      - { use: make empty repo, with: { org: feed-repository }, bind: { "user:org": "user:new", "repo:own": "repo:new" } }
      - post: /api/v1/repos/feed-repository/app/issues
        json: { title: Worth a headline }
        bind: { "issue:own": $.id }
      - get: /feed-repository/app.rss
        as: anonymous
      - get: /feed-repository/app.atom
        as: anonymous
    finally:
      - delete: /api/v1/repos/feed-repository/app
      - delete: /api/v1/orgs/feed-repository

  - name: releases have a feed
    covers: [activity.syndication]
    steps:
      - { use: make repo, with: { org: feed-releases }, bind: { "user:org": "user:new", "repo:own": "repo:new" } }
      - post: /api/v1/repos/feed-releases/app/releases
        json: { tag_name: v1.0, name: First, body: "It **works**." }
        bind: { "release:own": $.id }
      - get: /feed-releases/app/releases.rss
        as: anonymous
    finally:
      - delete: /api/v1/repos/feed-releases/app
      - delete: /api/v1/orgs/feed-releases

  - name: a mention sends a notification
    covers: [activity.notifications]
    steps:
      - { use: make empty repo, with: { org: feed-mention }, bind: { "user:org": "user:new", "repo:own": "repo:new" } }
      - { use: make user, with: { name: mentioned }, bind: { "user:own": "user:new", "token:own": "token:new" } }
      - post: /api/v1/repos/feed-mention/app/issues
        json: { title: A question, body: "What do you think, @mentioned?" }
        bind: { "issue:own": $.id }
      - get: /api/v1/notifications
        as: { bearer: "${token:own}" }
        until: $[0]
        timeout: 10s
        bind: { "notification:own": "$[0].id" }
      - patch: /api/v1/notifications/threads/${notification:own}
        as: { bearer: "${token:own}" }
      - get: /api/v1/notifications/new
        as: { bearer: "${token:own}" }
    finally:
      - { delete: /api/v1/admin/users/mentioned, query: { purge: true }, as: admin }
      - delete: /api/v1/repos/feed-mention/app
      - delete: /api/v1/orgs/feed-mention
