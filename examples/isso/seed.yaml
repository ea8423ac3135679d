seed:
  - post: /new?uri=/welcome
    json: { title: Welcome, text: "The *first* comment", author: Ann, email: ann@example.com }
    bind: { "comment:First": $.id }
  # The signed key of a moderation link, as a mail to the admin would have it.
  - get: /admin/?mode=1
    as: admin
    bind: { "key:First": { regex: "delete_com\\(\\d+, '([^']+)'" } }
  - post: /new?uri=/welcome
    json: { text: A reply, author: Bob, parent: "${comment:First}" }
    bind: { "comment:Reply": $.id }

snapshot:
  - get: /?uri=/welcome
  - get: /id/${comment:First}/delete/${key:First}
  - table: [threads, comments]
