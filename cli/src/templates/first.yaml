# A probe is a list of requests. It has no expected values: `yardstick record` freezes every response.
probes:
  - name: the front page
    steps:
      - get: /

#  - name: a member adds a task
#    as: alice
#    steps:
#      - post: /api/tasks
#        json: { title: Launch, project: "${project:Web}" }
#        bind: { "task:Launch": $.id }
#      - get: /api/tasks/${task:Launch}
#    finally:
#      - delete: /api/tasks/${task:Launch}
