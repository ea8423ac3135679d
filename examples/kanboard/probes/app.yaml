probes:
  - name: constants
    covers: [app.constants]
    steps:
      - rpc: getTimezone
      - rpc: getDefaultTaskColor
      - rpc: getDefaultTaskColors
      - rpc: getColorList
      - rpc: getApplicationRoles
      - rpc: getProjectRoles

  - name: version
    covers: [settings.about]
    steps:
      - rpc: getVersion

  - name: a batch, a notification and malformed calls
    covers: [app.protocol]
    steps:
      - post: /jsonrpc.php
        json: [{ jsonrpc: "2.0", id: 1, method: getTimezone }, { jsonrpc: "2.0", id: 2, method: getProjectRoles }]
      - { post: /jsonrpc.php, json: { jsonrpc: "2.0", method: getTimezone } }
      - { post: /jsonrpc.php, body: "{ not json" }
      - { post: /jsonrpc.php, json: { id: 1, method: getTimezone } }
      - rpc: noSuchMethod
      - rpc: getTask
      - { rpc: getTask, params: { id: "${task:Logo}" } }

  - name: health
    covers: [app.health]
    as: anonymous
    steps:
      - get: /healthcheck.php

  - name: the API refuses strangers
    covers: [auth.password]
    steps:
      - { rpc: getMe, as: anonymous }
      - { rpc: getMe, as: { basic: { user: nobody, password: a-wrong-password } } }
      - { rpc: getAllProjects, as: { basic: { user: jsonrpc, password: a-wrong-token } } }
    finally:
      # A sign-in clears the count of failures from this address.
      - rpc: getMe

  - name: the application's token needs no membership
    covers: [auth.api-token]
    steps:
      - use: own project
      - { rpc: createTask, as: app, params: [Sent by a script, "${project:Own}"], bind: { "task:Own": $.result } }
      - { rpc: getTask, as: app, params: ["${task:Own}"] }
    finally: [{ use: drop own project }]
