probes:
  - name: by person
    covers: [search.attributes]
    steps:
      - { rpc: searchTasks, params: ["${project:Web}", 'assignee:bob'] }
      - { rpc: searchTasks, params: ["${project:Web}", 'assignee:me'] }
      - { rpc: searchTasks, params: ["${project:Web}", 'assignee:nobody'] }
      - { rpc: searchTasks, params: ["${project:Web}", 'assignee:anybody status:open'] }
      - { rpc: searchTasks, params: ["${project:Web}", 'assignee:"Alice Archer"'] }
      - { rpc: searchTasks, params: ["${project:Web}", 'creator:bob'] }
      - { rpc: searchTasks, params: ["${project:Web}", 'subtask:assignee:bob'] }

  - name: by place
    covers: [search.attributes]
    steps:
      - { rpc: searchTasks, params: ["${project:Web}", 'column:Ready'] }
      - { rpc: searchTasks, params: ["${project:Web}", 'column:Backlog column:Done'] }
      - { rpc: searchTasks, params: ["${project:Web}", 'swimlane:Urgent'] }
      - { rpc: searchTasks, params: ["${project:Web}", 'project:Web status:closed'] }
      - { rpc: searchTasks, params: ["${project:Web}", 'project:Nowhere'] }

  - name: by words
    covers: [search.attributes]
    steps:
      - { rpc: searchTasks, params: ["${project:Web}", 'footer'] }
      - { rpc: searchTasks, params: ["${project:Web}", 'title:LOGO'] }
      - { rpc: searchTasks, params: ["${project:Web}", 'description:brand'] }
      - { rpc: searchTasks, params: ["${project:Web}", 'comment:square'] }
      - { rpc: searchTasks, params: ["${project:Web}", 'ref:ART-A'] }
      - { rpc: searchTasks, params: ["${project:Web}", 'ref:ART*'] }
      - { rpc: searchTasks, params: ["${project:Web}", '#${task:Footer}'] }
      - { rpc: searchTasks, params: ["${project:Web}", 'id:${task:Domain}'] }
      - { rpc: searchTasks, params: ["${project:Web}", 'nothing like it'] }

  - name: by label
    covers: [search.attributes]
    steps:
      - { rpc: searchTasks, params: ["${project:Web}", 'category:Design'] }
      - { rpc: searchTasks, params: ["${project:Web}", 'category:none'] }
      - { rpc: searchTasks, params: ["${project:Web}", 'color:red'] }
      - { rpc: searchTasks, params: ["${project:Web}", 'tag:brand'] }
      - { rpc: searchTasks, params: ["${project:Web}", 'tag:none'] }
      - { rpc: searchTasks, params: ["${project:Web}", 'link:blocks'] }
      - { rpc: searchTasks, params: ["${project:Web}", 'status:closed'] }

  - name: by number
    covers: [search.attributes]
    steps:
      - { rpc: searchTasks, params: ["${project:Web}", 'priority:2'] }
      - { rpc: searchTasks, params: ["${project:Web}", 'priority:<1'] }
      - { rpc: searchTasks, params: ["${project:Web}", 'score:>=4'] }
      - { rpc: searchTasks, params: ["${project:Web}", 'complexity:3'] }

  - name: by due and start date
    covers: [search.dates]
    steps:
      - { rpc: searchTasks, params: ["${project:Web}", 'due:2020-03-16'] }
      - { rpc: searchTasks, params: ["${project:Web}", 'due:<2030-01-01'] }
      - { rpc: searchTasks, params: ["${project:Web}", 'due:>=2030-01-01'] }
      - { rpc: searchTasks, params: ["${project:Web}", 'due:none'] }
      - { rpc: searchTasks, params: ["${project:Web}", 'started:2020-03-02'] }
      - { rpc: searchTasks, params: ["${project:Web}", 'started:>2020-03-03'] }

  - name: by the dates of its history
    covers: [search.dates]
    steps:
      - { rpc: searchTasks, params: ["${project:Web}", 'created:<2020-01-01'] }
      - { rpc: searchTasks, params: ["${project:Web}", 'created:>2020-01-01 color:red'] }
      - { rpc: searchTasks, params: ["${project:Web}", 'modified:>2020-01-01 color:blue'] }
      - { rpc: searchTasks, params: ["${project:Web}", 'moved:<2020-01-01'] }
      - { rpc: searchTasks, params: ["${project:Web}", 'completed:>2020-01-01'] }
      - { rpc: searchTasks, params: ["${project:Web}", 'createdRange:"2020-01-01..2020-12-31"'] }
      - { rpc: searchTasks, params: ["${project:Web}", 'completedRange:"2020-01-01..2089-12-31"'] }
      - { rpc: searchTasks, params: ["${project:Web}", 'modifiedRange:"2020-01-01..2089-12-31" color:red'] }
      - { rpc: searchTasks, params: ["${project:Web}", 'movedRange:"2020-01-01..2089-12-31" color:blue'] }

  - name: across projects
    covers: [search.global]
    as: bob-web
    steps:
      - use: own task
      - { rpc: addProjectUser, as: alice, params: ["${project:Own}", "${user:bob}"] }
      - get: /search?search=the
    finally: [{ use: drop own project }]

  - name: in the activity
    covers: [search.activity]
    as: alice-web
    steps:
      - { get: /search/activity, query: { search: "creator:bob project:Web" } }
      - { get: /search/activity, query: { search: "status:closed created:>2020-01-01" } }
      - { get: /search/activity, query: { search: footer } }

  - name: suggestions
    covers: [search.suggest]
    as: alice-web
    steps:
      - get: /?controller=TaskAjaxController&action=autocomplete&term=the&exclude_task_ids=${task:Footer}
      - get: /?controller=UserAjaxController&action=autocomplete&term=bo
      - get: /?controller=UserAjaxController&action=mention&project_id=${project:Web}&search=b
      - get: /?controller=GroupAjaxController&action=autocomplete&term=read

  - name: a member sees shared filters, and not private ones
    covers: [search.saved]
    as: alice-web
    steps:
      - use: own project
      - { rpc: addProjectUser, as: alice, params: ["${project:Own}", "${user:bob}"] }
      - post: /?controller=CustomFilterController&action=save&project_id=${project:Own}
        form: { csrf_token: "${csrf:form}", name: For all, filter: "color:red", is_shared: 1 }
      - post: /?controller=CustomFilterController&action=save&project_id=${project:Own}
        form: { csrf_token: "${csrf:form}", name: For me, filter: "assignee:me" }
      - sql: select id, name from custom_filters where project_id = ? order by name
        args: ["${project:Own}"]
        bind: { "filter:Shared": "$[0].id", "filter:Private": "$[1].id" }
      - { get: "/project/${project:Own}/customer-filters", as: bob-web }
    finally:
      # Removing a project leaves its filters, and SQLite may give its id to the next.
      - get: /?controller=CustomFilterController&action=remove&project_id=${project:Own}&filter_id=${filter:Shared}&csrf_token=${csrf:form}
      - get: /?controller=CustomFilterController&action=remove&project_id=${project:Own}&filter_id=${filter:Private}&csrf_token=${csrf:form}
      - use: drop own project
