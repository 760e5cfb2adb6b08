refuse: |-
  [deployment(0, {'hostPID': true}), deployment(0, {'containers': [{'securityContext': {'capabilities': {'add': ['SYS_ADMIN']}}}]})]

admit: |-
  [deployment(0, {'containers': [{'securityContext': {
    'allowPrivilegeEscalation': false, 'runAsNonRoot': true, 'capabilities': {'drop': ['ALL']}, 'seccompProfile': {'type': 'RuntimeDefault'}}}]})]

# The last ones are what the versions of the standards differ in.
edges: |-
  params.allow.hostPorts.map(range, string(range).split('-').map(end, [int(end), int(end) - 1, int(end) + 1])).flatten(2)
    .filter(port, 0 < port && port < 65536).map(port, deployment(0, {'containers': [{'ports': [{'containerPort': port, 'hostPort': port}]}]}))
  + params.allow.hostPaths.map(folder, deployment(0, {'volumes': [{'name': 'canary', 'hostPath': {'path': folder}}],
      'containers': [{'volumeMounts': [{'name': 'canary', 'mountPath': '/canary', 'readOnly': true}]}]}))
  + ['ip_local_reserved_ports', 'tcp_keepalive_time', 'tcp_rmem', 'tcp_notsent_lowat'].map(name,
      deployment(0, {'securityContext': {'sysctls': [{'name': 'net.ipv4.' + name, 'value': '1'}]}}))
  + [deployment(0, {'securityContext': {'seLinuxOptions': {'type': 'container_engine_t'}}}),
     deployment(0, {'containers': [{'livenessProbe': {'tcpSocket': {'host': 'canary.invalid', 'port': 1}}}]}),
     deployment(0, {'hostUsers': false, 'securityContext': {'runAsUser': 0}}),
     deployment(0, {'hostUsers': false, 'containers': [{'securityContext': {'procMount': 'Unmasked'}}]})]
