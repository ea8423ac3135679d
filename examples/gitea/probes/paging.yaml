probes:
  - name: follow the Link header
    covers: [instance.paging]
    steps:
      - get: /api/v1/repos/acme/handbook/issues
        query: { limit: 1 }
        pages: link

  - name: count pages until one is empty
    covers: [instance.paging]
    steps:
      - get: /api/v1/repos/acme/handbook/labels
        query: { limit: 1 }
        pages: { param: page }

  - name: a page past the end is empty
    covers: [instance.paging]
    steps:
      - get: /api/v1/repos/acme/handbook/issues
        query: { limit: 2, page: 50 }
