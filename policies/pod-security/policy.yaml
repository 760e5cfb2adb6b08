description: Enforces a level of the Pod Security Standards.

documentation: |
  ## Example

  ```yaml
  rules:
    sandboxed:
      policy: pod-security
      params:
        level: baseline
        allow: {hostPorts: ["7000-8000"], hostPaths: [/srv/maps]}
  exceptions:
    vpn:
      rules: [sandboxed]
      namespaces: [team-a]
      containers: [tunnel]
      validations: [capabilities]
      reason: the tunnel needs NET_ADMIN
  ```

  ```
  sandboxed: container "game" hostPort 22 is not allowed; use 7000-8000
  ```

  ## Details

  - With no `allow`, it decides as `k8s.io/pod-security-admission` does, on any cluster. Unlike that, it refuses the workload
    as well as its Pods, so a value that only a webhook adds to the Pod must be in the template too.
  - An allowed path covers all that is under it, where every mount of the volume is `readOnly`. That does not keep a
    container from using a socket there, so allow no folder that holds one.
  - As with the built-in admission, an old violator's Pod can be updated, but cannot get a new image or a debug container.

kinds: workloads
matchConstraints:
  resourceRules:
    - apiGroups: [""]
      apiVersions: [v1]
      operations: [UPDATE]
      resources: [pods/ephemeralcontainers]

parameters:
  level:
    type: string
    enum: [baseline, restricted]
    required: true
    description: The level. `restricted` includes `baseline`.
  version:
    type: string
    enum: [latest, v1.24, v1.25, v1.26, v1.27, v1.28, v1.29, v1.30, v1.31, v1.32, v1.33, v1.34, v1.35, v1.36]
    default: latest
    description: The version of the standards. `latest` is the newest that this release knows.
  allow:
    type: object
    properties:
      hostPorts:
        type: array
        items: {type: portRange}
        description: Host ports, and ranges of them, that may be used.
      hostPaths:
        type: array
        items: {type: string, pattern: '^/([^/\s*]*[^/\s*.][^/\s*]*/?)*$', hint: "write an absolute path, without * or .."}
        description: Folders of the node that may be mounted read-only.

refuseRestarts: true
# In a Pod, the API server lets nothing else change that is judged.
judges: |-
  !variables.isPod ? variables.podSpec : dyn(['containers', 'initContainers', 'ephemeralContainers'].map(key,
    listAt(variables.podSpec, key).map(c, [c.?image.orValue(dyn(null)), c.?securityContext.orValue(dyn(null))])))

