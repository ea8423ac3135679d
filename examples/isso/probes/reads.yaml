# Drafted by yardstick (dd925a720e6d). Once edited, it is never overwritten.
probes:
  - name: reads
    as: anonymous
    steps:
      - get: /config
      - get: /
        query: { uri: /welcome, plain: 1 }
      - get: /
        query: { uri: /welcome, limit: 1, sort: newest }
      - get: /latest
        query: { limit: 5 }
      - get: /feed
        query: { uri: /welcome }
      - get: /
        query: { uri: /nowhere }
      - get: /
      - post: /preview
        json:
          text: |-
            # Title

            ~~old~~ `code` [link](https://a.example) https://b.example

            - one
            - two
