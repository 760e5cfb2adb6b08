# Agones 1.60, with its chart's default values. Read from pkg/apis/agones/v1, pkg/fleets and pkg/gameservers.

# A Fleet makes a new GameServerSet whenever anything in spec.template differs. The set and its GameServers get the labels
# of spec.template.metadata.
- group: agones.dev
  kind: Fleet
  resource: fleets
  podTemplate: [spec, template, spec, template]
  replicas: [spec, replicas]
  rollsOn: [[spec, template]]
  copiedLabels: [spec, template, metadata, labels]
  agonesSpec: [spec, template, spec]
  controllerUsers: &users ["system:serviceaccount:agones-system:agones-controller"]
  podLabels: &labels {agones.dev/role: gameserver}
  fills: &fills {serviceAccountName: agones-sdk}
  injected: &sidecar
    - name: agones-gameserver-sidecar
      image: us-docker.pkg.dev/agones-images/release/agones-sdk:1.60.0
      restartPolicy: Always
      resources: {requests: {cpu: 30m}}
      securityContext: {allowPrivilegeEscalation: false, runAsNonRoot: true, runAsUser: 1000}

- group: agones.dev
  kind: GameServerSet
  resource: gameserversets
  podTemplate: [spec, template, spec, template]
  replicas: [spec, replicas]
  rollsOn: [[spec, template, spec, template, spec]]
  copiedLabels: [spec, template, metadata, labels]
  agonesSpec: [spec, template, spec]
  # Kubernetes' generated names have no vowels, so no pattern takes a word for one.
  nameSuffix: "-[bcdfghj-np-tv-xz24-9]{5}$"
  controllerUsers: *users
  podLabels: *labels
  fills: *fills
  injected: *sidecar

# The controller writes the ports that it allocates into the GameServer's spec.
- group: agones.dev
  kind: GameServer
  resource: gameservers
  podTemplate: [spec, template]
  rollsOn: [[spec, template, spec]]
  agonesSpec: [spec]
  nameSuffix: "(-[bcdfghj-np-tv-xz24-9]{5}){1,2}$"
  controllerUsers: *users
  podLabels: *labels
  fills: *fills
  injected: *sidecar
