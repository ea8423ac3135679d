# Both versions give these the same status and body.
probes:
  - name: a filter that matches nothing gives an empty list
    steps:
      - get: /posts
        query: { title: delta }

  - name: a slice past the end is empty
    steps:
      - get: /posts
        query: { _start: 10, _end: 20 }
