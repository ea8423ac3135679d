# A journey is covered when a test opens its page.
journeys:
  - { id: /login, title: Sign in }
  - { id: /, title: Projects }
  - { id: "/board/{id}", title: A board }
  - { id: "/board/{id}/new", title: New task }
  - { id: "/board/{id}/workload", title: Workload }
  - { id: "/tasks/{id}", title: A task }
