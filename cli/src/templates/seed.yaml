# The data that every test starts from, made through the app's own API.
# `bind` gives a generated value a name that later steps can use.
seed:
#  - post: /api/projects
#    json: { name: Web }
#    bind: { "project:Web": $.id }

# Reads of that data: the golden master.
snapshot:
#  - get: /api/projects/${project:Web}
