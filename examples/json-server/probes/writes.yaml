# The last two probes leave rows behind on the rewrite, so nothing runs after them.
probes:
  - name: a new post gets the next id and a location
    steps:
      - post: /posts
        json: { title: delta, views: 0 }
        bind: { "post:delta": $.id }
    finally:
      - delete: /posts/${post:delta}

  - name: broken JSON is a bad request
    steps:
      - post: /posts
        headers: { Content-Type: application/json }
        body: '{"title": '

  - name: an id in use is refused
    steps:
      - post: /posts
        json: { id: 2, title: beta again, views: 0 }

  - name: deleting a post deletes its comments
    steps:
      - delete: /posts/1
      - get: /comments
    # Lists come in the order of insertion, so all three posts are put back.
    finally:
      - delete: /posts/2
      - delete: /posts/3
      - { post: /posts, json: { id: 1, title: alpha, views: 100 } }
      - { post: /posts, json: { id: 2, title: beta, views: 300 } }
      - { post: /posts, json: { id: 3, title: gamma, views: 200 } }
      - { post: /comments, json: { id: 1, text: a good start, postId: 1 } }
