# Drafted by yardstick (5d1aabd0f80a). Once edited, it is never overwritten.
probes:
  - name: session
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
      - get: /admin/
        query: { mode: 1 }
        as: admin
      - get: /admin/
        query: { mode: 2 }
        as: admin

  - name: session (2)
    as: visitor-2
    steps:
      - post: /new
        query: { uri: /hello }
        json:
          title: Hello
          text: Some **bold** words
          author: Cleo
          email: cleo@example.com
          website: https://cleo.example
        bind: { "item:Hello": $.id }
      - get: /id/${item:Hello}
      - get: /id/${item:Hello}
        query: { plain: 1 }
      - put: /id/${item:Hello}
        json: { text: Other words, author: Cleo }
      - get: /
        query: { uri: /hello }
      - delete: /id/${item:Hello}
        json: {}
      - get: /id/${item:Hello}

  - name: session (3)
    as: visitor-2
    steps:
      - post: /new
        query: { uri: /talk }
        json: { title: Talk, text: A question, author: Dan }
        bind: { "item:Talk": $.id }
      - post: /new
        query: { uri: /talk }
        json: { text: An answer, author: Eve, parent: "${item:Talk}" }
        bind: { "item:step19": $.id }
      - post: /id/${item:step19}/like
        json: {}
      - post: /id/${item:step19}/dislike
        json: {}
      - get: /
        query: { uri: /talk, nested_limit: 5 }
      - get: /
        query: { uri: /talk, parent: "${item:Talk}" }
      - post: /count
        json: [/talk, /nowhere]
      - delete: /id/${item:Talk}
        json: {}
      - get: /
        query: { uri: /talk }
      - delete: /id/${item:step19}
        json: {}
      - get: /
        query: { uri: /talk }

  - name: session (4)
    as: admin
    steps:
      - post: /new
        query: { uri: /spam }
        json: { title: Offers, text: Cheap watches, author: Fay }
        as: visitor-2
        bind: { "item:Offers": $.id }
      - get: /admin/
        query: { mode: 1 }
        bind: { "value:step30": { regex: "\\d+, '([\\w.-]+)" } }
      - post: /id/${item:Offers}/edit/${value:step30}
        json: { text: Edited by the admin, author: Fay }
      - get: /
        query: { uri: /spam }
      - get: /id/${item:Offers}/delete/${value:step30}
      - post: /id/${item:Offers}/delete/${value:step30}
      - get: /
        query: { uri: /spam }
