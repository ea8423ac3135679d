# Drafted by yardstick (45fd3d5c0c2d). Once edited, it is never overwritten.
probes:
  - name: admin
    as: anonymous
    steps:
      - get: /admin/
      - submit: /login/
        form: { password: "${env:PASSWORD}" }
      - get: /admin/
        query: { mode: 1 }
      - get: /admin/
        query: { mode: 2 }