variables:
  - name: restricted
    expression: params.level == 'restricted'

  - name: before35
    expression: "!(params.version in ['v1.35', 'v1.36', 'latest'])"

  - name: isWindows
    description: Whether the restricted checks that only Linux has are left out.
    expression: variables.restricted && params.version != 'v1.24' && variables.podSpec.?os.?name.orValue('') == 'windows'

  - name: mapsUsers
    description: Whether root in the Pod is nobody on the node, and the standards know that.
    expression: "!variables.before35 && variables.podSpec.?hostUsers.orValue(true) == false"

  - name: pod
    description: The Pod, in the form of an entry of `each`.
    expression: holder('', 'the Pod', variables.podSpec)

  - name: each
    description: Each container, with its name, what to call it, and its security context.
    expression: variables.allContainers.map(c, ofContainer(c, called(c)))

  - name: all
    expression: "[variables.pod] + variables.each"

  - name: annotations
    expression: |-
      (variables.isPod ? object : variables.podTemplate).?metadata.?annotations.orValue(dyn(null))

  - name: unconfined
    description: The names for which an annotation gives an AppArmor profile that is not allowed.
    expression: |-
      variables.annotations == null ? [] : variables.annotations.map(key, key.startsWith('container.apparmor.security.beta.kubernetes.io/')
        && variables.annotations[key] != null && !variables.annotations[key].matches('^(runtime/default$|localhost/|$)'), string(key).substring(47))

  - name: hasStrayProfile
    description: Whether one of those is no container's name.
    expression: variables.unconfined.exists(name, !variables.each.exists(c, c.name == name))

  - name: safeSources
    description: The types of volume that need nothing of the node.
    expression: "['configMap', 'csi', 'downwardAPI', 'emptyDir', 'ephemeral', 'image', 'persistentVolumeClaim', 'projected', 'secret']"

  - name: volumes
    description: The volumes whose type must be judged.
    expression: |-
      listAt(variables.podSpec, 'volumes').filter(v, !variables.restricted
        || variables.safeSources.all(source, v[?source].orValue(dyn(null)) == null))

  - name: hostPaths
    description: The hostPath volumes.
    expression: variables.volumes.filter(v, v.?hostPath.orValue(dyn(null)) != null)

  - name: hostPathNames
    expression: variables.hostPaths.map(v, called(v))

  - name: mounted
    description: The names of the volumes that some container mounts.
    expression: |-
      variables.each.map(c, listAt(c.spec, 'volumeMounts').map(m, called(m)).join('/')).join('/').split('/')

  - name: hostMounts
    description: Each container, and its mounts of hostPath volumes. The Pod has a harmless one for each that none mounts.
    expression: |-
      size(variables.hostPaths) == 0 ? []
        : variables.hostPathNames.map(name, !(name in variables.mounted), [dyn(variables.pod), dyn([{'name': dyn(name), 'readOnly': dyn(true)}])])
          + variables.each.map(c, [dyn(c), dyn(listAt(c.spec, 'volumeMounts').filter(m, called(m) in variables.hostPathNames))])

  - name: readable
    description: The names of the volumes whose path is allowed.
    expression: variables.hostPaths.map(v, isAllowedPath(v.hostPath.?path.orValue('')), v.name)

  - name: sysctls
    description: The safe ones.
    expression: |-
      ['kernel.shm_rmid_forced'] + (['ip_local_port_range', 'tcp_syncookies', 'ping_group_range', 'ip_unprivileged_port_start']
        + (params.version in ['v1.24', 'v1.25', 'v1.26'] ? [] : ['ip_local_reserved_ports'])
        + (params.version in ['v1.24', 'v1.25', 'v1.26', 'v1.27', 'v1.28'] ? []
          : ['tcp_keepalive_time', 'tcp_fin_timeout', 'tcp_keepalive_intvl', 'tcp_keepalive_probes'])
        + (params.version in ['v1.32', 'v1.33', 'v1.34', 'v1.35', 'v1.36', 'latest'] ? ['tcp_rmem', 'tcp_wmem'] : [])
      ).map(name, 'net.ipv4.' + name)

  - name: capabilities
    description: Those that may be added.
    expression: |-
      variables.restricted ? ['NET_BIND_SERVICE'] : ['AUDIT_WRITE', 'CHOWN', 'DAC_OVERRIDE', 'FOWNER', 'FSETID', 'KILL', 'MKNOD',
        'NET_BIND_SERVICE', 'SETFCAP', 'SETGID', 'SETPCAP', 'SETUID', 'SYS_CHROOT']

  - name: seLinuxTypes
    expression: |-
      ['container_t', 'container_init_t', 'container_kvm_t']
        + (params.version in ['v1.31', 'v1.32', 'v1.33', 'v1.34', 'v1.35', 'v1.36', 'latest'] ? ['container_engine_t'] : [])

functions:
  - name: called
    description: As nameOf, and shorter, since no Pod can be made where a name is no text.
    params: [entry]
    expression: string(entry.?name.orValue(''))

  - name: holder
    params: [name, who, spec]
    expression: "{'name': name, 'who': who, 'spec': spec, 'context': spec.?securityContext.orValue(dyn(null))}"

  - name: ofContainer
    description: An entry whose name is never that of the Pod.
    params: [c, name]
    expression: |-
      holder(name == '' ? '?' : name, 'container "' + name + '"', c)

  - name: isProfile
    description: Whether a seccomp or AppArmor profile confines.
    params: [profile]
    expression: profile.?type.orValue('') in ['RuntimeDefault', 'Localhost']

  - name: isAllowedPath
    params: [path]
    expression: |-
      params.allow.hostPaths.exists(folder, (path + '/').startsWith(folder.endsWith('/') ? folder : folder + '/') && !('..' in path.split('/')))

  - name: pathOf
    params: [mount]
    expression: string(variables.hostPaths[variables.hostPathNames.indexOf(mount.name)].hostPath.?path.orValue(''))

