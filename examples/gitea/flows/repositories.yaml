flows:
  - name: create a private repository
    covers: [repos.create]
    as: dana
    steps:
      - use: make dana
        bind: { "user:dana": "user:dana" }
      - goto: /repo/create
      - { fill: { role: textbox, name: Repository Name }, with: diary }
      - check: { role: checkbox, name: Make repository private }
      - click: { role: button, name: Create Repository }
      - url: /dana/diary
      - see: { text: Private }
      - sql: select owner_id, name, is_private, is_empty from repository where owner_id = ?
        args: ["${user:dana}"]
    finally:
      - use: purge dana

  - name: star a repository
    covers: [repos.stars]
    as: dana
    steps:
      - use: make dana's empty repo
        bind: { "user:dana": "user:dana", "repo:app": "repo:app" }
      - goto: /dana/app/issues
      - click: { role: button, name: Star }
      - see: { role: button, name: Unstar }
      - gone: { role: button, name: Star }
      - sql: select uid, repo_id, created_unix from star where repo_id = ?
        args: ["${repo:app}"]
    finally:
      - use: purge dana

  - name: a search finds only public repositories
    covers: [access.private, repos.search]
    as: anonymous
    steps:
      - goto: /explore/repos
      - see: { role: link, name: handbook }
      - { fill: { role: searchbox }, with: payroll }
      - press: Enter
      - url: /explore/repos?*q=payroll*
      - gone: { role: link, name: handbook }
      - absent: { role: link, name: payroll }
        reason: no flow signs in as a member of acme

  - name: a stranger may read but not manage
    covers: [access.anonymous, access.roles]
    as: dana
    steps:
      - use: make dana
        bind: { "user:dana": "user:dana" }
      - goto: /acme/handbook/issues/1
      - see: { role: textbox, name: Leave a comment }
      - absent: { role: button, name: Close Issue }
      - goto: /acme/handbook/settings
      - see: { text: 404 Not Found }
    finally:
      - use: purge dana
