seed:
  - post: /new?uri=/welcome
    json: { title: Welcome, text: "The *first* comment", author: Ann, email: ann@example.com }
    bind: { "comment:First": $.id }
  - post: /new?uri=/welcome
    json: { text: A reply, author: Bob, parent: "${comment:First}" }
    bind: { "comment:Reply": $.id }

snapshot:
  - get: /?uri=/welcome
  - table: [threads, comments]
