# The data comes from db.json, so its ids are the same on every start and paths spell them out.
probes:
  - name: an id is a number
    steps:
      - get: /posts/1

  - name: a missing post is an empty object
    steps:
      - get: /posts/99

  - name: a page tells the total and links to the others
    steps:
      - get: /posts
        query: { _page: 1, _limit: 2 }

  - name: a sort can descend
    steps:
      - get: /posts
        query: { _sort: views, _order: desc }

  - name: a search finds part of a title
    steps:
      - get: /posts
        query: { q: alp }

  - name: comments are nested under their post
    steps:
      - get: /posts/1/comments

  - name: a post embeds its comments
    steps:
      - get: /posts/1
        query: { _embed: comments }
