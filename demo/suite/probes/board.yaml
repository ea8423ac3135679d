# Headers, CSV, archives and HTML are compared by meaning too.
probes:
  - name: page through the tasks
    covers: [board.paging]
    as: bob
    steps:
      - get: /api/projects/${project:Web}/tasks
        query: { limit: 2 }
        pages: link

  - name: export the board as CSV
    covers: [board.export]
    as: bob
    steps:
      - get: /api/projects/${project:Web}/export.csv

  - name: download the board as an archive
    covers: [board.export]
    as: bob
    steps:
      - get: /api/projects/${project:Web}/archive.zip

  # Of a page, the text, tables, links and fields count. The markup does not.
  - name: read the pages after signing in
    covers: [access.sign-in, board.view]
    as: alice-web
    steps:
      - get: /board/${project:Web}
      - get: /tasks/${task:Footer}

  - name: see who has how much to do
    covers: [board.view]
    as: alice-web
    steps:
      - get: /board/${project:Web}/workload
