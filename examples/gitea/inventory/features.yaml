# Gitea's features (model-labelled). Tests name these ids in `covers`.
features:
  - { id: accounts.sign-in, domain: Accounts, title: Sign in and out with a password }
  - { id: accounts.profile, domain: Accounts, title: Show and edit a profile }
  - { id: accounts.search, domain: Accounts, title: Search for users }
  - { id: accounts.emails, domain: Accounts, title: Keep several email addresses, partial: no address is confirmed by mail }
  - { id: accounts.follow, domain: Accounts, title: Follow users }
  - { id: accounts.tokens, domain: Accounts, title: "Issue, scope and revoke access tokens" }
  - { id: accounts.register, domain: Accounts, title: Sign up, excluded: the example makes every user through the admin API }
  - { id: accounts.recovery, domain: Accounts, title: Reset a forgotten password }
  - { id: accounts.second-factor, domain: Accounts, title: Two-factor sign-in and passkeys, partial: no passkeys or scratch codes }
  - { id: accounts.external, domain: Accounts, title: Sign in by LDAP or OAuth2, excluded: needs a directory or an identity provider }
  - { id: accounts.provider, domain: Accounts, title: Act as an OAuth2 provider, excluded: the example has no client application }
  - { id: accounts.keys, domain: Accounts, title: SSH and GPG keys, excluded: "start.sh turns SSH off, and the example has no signing key" }
  - { id: accounts.blocking, domain: Accounts, title: Block users, excluded: outside the example's sample }

  - { id: access.anonymous, domain: Access, title: Keep anonymous callers from writing }
  - { id: access.private, domain: Access, title: Hide private repositories }
  - { id: access.roles, domain: Access, title: Hold readers and writers to their rights }
  - { id: access.collaborators, domain: Access, title: Add and remove collaborators }
  - { id: access.csrf, domain: Access, title: Refuse forged forms }

  - { id: orgs.edit, domain: Organizations, title: Create and edit organizations }
  - { id: orgs.teams, domain: Organizations, title: Give rights through teams }
  - { id: orgs.members, domain: Organizations, title: Publish or hide membership }
  - { id: orgs.labels, domain: Organizations, title: Share labels across repositories }

  - { id: repos.create, domain: Repositories, title: Create a repository, partial: not from a template }
  - { id: repos.edit, domain: Repositories, title: Edit and rename a repository }
  - { id: repos.archive, domain: Repositories, title: Archive a repository }
  - { id: repos.topics, domain: Repositories, title: Set topics }
  - { id: repos.stars, domain: Repositories, title: Star and watch }
  - { id: repos.forks, domain: Repositories, title: Fork a repository, partial: a fork is never brought up to date }
  - { id: repos.search, domain: Repositories, title: Search for repositories }
  - { id: repos.transfer, domain: Repositories, title: Transfer a repository, excluded: outside the example's sample }
  - { id: repos.mirrors, domain: Repositories, title: Migrate and mirror, excluded: needs a second Git server }
  - { id: repos.webhooks, domain: Repositories, title: Call webhooks, partial: only for a new issue }

  - { id: code.read, domain: Code, title: Read and download files }
  - { id: code.edit, domain: Code, title: Commit changes to files }
  - { id: code.branches, domain: Code, title: "Create, compare and delete branches" }
  - { id: code.protection, domain: Code, title: Protect branches, partial: only commits and required approvals }
  - { id: code.tags, domain: Code, title: Tag commits }
  - { id: code.statuses, domain: Code, title: Report a commit's status }
  - { id: code.git, domain: Code, title: "Clone, push and LFS", excluded: needs a Git client }

  - { id: issues.lifecycle, domain: Issues, title: "Open, edit, close and delete issues" }
  - { id: issues.comments, domain: Issues, title: "Comment, with a history of edits" }
  - { id: issues.labels, domain: Issues, title: Label issues }
  - { id: issues.milestones, domain: Issues, title: Plan milestones }
  - { id: issues.deadlines, domain: Issues, title: Set deadlines }
  - { id: issues.reactions, domain: Issues, title: React to issues }
  - { id: issues.time, domain: Issues, title: Track time, partial: not with the stopwatch }
  - { id: issues.dependencies, domain: Issues, title: Depend on other issues }
  - { id: issues.locking, domain: Issues, title: Lock a conversation }
  - { id: issues.keywords, domain: Issues, title: Close issues from commits }
  - { id: issues.filter, domain: Issues, title: Filter issues }
  - { id: issues.attachments, domain: Issues, title: Attach files to issues, excluded: outside the example's sample }
  - { id: issues.projects, domain: Issues, title: Project boards, excluded: outside the example's sample }

  - { id: pulls.lifecycle, domain: Pull requests, title: Open and close pull requests }
  - { id: pulls.changes, domain: Pull requests, title: Read the changes }
  - { id: pulls.reviews, domain: Pull requests, title: Review and approve }
  - { id: pulls.merge, domain: Pull requests, title: Merge, partial: "not by rebase, and never with a conflict" }

  - { id: releases.publish, domain: Publishing, title: Publish releases with assets }
  - { id: releases.drafts, domain: Publishing, title: Draft releases }
  - { id: wiki.pages, domain: Publishing, title: "Write, revise and delete wiki pages" }
  - { id: packages.registry, domain: Publishing, title: Package registry, excluded: needs a package manager's client }
  - { id: actions.workflows, domain: Publishing, title: Run workflows, excluded: start.sh turns Actions off }

  - { id: activity.feed, domain: Activity, title: Activity feed }
  - { id: activity.syndication, domain: Activity, title: RSS and Atom feeds }
  - { id: activity.notifications, domain: Activity, title: Notifications, partial: only for a mention }
  - { id: activity.federation, domain: Activity, title: ActivityPub, excluded: federation is off by default }

  - { id: instance.settings, domain: Instance, title: "Version, settings and templates" }
  - { id: instance.markdown, domain: Instance, title: Render Markdown }
  - { id: instance.users, domain: Instance, title: Administer users }
  - { id: instance.console, domain: Instance, title: Administer from the console, partial: only making a user }
  - { id: instance.paging, domain: Instance, title: Page through lists }
  - { id: instance.errors, domain: Instance, title: Refuse bad requests }
  - { id: instance.maintenance, domain: Instance, title: Scheduled and manual maintenance, excluded: outside the example's sample }
