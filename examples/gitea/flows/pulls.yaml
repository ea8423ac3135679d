flows:
  - name: merge a pull request
    as: dana
    steps:
      - use: make dana's repo
        bind: { "user:dana": "user:dana", "repo:app": "repo:app" }
      - post: /api/v1/repos/dana/app/contents/greeting.txt
        json: { content: SGVsbG8K, message: Add a greeting, new_branch: topic }
      - post: /api/v1/repos/dana/app/pulls
        json: { title: Greet the reader, head: topic, base: main }
        bind: { "pull:own": $.id }
      - get: /api/v1/repos/dana/app/pulls
        until: $[?@.mergeable == true]
        timeout: 20s
      - goto: /dana/app/pulls/1
      # The first click opens the form, and the second sends it.
      - click: { role: button, name: Create merge commit }
      - see: { role: button, name: Cancel }
      - click: { role: button, name: Create merge commit }
      - see: { text: Pull request successfully merged and closed }
      - sql: select has_merged, merger_id from pull_request where id = ?
        args: ["${pull:own}"]
      - get: /api/v1/repos/dana/app/raw/greeting.txt
    finally:
      - use: purge dana
