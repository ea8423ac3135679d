# What Gitea's spec does not say.
values:
  auto_init: true                  # or a repository has no branch, commit or file
  readme: Default
  scopes: ["read:user"]
  units: [repo.code]
  reviewers: ["${new:user}"]
operations:
  "POST */hooks": { type: gitea, config: { url: "https://example.invalid/hook", content_type: json } }
  "POST */pulls": { base: main, head: "${new:branch}" }
  "POST */pulls/{index}/reviews*": { event: COMMENT }
  "POST */tag_protections": { name_pattern: "v*", whitelist_usernames: [root] }
  "POST */statuses/{sha}": { state: success }
  "POST */oauth2": { redirect_uris: ["https://example.invalid/back"] }
  "PATCH */oauth2/{id}": { redirect_uris: ["https://example.invalid/again"] }
  "* */reactions": { content: heart }
  "* */issues/{index}/labels": { labels: ["${new:label.id}"] }
  "* */commits/{ref}/*": { ref: main }
  "GET */git/refs/{ref}": { ref: heads }
  "GET */compare/{basehead}": { basehead: main...main }
  "POST */file-contents": { files: [README.md] }
