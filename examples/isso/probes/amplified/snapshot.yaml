# Drafted by yardstick (a7d70c9cbc8e). Once edited, it is never overwritten.
probes:
  - name: what changes nothing at GET /id/{}/delete/{}
    steps:
      - get: /id/${comment:First}/delete/${key:First}
        as: visitor-2
        name: "who: GET /id/{}/delete/{} as visitor-2"
      - get: /id/${comment:First}/delete/987654321
        as: anonymous
        name: "values: GET /id/{}/delete/{} with key in the path unknown"
