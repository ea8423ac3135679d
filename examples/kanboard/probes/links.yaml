probes:
  - name: a link shows from both ends
    covers: [links.tasks]
    steps:
      - use: own task
      - { rpc: createTask, params: [Buy paint, "${project:Own}"], bind: { "task:Paint": $.result } }
      - rpc: createTaskLink
        params: ["${task:Paint}", "${task:Own}", "${label:blocks}"]
        bind: { "link:Paint": $.result }
      - { rpc: getTaskLinkById, params: ["${link:Paint}"] }
      - { rpc: getAllTaskLinks, params: ["${task:Own}"] }
      - { rpc: getAllTaskLinks, params: ["${task:Paint}"] }
      - { rpc: updateTaskLink, params: ["${link:Paint}", "${task:Paint}", "${task:Own}", "${label:relates to}"] }
      - { rpc: getAllTaskLinks, params: ["${task:Own}"] }
      - { rpc: getAllTaskLinks, params: ["${task:Paint}"] }
      - { rpc: removeTaskLink, params: ["${link:Paint}"] }
      - { rpc: getAllTaskLinks, params: ["${task:Own}"] }
      - { rpc: getAllTaskLinks, params: ["${task:Paint}"] }
      - sql: select event_name, task_id from project_activities where project_id = ? order by id
        args: ["${project:Own}"]
    finally: [{ use: drop own project }]

  - name: a label and its opposite
    covers: [links.labels]
    as: admin
    steps:
      - { rpc: createLink, params: [precedes, follows], bind: { "label:precedes": $.result } }
      - { rpc: getLinkById, params: ["${label:precedes}"] }
      - { rpc: getLinkByLabel, params: [follows], bind: { "label:follows": $.result.id } }
      - { rpc: getOppositeLinkId, params: ["${label:precedes}"] }
      - { rpc: getOppositeLinkId, params: ["${label:relates to}"] }
      - { rpc: createLink, params: [blocks] }
      - { rpc: createLink, params: [same, same] }
      - { rpc: updateLink, params: ["${label:precedes}", "${label:follows}", comes before] }
      - { rpc: getLinkById, params: ["${label:precedes}"] }
      - { rpc: removeLink, params: ["${label:precedes}"] }
      - { rpc: getLinkById, params: ["${label:precedes}"] }
      - { rpc: getLinkById, params: ["${label:follows}"] }
    finally:
      - { rpc: removeLink, params: ["${label:follows}"] }

  - name: kinds of external link
    covers: [links.external]
    steps:
      - rpc: getExternalTaskLinkTypes
      - { rpc: getExternalTaskLinkProviderDependencies, params: [weblink] }
      - { rpc: getExternalTaskLinkProviderDependencies, params: [carrier pigeon] }

  - name: add, change and remove an external link
    covers: [links.external]
    steps:
      - use: own task
      - rpc: createExternalTaskLink
        params: ["${task:Own}", "file:///plans/fence.pdf", related]
        bind: { "url:Plan": $.result }
      - { rpc: getExternalTaskLinkById, params: ["${task:Own}", "${url:Plan}"] }
      - { rpc: createExternalTaskLink, params: ["${task:Own}", not a link, related] }
      - { rpc: updateExternalTaskLink, params: ["${task:Own}", "${url:Plan}", The plan, "file:///plans/gate.pdf"] }
      - { rpc: getAllExternalTaskLinks, params: ["${task:Own}"] }
      - { rpc: removeExternalTaskLink, params: ["${task:Own}", "${url:Plan}"] }
      - { rpc: getAllExternalTaskLinks, params: ["${task:Own}"] }
    finally: [{ use: drop own project }]
