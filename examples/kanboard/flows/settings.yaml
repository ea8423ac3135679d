flows:
  - name: see the version
    covers: [settings.about]
    as: admin-web
    steps:
      - goto: /settings
      - see: { role: listitem, containing: Application version }

  - name: switch off the reset of passwords
    covers: [settings.application]
    as: admin-web
    steps:
      - goto: /settings/application
      - uncheck: { label: "Enable \"Forget Password\"" }
      - click: { role: button, name: Save }
      - { get: /forgot-password, as: anonymous }
    finally:
      - post: /?controller=ConfigController&action=save&redirect=application
        form: { csrf_token: "${csrf:form}", password_reset: 1 }

  - name: choose the default colour
    covers: [settings.projects]
    as: admin-web
    steps:
      - goto: /settings/project
      - { select: { label: Default task color }, option: Green }
      - click: { role: button, name: Save }
      - { rpc: getDefaultTaskColor, as: admin }
    finally:
      - use: restore the project settings

  - name: set the highlight period
    covers: [settings.board]
    as: admin-web
    steps:
      - goto: /settings/board
      - { fill: { label: Task highlight period }, with: "600" }
      - click: { role: button, name: Save }
      - sql: select value from settings where option = 'board_highlight_period'
    finally:
      - post: /?controller=ConfigController&action=save&redirect=board
        form: { csrf_token: "${csrf:form}", board_highlight_period: 172800 }

  - name: see the tokens
    covers: [settings.tokens]
    as: admin-web
    steps:
      - goto: /settings/api
      - snapshot: page
      - goto: /settings/webhook
      - snapshot: page

  - name: set a currency's rate
    covers: [settings.currencies]
    as: admin-web
    steps:
      - goto: /settings/currencies
      - click: { role: link, name: Add or change currency rate }
      - { fill: { label: Rate }, with: "1.25" }
      - click: { role: button, name: Save }
      - snapshot: { role: table }

  - name: change the reference currency
    covers: [settings.currencies]
    as: admin-web
    steps:
      - goto: /settings/currencies
      - click: { role: link, name: Change reference currency }
      - { select: { label: Reference currency }, option: EUR - Euro }
      - click: { role: button, name: Save }
      - sql: select value from settings where option = 'application_currency'
    finally:
      - post: /?controller=CurrencyController&action=update
        form: { csrf_token: "${csrf:form}", application_currency: USD }

  - name: add a global tag
    covers: [tags.global]
    as: admin-web
    steps:
      - goto: /settings/tags
      - click: { role: link, name: Add new tag }
      - { fill: { label: Name }, with: everywhere }
      - click: { role: button, name: Save }
      - sql: select id, name from tags where project_id = 0
        bind: { "tag:everywhere": "$[0].id" }
    finally:
      - { rpc: removeTag, as: app, params: ["${tag:everywhere}"] }

  - name: add a link label
    covers: [links.labels]
    as: admin-web
    steps:
      - goto: /settings/links/labels
      - click: { role: link, name: Add link label }
      - { fill: { label: Label }, with: resembles }
      - click: { role: button, name: Save }
      - { rpc: getLinkByLabel, as: admin, params: [resembles], bind: { "label:resembles": $.result.id } }
    finally:
      - { rpc: removeLink, as: admin, params: ["${label:resembles}"] }

  - name: rename a link label
    covers: [links.labels]
    as: admin-web
    steps:
      - { rpc: createLink, as: admin, params: [resembles], bind: { "label:resembles": $.result } }
      - goto: /settings/links/labels
      - click: { role: link, name: Edit, within: { role: row, containing: resembles } }
      - { fill: { label: Label }, with: recalls }
      - click: { role: button, name: Save }
      - { rpc: getLinkById, as: admin, params: ["${label:resembles}"] }
    finally:
      - { rpc: removeLink, as: admin, params: ["${label:resembles}"] }
