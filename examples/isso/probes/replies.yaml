# Drafted by yardstick (8aaf15c18515). Once edited, it is never overwritten.
probes:
  - name: replies
    as: anonymous
    steps:
      - post: /new
        query: { uri: /talk }
        json: { title: Talk, text: A question, author: Dan }
      - post: /new
        query: { uri: /talk }
        json: { text: An answer, author: Eve, parent: 3 }
      - post: /id/4/like
        json: {}
      - post: /id/4/dislike
        json: {}
      - get: /
        query: { uri: /talk, nested_limit: 5 }
      - get: /
        query: { uri: /talk, parent: 3 }
      - post: /count
        json: [/talk, /nowhere]
      - delete: /id/3
        json: {}
      - get: /
        query: { uri: /talk }
      - delete: /id/4
        json: {}
      - get: /
        query: { uri: /talk }
        as: visitor-2
