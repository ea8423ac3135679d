# A probe has no expected values: `record` freezes every answer, and `replay` checks it.
# Each write is read back, or a rewrite that saves nothing would pass; `mutate` finds the ones that are not.
# Each probe deletes what it made in `finally`, so they pass in any order.
probes:
  # Frozen by meaning: the owner is alice, `created` is now, `due` is today plus 30 days.
  - name: add a task
    covers: [tasks.add]
    as: alice
    steps:
      - post: /api/tasks
        json: { project_id: "${project:Web}", title: Launch }
        bind: { "task:Launch": $.id }
      - get: /api/tasks/${task:Launch}
    finally:
      - delete: /api/tasks/${task:Launch}

  # An error is a result like any other.
  - name: bad tasks are refused
    covers: [tasks.validate]
    as: alice
    steps:
      - post: /api/tasks
        json: { project_id: "${project:Web}", title: "" }
      - post: /api/tasks
        json: { project_id: "${project:Web}", title: Someday, due: soon }

  - name: hand a task over
    covers: [tasks.edit]
    as: alice
    steps:
      - post: /api/tasks
        json: { project_id: "${project:Web}", title: Order stickers, due: "${today+2d}" }
        bind: { "task:Stickers": $.id }
      - patch: /api/tasks/${task:Stickers}
        json: { owner_id: "${user:bob}" }
      - get: /api/tasks/${task:Stickers}
    finally:
      - delete: /api/tasks/${task:Stickers}
        as: admin

  - name: close a task
    covers: [tasks.close]
    as: alice
    steps:
      - post: /api/tasks
        json: { project_id: "${project:Web}", title: Renew the domain, due: "${today+1d}" }
        bind: { "task:Domain": $.id }
      - post: /api/tasks/${task:Domain}/close
      - get: /api/tasks/${task:Domain}
    finally:
      - delete: /api/tasks/${task:Domain}

  - name: snooze a task for an hour
    covers: [tasks.snooze]
    as: alice
    steps:
      - post: /api/tasks
        json: { project_id: "${project:Web}", title: Call the printer, due: "${today+1d}" }
        bind: { "task:Call": $.id }
      - post: /api/tasks/${task:Call}/snooze
      - get: /api/tasks/${task:Call}
    finally:
      - delete: /api/tasks/${task:Call}

  # No API call returns the audit trail, so this one reads the database.
  - name: a rename is audited
    covers: [tasks.edit, audit.trail]
    as: alice
    steps:
      - post: /api/tasks
        json: { project_id: "${project:Web}", title: Draft the post }
        bind: { "task:Post": $.id }
      - patch: /api/tasks/${task:Post}
        json: { title: Publish the post }
      - sql: select event, actor_id, summary, created from activity where task_id = ? order by id
        args: ["${task:Post}"]
    finally:
      - delete: /api/tasks/${task:Post}
