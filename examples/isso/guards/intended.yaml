# How the Rust rewrite differs from the Python app throughout. The README says which of these look like its bugs.
format: 1
intended:
  - { gone: headers.access-control-allow-headers, reason: The rewrite never sends it }
  - { gone: headers.access-control-expose-headers, reason: The rewrite never sends it }
  - { error_body: 4xx, becomes: "*", reason: Errors are plain text }
  - { status: 400, becomes: 422, step: "*of another type", reason: JSON of the wrong type is 422 }
  - { value: null, becomes: 0, at: $..notification, reason: No notification is 0 }
  - { new: "$[*].notification", step: "*/latest*", reason: The latest comments have all fields }
  - { new: $..hash, reason: Every comment has its author's hash }
  - { new: "$.config['website-field']", reason: A new setting }
  - { value: "4505c1eeda98", becomes: "306133d23c87", at: $..hash, reason: The client's address is lost }
  - { value: "127.0.0.0", becomes: "0.0.0.0", at: $..remote_addr, reason: The client's address is lost }
  - { opaque: $..voters.sha256, reason: The client's address is lost }
  - { gone: $.message, step: "*like*", reason: A vote that is not counted says nothing }
  - { value: "https://cleo.example", becomes: null, at: $..website, reason: An edit clears what it leaves out }
  - { times: iso, at: $.feed..updated, reason: The feed has whole seconds }
  - { value: text/xml, becomes: application/atom+xml, at: headers.content-type, reason: The feed has its own type }
  - { gone: headers.etag, step: "*/feed*", reason: The feed is not cached }
  - { gone: headers.last-modified, step: "*/feed*", reason: The feed is not cached }
  - { new: $.title, step: ["*/delete/*", "*/edit/*"], reason: The page that asks has a title }
  - { value: text/plain, becomes: application/json, at: headers.content-type, step: "*/delete/*", reason: It gives counts }
  - { value: Comment has been deleted, becomes: { counts: { "1": 2 } }, reason: It gives counts }
