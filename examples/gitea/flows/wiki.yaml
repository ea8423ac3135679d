flows:
  - name: write the first page
    covers: [wiki.pages]
    as: dana
    steps:
      - use: make dana's empty repo
        bind: { "user:dana": "user:dana", "repo:app": "repo:app" }
      - goto: /dana/app/wiki?action=_new
      - { fill: { role: textbox, name: Page title }, with: House rules }
      - { fill: { role: textbox, name: Page content }, with: "Shoes off, **please**." }
      - click: { role: button, name: Save Page }
      - url: /dana/app/wiki/House-rules
      - snapshot: { role: paragraph, containing: Shoes }
    finally:
      - use: purge dana
