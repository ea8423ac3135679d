flows:
  - name: read the changes and mark a file as viewed
    covers: [pulls.changes]
    as: dana
    steps:
      - use: make dana's repo
        bind: { "user:dana": "user:dana", "repo:app": "repo:app" }
      - post: /api/v1/repos/dana/app/contents/greeting.txt
        json: { content: SGVsbG8K, message: Add a greeting, new_branch: topic }
      - post: /api/v1/repos/dana/app/pulls
        json: { title: Greet the reader, head: topic, base: main }
        bind: { "pull:own": $.id }
      - goto: /dana/app/pulls/1/files
      - snapshot: { role: row, containing: Hello }
      - see: { text: 0 / 1 files viewed }
      - check: { role: checkbox, name: Viewed }
      - see: { text: 1 / 1 files viewed }
      - sql: select user_id, updated_files from review_state where pull_id = ?
        args: ["${pull:own}"]
    finally:
      - use: purge dana
