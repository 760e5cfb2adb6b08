# OpenKruise Game, API v1alpha1. Read from pkg/controllers/gameserverset and pkg/util.

# The set makes an Advanced StatefulSet of its own name. The network's settings become annotations of the Pod template.
- group: game.kruise.io
  kind: GameServerSet
  resource: gameserversets
  podTemplate: [spec, gameServerTemplate]
  replicas: [spec, replicas]
  controllerUsers: ["system:serviceaccount:kruise-game-system:kruise-game-controller-manager"]
  ownerLabel: game.kruise.io/owner-gss
  rollsOn:
    - [spec, gameServerTemplate, metadata]
    - [spec, gameServerTemplate, spec]
    - [spec, gameServerTemplate, volumeClaimTemplates]
    - [spec, network]
