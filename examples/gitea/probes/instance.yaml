probes:
  - name: the version has its usual shape
    covers: [instance.settings]
    as: anonymous
    steps:
      - get: /api/v1/version
        rules:
          - { path: $.version, match: shape, reason: the two releases differ in their number }

  - name: the settings are public
    covers: [instance.settings]
    as: anonymous
    steps:
      - get: /api/v1/settings/api
      - get: /api/v1/settings/repository
      - get: /api/v1/settings/attachment

  - name: templates are served by name
    covers: [instance.settings]
    as: anonymous
    steps:
      - get: /api/v1/label/templates/Default
      - get: /api/v1/gitignore/templates/Go
      - get: /api/v1/licenses/no-such-licence

  - name: Markdown is rendered with links to issues and users
    covers: [instance.markdown]
    steps:
      - post: /api/v1/repos/acme/handbook/markdown
        json: { Text: "**Done**, see #1 and ask @bob.", Mode: comment }
