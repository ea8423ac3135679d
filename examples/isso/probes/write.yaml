# Drafted by yardstick (e7779e09e911). Once edited, it is never overwritten.
probes:
  - name: write
    as: anonymous
    steps:
      - post: /new
        query: { uri: /hello }
        json:
          title: Hello
          text: Some **bold** words
          author: Cleo
          email: cleo@example.com
          website: https://cleo.example
      - get: /id/3
      - get: /id/3
        query: { plain: 1 }
      - put: /id/3
        json: { text: Other words, author: Cleo }
      - get: /
        query: { uri: /hello }
      - delete: /id/3
        json: {}
      - get: /id/3
        as: visitor-2
