# Drafted by yardstick (1dfc256606d7). Once edited, it is never overwritten.
fragments:
  - name: amplified session 1
    outputs: ["item:Hello"]
    steps:
      - post: /new
        query: { uri: /hello }
        json:
          title: Hello
          text: Some **bold** words
          author: Cleo
          email: cleo@example.com
          website: https://cleo.example
        as: visitor-2
        bind: { "item:Hello": $.id }
      - put: /id/${item:Hello}
        json: { text: Other words, author: Cleo }
        as: visitor-2

  - name: amplified session 2
    outputs: ["item:Offers", "value:step30"]
    steps:
      - post: /new
        query: { uri: /spam }
        json: { title: Offers, text: Cheap watches, author: Fay }
        as: visitor-2
        bind: { "item:Offers": $.id }
      - get: /admin/
        query: { mode: 1 }
        as: admin
        bind: { "value:step30": { regex: "\\d+, '([\\w.-]+)" } }
      - post: /id/${item:Offers}/edit/${value:step30}
        json: { text: Edited by the admin, author: Fay }
        as: admin
probes:
  - name: attempts at GET /config and 4 more
    steps:
      - get: /config
        as: visitor-2
        name: "who: GET /config as visitor-2"
      - get: /latest
        query: { limit: 5 }
        as: visitor-2
        name: "who: GET /latest as visitor-2"
      - get: /latest
        query: { limit: "" }
        as: anonymous
        name: "values: GET /latest with limit in the query blank"
      - get: /feed
        query: { uri: /welcome }
        as: visitor-2
        name: "who: GET /feed as visitor-2"
      - get: /feed
        query: { uri: "" }
        as: anonymous
        name: "values: GET /feed with uri in the query blank"
      - get: /feed
        query: { uri: "javascript:void(0)" }
        as: anonymous
        name: "values: GET /feed with uri in the query malformed"
      - post: /preview
        json:
          text: |-
            # Title

            ~~old~~ `code` [link](https://a.example) https://b.example

            - one
            - two
        as: visitor-2
        name: "who: POST /preview as visitor-2"
      - post: /preview
        json: {}
        as: anonymous
        name: "values: POST /preview with text missing"
      - get: /admin/
        query: { mode: 1 }
        as: anonymous
        name: "who: GET /admin/ as anonymous"
      - get: /admin/
        query: { mode: -1 }
        as: admin
        name: "values: GET /admin/ with mode in the query out of range"
      - get: /admin/
        query: { mode: 0 }
        as: admin
        name: "values: GET /admin/ with mode in the query the other way"
      - post: /preview
        json:
          text: |-
            # Title

            ~~old~~ `code` [link](https://a.example) https://b.example

            - one
            - two
        as: anonymous
        name: "state: POST /preview once"
      - post: /preview
        json:
          text: |-
            # Title

            ~~old~~ `code` [link](https://a.example) https://b.example

            - one
            - two
        as: anonymous
        name: "state: POST /preview a second time"
      - post: /preview
        json: { text: "" }
        as: anonymous
        name: "values: POST /preview with text blank"

  - name: attempts at GET /id/{} and 1 more
    steps:
      - post: /new
        query: { uri: /hello }
        json:
          title: Hello
          text: Some **bold** words
          author: Cleo
          email: cleo@example.com
          website: https://cleo.example
        as: visitor-2
        bind: { "item:Hello": $.id }
      - post: /new
        query: { uri: /hello }
        json:
          title: Hellotwin
          text: Some **bold** words
          author: Cleo
          email: cleotwin@example.com
          website: https://cleo.example
        as: visitor-2
        bind: { "item:Hello twin": $.id }
      - get: /id/${item:Hello}
        as: anonymous
        name: "who: GET /id/{} as anonymous"
      - get: /id/${item:Hello twin}
        as: visitor-2
        name: "whose: GET /id/{} with another's item in the path"
      - get: /id/${item:Hello}
        query: { plain: "" }
        as: visitor-2
        name: "values: GET /id/{} with plain in the query blank"
      - get: /id/987654321
        as: visitor-2
        name: "values: GET /id/{} with item in the path unknown"
      - put: /id/${item:Hello}
        json: { text: Other words, author: Cleo }
        as: anonymous
        name: "who: PUT /id/{} as anonymous"
      - put: /id/${item:Hello}
        json: { text: "", author: Cleo }
        as: visitor-2
        name: "values: PUT /id/{} with text blank"
      - put: /id/${item:Hello}
        json: { author: Cleo }
        as: visitor-2
        name: "values: PUT /id/{} with text missing"
      - put: /id/${item:Hello}
        json: { text: [], author: Cleo }
        as: visitor-2
        name: "values: PUT /id/{} with text of another type"
      - put: /id/${item:Hello}
        json: { text: Other words, author: [] }
        as: visitor-2
        name: "values: PUT /id/{} with author of another type"
      - put: /id/${item:Hello}
        json: { text: "  ", author: Cleo }
        as: visitor-2
        name: "values: PUT /id/{} with text only spaces"
      - put: /id/987654321
        json: { text: Other words, author: Cleo }
        as: visitor-2
        name: "values: PUT /id/{} with item in the path unknown"
      - get: /
        query: { uri: /hello }
        as: visitor-2
      - delete: /id/${item:Hello}
        json: {}
        as: visitor-2
      - get: /id/${item:Hello}
        as: visitor-2
        name: "state: GET /id/{} after DELETE /id/{}"
      - put: /id/${item:Hello}
        json: { text: Other words, author: Cleo }
        as: visitor-2
        name: "state: PUT /id/{} after DELETE /id/{}"
      - get: /
        query: { uri: /hello }
        as: visitor-2
    finally:
      - delete: /id/${item:Hello twin}
        json: {}
        as: visitor-2
      - delete: /id/${item:Hello}
        json: {}
        as: visitor-2

  - name: what PUT /id/{} takes
    steps:
      - post: /new
        query: { uri: /hello }
        json:
          title: Hello
          text: Some **bold** words
          author: Cleo
          email: cleo@example.com
          website: https://cleo.example
        as: visitor-2
        bind: { "item:Hello": $.id }
      - post: /new
        query: { uri: /hello }
        json:
          title: Hellotwin
          text: Some **bold** words
          author: Cleo
          email: cleotwin@example.com
          website: https://cleo.example
        as: visitor-2
        bind: { "item:Hello twin": $.id }
      - put: /id/${item:Hello}
        json: { text: Other words, author: Cleo }
        as: visitor-2
        name: "state: PUT /id/{} once"
      - get: /
        query: { uri: /hello }
        as: visitor-2
      - get: /latest
        query: { limit: 5 }
        as: anonymous
      - get: /id/${item:Hello}
        as: visitor-2
      - table: comments
      - put: /id/${item:Hello}
        json: { text: Other words, author: Cleo }
        as: visitor-2
        name: "state: PUT /id/{} a second time"
      - get: /
        query: { uri: /hello }
        as: visitor-2
      - put: /id/${item:Hello twin}
        json: { text: Other words, author: Cleo }
        as: visitor-2
        name: "whose: PUT /id/{} with another's item in the path"
      - get: /
        query: { uri: /hello }
        as: visitor-2
      - put: /id/${item:Hello}
        json: { text: Other words, author: Cleo, item_id: "${item:Hello twin}" }
        as: visitor-2
        name: "whose: PUT /id/{} with another's parents in further fields"
      - get: /
        query: { uri: /hello }
        as: visitor-2
      - put: /id/${item:Hello}
        json: { text: Other words, author: Cleo, id: "${item:Hello twin}" }
        as: visitor-2
        name: "whose: PUT /id/{} with another's id in a further field"
      - get: /
        query: { uri: /hello }
        as: visitor-2
      - put: /id/${item:Hello}
        json: { text: Other words, author: Cleo, mode: 4 }
        as: visitor-2
        name: "values: PUT /id/{} with mode added"
      - get: /
        query: { uri: /hello }
        as: visitor-2
      - put: /id/${item:Hello}
        json: { text: Other words, author: "" }
        as: visitor-2
        name: "values: PUT /id/{} with author blank"
      - get: /
        query: { uri: /hello }
        as: visitor-2
      - put: /id/${item:Hello}
        json: { text: OTHER WORDS, author: CLEO }
        as: visitor-2
        name: "values: PUT /id/{} with text, author in another case"
      - get: /
        query: { uri: /hello }
        as: visitor-2
      - put: /id/${item:Hello}
        json: { text: Other words }
        as: visitor-2
        name: "values: PUT /id/{} with author missing"
      - get: /
        query: { uri: /hello }
        as: visitor-2
      - put: /id/${item:Hello}
        json: { text: Other words, author: "  " }
        as: visitor-2
        name: "values: PUT /id/{} with author only spaces"
      - get: /
        query: { uri: /hello }
        as: visitor-2
      - put: /id/${item:Hello}
        json:
          text: LongLongLongLongLongLongLongLongLongLongLongLongLongLongLongLongLongLongLongLongLongLongLongLongLongLongLongLongLongLongLongLongLongLongLongLongLongLongLongLongLongLongLongLongLongLongLongLongLongLongLongLongLongLongLongLongLongLongLongLongLongLongLongLongLong
          author: LongLongLongLongLongLongLongLongLongLongLongLongLongLongLongLongLongLongLongLongLongLongLongLongLongLongLongLongLongLongLongLongLongLongLongLongLongLongLongLongLongLongLongLongLongLongLongLongLongLongLongLongLongLongLongLongLongLongLongLongLongLongLongLongLong
        as: visitor-2
        name: "values: PUT /id/{} with text, author too large"
      - get: /
        query: { uri: /hello }
        as: visitor-2
      - put: /id/${item:Hello}
        json:
          text: |-
            =Zqmnu"'><i>é😀</textarea>%_+,&amp;
            </script>[a](javascript:void(0))
          author: "=Zqcoy\"'><i>é😀</textarea>%_+,&amp;"
        as: visitor-2
        name: "text: PUT /id/{} with marked text"
      - get: /
        query: { uri: /hello }
        as: visitor-2
      - get: /id/${item:Hello}
        as: visitor-2
        name: "text: GET /id/{} after PUT /id/{} with marked text"
      - get: /latest
        query: { limit: 5 }
        as: anonymous
        name: "text: GET /latest after PUT /id/{} with marked text"
      - get: /admin/
        query: { mode: 1 }
        as: admin
        name: "text: GET /admin/ after PUT /id/{} with marked text"
      - table: comments
    finally:
      - delete: /id/${item:Hello twin}
        json: {}
        as: visitor-2
      - delete: /id/${item:Hello}
        json: {}
        as: visitor-2

  - name: marked text at GET /id/{} and 1 more
    steps:
      - post: /new
        query: { uri: /hello }
        json:
          title: "=Zqccq\"'><i>é😀</textarea>%_+,&amp;"
          text: |-
            =Zqmcj"'><i>é😀</textarea>%_+,&amp;
            </script>[a](javascript:void(0))
          author: "=Zqsak\"'><i>é😀</textarea>%_+,&amp;"
          email: cleo@example.com
          website: https://cleo.example
        as: visitor-2
        bind: { "item:Hello": $.id }
      - get: /id/${item:Hello}
        as: visitor-2
        name: "text: GET /id/{} with marked text in its set-up"
    finally:
      - delete: /id/${item:Hello}
        json: {}
        as: visitor-2

  - name: attempts at DELETE /id/{}
    steps:
      - use: amplified session 1
      - delete: /id/${item:Hello}
        json: {}
        as: anonymous
        name: "who: DELETE /id/{} as anonymous"
      - delete: /id/987654321
        json: {}
        as: visitor-2
        name: "values: DELETE /id/{} with item in the path unknown"
      - get: /id/${item:Hello}
        as: visitor-2
      - delete: /id/${item:Hello}
        json: {}
        as: visitor-2
        name: "state: DELETE /id/{} once"
      - get: /id/${item:Hello}
        as: visitor-2
      - get: /latest
        query: { limit: 5 }
        as: anonymous
      - table: comments
      - table: threads
      - delete: /id/${item:Hello}
        json: {}
        as: visitor-2
        name: "state: DELETE /id/{} a second time"
      - get: /id/${item:Hello}
        as: visitor-2
    finally:
      - delete: /id/${item:Hello}
        json: {}
        as: visitor-2

  - name: DELETE /id/{} with another's item in the path
    steps:
      - use: amplified session 1
      - post: /new
        query: { uri: /hello }
        json:
          title: Hellotwin
          text: Some **bold** words
          author: Cleo
          email: cleotwin@example.com
          website: https://cleo.example
        as: visitor-2
        bind: { "item:Hello twin": $.id }
      - delete: /id/${item:Hello twin}
        json: {}
        as: visitor-2
        name: "whose: DELETE /id/{} with another's item in the path"
      - get: /id/${item:Hello}
        as: visitor-2
      - get: /id/${item:Hello twin}
        as: visitor-2
    finally:
      - delete: /id/${item:Hello twin}
        json: {}
        as: visitor-2
      - delete: /id/${item:Hello}
        json: {}
        as: visitor-2

  - name: DELETE /id/{} with another's parents in further fields
    steps:
      - use: amplified session 1
      - post: /new
        query: { uri: /hello }
        json:
          title: Hellotwin
          text: Some **bold** words
          author: Cleo
          email: cleotwin@example.com
          website: https://cleo.example
        as: visitor-2
        bind: { "item:Hello twin": $.id }
      - delete: /id/${item:Hello}
        json: { item_id: "${item:Hello twin}" }
        as: visitor-2
        name: "whose: DELETE /id/{} with another's parents in further fields"
      - get: /id/${item:Hello}
        as: visitor-2
      - get: /id/${item:Hello twin}
        as: visitor-2
    finally:
      - delete: /id/${item:Hello twin}
        json: {}
        as: visitor-2
      - delete: /id/${item:Hello}
        json: {}
        as: visitor-2

  - name: attempts at POST /new and 1 more
    steps:
      - post: /new
        query: { uri: /talk }
        json: { title: Talk, text: A question, author: Dan }
        as: visitor-2
        bind: { "item:Talk": $.id }
      - post: /count
        json: [/talk, /nowhere]
        as: anonymous
        name: "who: POST /count as anonymous"
      - post: /count
        json: [/talk, /nowhere]
        as: visitor-2
        name: "state: POST /count once"
      - post: /count
        json: [/talk, /nowhere]
        as: visitor-2
        name: "state: POST /count a second time"
      - post: /count
        json: ["", ""]
        as: visitor-2
        name: "values: POST /count with parameter 1, parameter 2 blank"
      - post: /count
        json: [no-such-choice, no-such-choice]
        as: visitor-2
        name: "values: POST /count with parameter 1, parameter 2 malformed"
      - post: /count
        json: [/talk]
        as: visitor-2
        name: "values: POST /count with parameter 2 missing"
    finally:
      - delete: /id/${item:Talk}
        json: {}
        as: visitor-2

  - name: what changes nothing at POST /id/{}/edit/{}
    steps:
      - post: /new
        query: { uri: /spam }
        json: { title: Offers, text: Cheap watches, author: Fay }
        as: visitor-2
        bind: { "item:Offers": $.id }
      - get: /admin/
        query: { mode: 1 }
        as: admin
        bind: { "value:step30": { regex: "\\d+, '([\\w.-]+)" } }
      - get: /id/${item:Offers}/edit/${value:step30}
        as: admin
        name: "forgery: POST /id/{}/edit/{} as a plain link"
      - get: /
        query: { uri: /spam }
        as: admin
    finally:
      - delete: /id/${item:Offers}
        json: {}
        as: visitor-2

  - name: attempts at POST /id/{}/delete/{}
    steps:
      - use: amplified session 2
      - get: /id/${item:Offers}/delete/${value:step30}
        as: admin
        name: "forgery: POST /id/{}/delete/{} as a plain link"
      - post: /id/${item:Offers}/delete/987654321
        as: admin
        name: "values: POST /id/{}/delete/{} with value in the path unknown"
      - get: /
        query: { uri: /spam }
        as: admin
      - post: /id/${item:Offers}/delete/${value:step30}
        as: admin
        name: "state: POST /id/{}/delete/{} once"
      - get: /
        query: { uri: /spam }
        as: admin
      - get: /latest
        query: { limit: 5 }
        as: anonymous
      - get: /id/${item:Offers}
        as: visitor-2
      - table: comments
      - table: threads
      - post: /id/${item:Offers}/delete/${value:step30}
        as: admin
        name: "state: POST /id/{}/delete/{} a second time"
      - get: /
        query: { uri: /spam }
        as: admin
    finally:
      - delete: /id/${item:Offers}
        json: {}
        as: visitor-2

  - name: POST /id/{}/delete/{} as anonymous
    steps:
      - use: amplified session 2
      - post: /id/${item:Offers}/delete/${value:step30}
        as: anonymous
        name: "who: POST /id/{}/delete/{} as anonymous"
      - get: /
        query: { uri: /spam }
        as: admin
    finally:
      - delete: /id/${item:Offers}
        json: {}
        as: visitor-2