validations:
  - id: host-process
    description: "`windowsOptions.hostProcess` is not true."
    forEach: {c: variables.all}
    container: c.name
    expression: c.context.?windowsOptions.?hostProcess.orValue(false) != true
    field: "['$container', 'securityContext', 'windowsOptions', 'hostProcess']"
    message: hostProcess is not allowed
    messageExpression: c.who + ' sets windowsOptions.hostProcess to true; remove it'

  - id: host-namespaces
    description: "`hostNetwork`, `hostPID` and `hostIPC` are not true."
    forEach: {key: "['hostNetwork', 'hostPID', 'hostIPC']"}
    expression: variables.podSpec[?key].orValue(dyn(false)) != true
    field: "['$pod', 'spec', key]"
    message: a host namespace is not allowed
    messageExpression: |-
      'the Pod sets ' + key + ' to true; remove it'

  - id: privileged
    description: No container is privileged.
    forEach: {c: variables.each}
    container: c.name
    expression: c.context.?privileged.orValue(false) != true
    field: "['$container', 'securityContext', 'privileged']"
    message: privileged is not allowed
    messageExpression: c.who + ' sets privileged to true; remove it'

  - id: capabilities
    description: Only the default capabilities are added, and for `restricted` only `NET_BIND_SERVICE`.
    forEach: {c: variables.each, name: "c.context.?capabilities.?add.orValue(dyn(null)) == null ? dyn([]) : c.context.capabilities.add"}
    container: c.name
    expression: name in variables.capabilities || variables.isWindows
    field: "['$container', 'securityContext', 'capabilities', 'add', string(name)]"
    message: a capability is not allowed
    messageExpression: c.who + ' adds the capability ' + string(name) + '; add only ' + variables.capabilities.join(', ')

  - id: host-paths
    description: A hostPath volume is under `allow.hostPaths`, and mounted read-only.
    forEach: {h: variables.hostMounts, mount: "h[1]"}
    container: h[0].name
    expression: |-
      size(params.allow.hostPaths) > 0 && mount.?readOnly.orValue(false) == true && mount.name in variables.readable
    field: "['$pod', 'spec', 'volumes', string(mount.name), 'hostPath']"
    message: a hostPath volume is not allowed
    messageExpression: |-
      h[0].who + ' has the hostPath ' + pathOf(mount) + ' in volume "' + mount.name + '"; '
        + (size(params.allow.hostPaths) == 0 ? 'use another type of volume' : 'mount only ' + params.allow.hostPaths.join(', ') + ', with readOnly')

  - id: host-ports
    description: Each host port is in `allow.hostPorts`.
    forEach: {c: variables.each, port: "listAt(c.spec, 'ports').map(p, p.?hostPort.orValue(dyn(null)))"}
    container: c.name
    expression: |-
      port == null || port == 0 || params.allow.hostPorts.exists(range, int(range.find('^[0-9]+')) <= port && port <= int(range.find('[0-9]+$')))
    field: "['$container', 'ports', string(port), 'hostPort']"
    message: a host port is not allowed
    messageExpression: |-
      c.who + ' hostPort ' + string(port) + ' is not allowed; '
        + (size(params.allow.hostPorts) == 0 ? 'remove it' : 'use ' + params.allow.hostPorts.join(', '))

  - id: probe-hosts
    description: From v1.34, no probe or lifecycle hook names a host.
    forEach:
      c: "params.version in ['v1.34', 'v1.35', 'v1.36', 'latest'] ? variables.each : []"
      key: "['livenessProbe', 'readinessProbe', 'startupProbe', 'postStart', 'preStop']"
    container: c.name
    expression: |-
      ['httpGet', 'tcpSocket'].all(how,
        (key.endsWith('Probe') ? c.spec : c.spec.?lifecycle.orValue(dyn(null)))[?key][?how].?host.orValue(dyn(null)) in [dyn(null), dyn('')])
    field: "key.endsWith('Probe') ? ['$container', key] : ['$container', 'lifecycle', key]"
    message: a probe's host is not allowed
    messageExpression: c.who + ' names a host in its ' + key + '; remove it'

  - id: apparmor
    description: An AppArmor profile, in a field or an annotation, is the runtime's default or a local one.
    forEach: {c: variables.all}
    container: c.name
    expression: |-
      (c.context.?appArmorProfile.orValue(dyn(null)) == null || isProfile(c.context.appArmorProfile))
        && (c.name == '' ? !variables.hasStrayProfile : !(c.name in variables.unconfined))
    field: "['$container', 'securityContext', 'appArmorProfile']"
    message: an AppArmor profile is not allowed
    messageExpression: c.who + ' has an AppArmor profile that may not confine it; use RuntimeDefault or Localhost'

  - id: selinux
    description: SELinux options have no user or role, and one of the container types.
    forEach: {c: variables.all, key: "c.context.?seLinuxOptions.hasValue() ? ['type', 'user', 'role'] : []"}
    container: c.name
    expression: |-
      c.context.seLinuxOptions[?key].orValue(dyn(null)) in [dyn(null), dyn('')] || key == 'type' && c.context.seLinuxOptions.type in variables.seLinuxTypes
    field: "['$container', 'securityContext', 'seLinuxOptions', key]"
    message: an SELinux option is not allowed
    messageExpression: |-
      c.who + ' sets the SELinux ' + key + ' to "' + string(c.context.seLinuxOptions[key]) + '"; remove it'
        + (key == 'type' ? ', or use ' + variables.seLinuxTypes.join(', ') : '')

  - id: proc-mount
    description: "`procMount` is `Default`. From v1.35, `baseline` lets a Pod with `hostUsers: false` unmask it."
    forEach: {c: variables.each}
    container: c.name
    expression: |-
      c.context.?procMount.orValue(dyn(null)) in [dyn(null), dyn('Default')] || !variables.restricted && variables.mapsUsers
    field: "['$container', 'securityContext', 'procMount']"
    message: procMount must be Default
    messageExpression: c.who + ' sets procMount to "' + string(c.context.procMount) + '"; remove it'

  - id: seccomp
    description: A seccomp profile is `RuntimeDefault` or `Localhost`. For `restricted`, each container has one, or the Pod does.
    forEach: {c: variables.all}
    container: c.name
    expression: |-
      variables.isWindows || (c.context.?seccompProfile.orValue(dyn(null)) != null ? isProfile(c.context.seccompProfile)
        : !variables.restricted || c.name == '' || variables.pod.context.?seccompProfile.orValue(dyn(null)) != null)
    field: "['$container', 'securityContext', 'seccompProfile']"
    message: a seccomp profile is missing or not allowed
    messageExpression: |-
      c.who + ' seccompProfile.type is ' + string(c.context.?seccompProfile.?type.orValue('missing')) + '; set it to RuntimeDefault or Localhost'

  - id: sysctls
    description: Only the safe sysctls are set.
    forEach: {s: "listAt(variables.pod.context, 'sysctls')"}
    expression: s.?name.orValue('') in variables.sysctls
    field: "['$pod', 'spec', 'securityContext', 'sysctls', nameOf(s)]"
    message: a sysctl is not allowed
    messageExpression: |-
      'the Pod sets the sysctl "' + called(s) + '"; set only ' + variables.sysctls.join(', ')

  - id: volume-types
    description: For `restricted`, each volume is of a type that needs nothing of the node, or an allowed hostPath.
    forEach: {v: "variables.restricted ? variables.volumes : []"}
    expression: v.?hostPath.orValue(dyn(null)) != null
    field: "['$pod', 'spec', 'volumes', nameOf(v)]"
    message: a volume's type is not allowed
    messageExpression: |-
      'volume "' + called(v) + '" has a type that is not allowed; use ' + variables.safeSources.join(', ')

  - id: privilege-escalation
    description: For `restricted`, `allowPrivilegeEscalation` is false.
    forEach: {c: "variables.restricted ? variables.each : []"}
    container: c.name
    expression: c.context.?allowPrivilegeEscalation.orValue(true) == false || variables.isWindows
    field: "['$container', 'securityContext', 'allowPrivilegeEscalation']"
    message: allowPrivilegeEscalation must be false
    messageExpression: c.who + ' may gain privileges; set allowPrivilegeEscalation to false'

  - id: run-as-non-root
    description: For `restricted`, `runAsNonRoot` is true in each container or in the Pod, and false nowhere.
    forEach: {c: "variables.restricted ? variables.all : []"}
    container: c.name
    expression: |-
      variables.mapsUsers || (c.context.?runAsNonRoot.orValue(dyn(null)) != null ? c.context.runAsNonRoot == true
        : c.name == '' || variables.pod.context.?runAsNonRoot.orValue(dyn(null)) != null)
    field: "['$container', 'securityContext', 'runAsNonRoot']"
    message: runAsNonRoot must be true
    messageExpression: c.who + ' may run as root; set runAsNonRoot to true'

  - id: run-as-user
    description: For `restricted`, `runAsUser` is not 0.
    forEach: {c: "variables.restricted ? variables.all : []"}
    container: c.name
    expression: c.context.?runAsUser.orValue(1) != 0 || variables.mapsUsers
    field: "['$container', 'securityContext', 'runAsUser']"
    message: runAsUser must not be 0
    messageExpression: c.who + ' sets runAsUser to 0; use any other user'

  - id: drop-capabilities
    description: For `restricted`, each container drops `ALL` capabilities.
    forEach: {c: "variables.restricted ? variables.each : []"}
    container: c.name
    expression: |-
      c.context.?capabilities.?drop.orValue(dyn(null)) != null && 'ALL' in c.context.capabilities.drop || variables.isWindows
    field: "['$container', 'securityContext', 'capabilities', 'drop']"
    message: capabilities.drop must have ALL
    messageExpression: c.who + ' keeps the default capabilities; set capabilities.drop to [ALL]'
