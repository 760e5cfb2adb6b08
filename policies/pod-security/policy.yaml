description: Enforces a level of the Pod Security Standards.

documentation: |
  ## Example

  This rule enforces the level `baseline`, but lets game servers use a range of host ports and read one folder of the node. The
  exception lets one container add capabilities.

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

  This is the message for another host port:

  ```text
  sandboxed: container "game" hostPort 22 is not allowed; use 7000-8000
  ```

  ## Details

  - Without `allow`, the rule decides on a Pod as Kubernetes' own Pod Security Admission does, on a cluster of any version.
  - Pod Security Admission only warns about a workload, but this rule refuses the workload as well as its Pods. So a Pod template must
    state all that `restricted` asks for, unless its tier's [`podDefaults`](../pod-defaults.md) have it.
  - An allowed path covers all that is under it, as long as every mount of the volume is `readOnly`. A container can still use
    a socket in a read-only folder, so allow no folder that holds one.
  - A Pod that is older than the rule can be updated, but it cannot get a new image or a new container.
  - The checks of `hostCgroupNamespace` and `cgroupOptions` hold for every `version`, as they do in Kubernetes 1.38.

kinds: workloads

parameters:
  level:
    type: string
    enum: [baseline, restricted]
    required: true
    direction: {more: tightens}
    description: The level. `restricted` includes `baseline`.
  version:
    type: string
    enum: [latest, v1.24, v1.25, v1.26, v1.27, v1.28, v1.29, v1.30, v1.31, v1.32, v1.33, v1.34, v1.35, v1.36, v1.37, v1.38]
    default: latest
    direction: {more: both}
    description: The version of the standards. `latest` is the newest that this release knows.
  allow:
    type: object
    properties:
      hostPorts:
        type: array
        items: {type: portRange}
        direction: {more: loosens}
        description: Host ports, and ranges of them, that may be used.
      hostPaths:
        type: array
        items: {type: string, pattern: '^/([^/\s*]*[^/\s*.][^/\s*]*/?)*$', hint: "write an absolute path, without * or .."}
        direction: {more: loosens, as: paths}
        description: Folders of the node that may be mounted read-only.

# An update that leaves this unchanged passes. In a Pod, the API server lets nothing else change that the standards judge.
judges: |-
  !variables.isPod ? variables.podSpec
    : dyn(variables.allContainers.map(c, ['name', 'image', 'securityContext', 'volumeMounts'].map(key, c[?key].orValue(dyn(null)))))

# A custom kind's template may hold null for any field, and null counts as missing. So a flag is compared with true, and
# listAt gives an empty list for null.
variables:
  - name: restricted
    expression: params.level == 'restricted'

  - name: podAndContainers
    description: All that has a securityContext, which is the Pod's spec and each container.
    expression: "[variables.podSpec] + variables.allContainers"

  - name: statedContainers
    description: The containers, and what a custom kind's patches state for them. The checks for a missing value skip those.
    expression: joined(variables.allContainers, variables.patchContainers)

  - name: podContext
    expression: variables.podSpec.?securityContext.orValue({})

  - name: isWindows
    description: Whether the checks of `restricted` that only make sense on Linux are left out.
    expression: variables.restricted && since('v1.25') && variables.podSpec.?os.?name.orValue('') == 'windows'

  - name: hasOwnUsers
    description: Whether the Pod has a user namespace, so that its root is nobody on the node.
    expression: since('v1.35') && finalField('hostUsers').orValue(true) == false

  - name: annotations
    expression: "listAt((variables.isPod ? object : variables.podTemplate).?metadata.orValue({}), 'annotations')"

  - name: unconfinedNames
    description: |-
      The containers for which an annotation gives an AppArmor profile that is not allowed. One that names no container
      counts against the Pod, whose name here is ''.
    expression: |-
      variables.annotations
        .filter(key, key.startsWith('container.apparmor.security.beta.kubernetes.io/')
          && variables.annotations[key] != null && !variables.annotations[key].matches('^(runtime/default$|localhost/|$)'))
        .map(key, key.split('/', 2)[1])
        .map(name, variables.allContainers.exists(c, nameOf(c) == name) ? name : '')

  - name: volumes
    description: The volumes to judge. `restricted` judges a volume by its type alone, so one of a safe type passes.
    expression: |-
      joined(listAt(variables.podSpec, 'volumes'), variables.patchVolumes).filter(volume,
        !variables.restricted || variables.safeVolumeTypes.all(safe, volume[?safe].orValue(null) == null))

  - name: hostPathVolumes
    expression: variables.volumes.filter(volume, volume.?hostPath.orValue(null) != null)

  - name: hostPathNames
    expression: variables.hostPathVolumes.map(volume, volume.name)

  - name: mountedNames
    description: For each container, the names of the volumes that it mounts.
    expression: variables.allContainers.map(c, listAt(c, 'volumeMounts').map(mount, mount.name))

  - name: hostMounts
    description: For each container, its mounts of hostPath volumes. The Pod answers for each such volume that none mounts.
    expression: |-
      size(variables.hostPathNames) == 0 ? []
        : variables.allContainers.map(c, listAt(c, 'volumeMounts').filter(mount, mount.name in variables.hostPathNames)
            .map(mount, hostMount(c, mount.name, mount.?readOnly.orValue(false) == true)))
          + variables.hostPathNames.filter(name, !variables.mountedNames.exists(names, name in names))
            .map(name, [hostMount(variables.podSpec, name, true)])

  - name: safeVolumeTypes
    expression: "['configMap', 'csi', 'downwardAPI', 'emptyDir', 'ephemeral', 'image', 'persistentVolumeClaim', 'projected', 'secret']"

  - name: safeCapabilities
    expression: |-
      variables.restricted ? ['NET_BIND_SERVICE']
        : ['AUDIT_WRITE', 'CHOWN', 'DAC_OVERRIDE', 'FOWNER', 'FSETID', 'KILL', 'MKNOD', 'NET_BIND_SERVICE', 'SETFCAP', 'SETGID',
           'SETPCAP', 'SETUID', 'SYS_CHROOT']

  - name: safeSELinuxTypes
    expression: "['container_t', 'container_init_t', 'container_kvm_t'] + (since('v1.31') ? ['container_engine_t'] : [])"

  - name: safeSysctls
    expression: |-
      ['kernel.shm_rmid_forced', 'net.ipv4.ip_local_port_range', 'net.ipv4.tcp_syncookies', 'net.ipv4.ping_group_range',
       'net.ipv4.ip_unprivileged_port_start']
        + (since('v1.27') ? ['net.ipv4.ip_local_reserved_ports'] : [])
        + (since('v1.29') ? ['net.ipv4.tcp_keepalive_time', 'net.ipv4.tcp_fin_timeout', 'net.ipv4.tcp_keepalive_intvl',
                             'net.ipv4.tcp_keepalive_probes'] : [])
        + (since('v1.32') ? ['net.ipv4.tcp_rmem', 'net.ipv4.tcp_wmem'] : [])
        + (since('v1.37') ? ['net.ipv4.tcp_slow_start_after_idle', 'net.ipv4.tcp_notsent_lowat'] : [])

functions:
  # With a list of the earlier versions, the compiler can leave out of a VAP what its version does not need.
  - name: since
    description: Whether the rule follows this version of the standards, or a later one.
    params: [version]
    expression: |-
      !(params.version in ['v1.24', 'v1.25', 'v1.26', 'v1.27', 'v1.28', 'v1.29', 'v1.30', 'v1.31', 'v1.32', 'v1.33', 'v1.34',
        'v1.35', 'v1.36', 'v1.37'].filter(earlier, earlier < version))

  - name: isContainer
    description: Tells the two sorts of podAndContainers apart.
    params: [c]
    expression: c != variables.podSpec

  - name: inherited
    description: What the Pod's securityContext will give a container that has no such field, as an optional.
    params: [key]
    expression: variables.podContext[?key].or(variables.podDefaults.?securityContext[?key])

  - name: patchesOf
    description: The containers of a custom kind's patches that state a field of the securityContext.
    params: [key]
    expression: variables.patchContainers.filter(c, c.?securityContext[?key].orValue(null) != null)

  - name: called
    params: [container]
    expression: |-
      'container "' + nameOf(container) + '"'

  - name: who
    params: [c]
    expression: "isContainer(c) ? called(c) : 'the Pod'"

  - name: isUnsetOr
    params: [value, allowed]
    expression: value in [dyn(null), allowed]

  - name: confines
    description: Whether a seccomp or AppArmor profile is the runtime's default or one of the node's own.
    params: [profile]
    expression: profile.?type.orValue('') in ['RuntimeDefault', 'Localhost']

  - name: hostMount
    params: [by, volume, readOnly]
    expression: "{'by': by, 'volume': volume, 'readOnly': readOnly}"

  - name: isAllowedPath
    params: [path]
    expression: |-
      params.allow.hostPaths.exists(folder, (path + '/').startsWith(folder.endsWith('/') ? folder : folder + '/'))
        && !('..' in path.split('/'))

  - name: isPicked
    description: Whether a controller will pick the host port. Only its own settings show from which range.
    params: [port]
    expression: size(variables.addedPorts) > 0 && port.hostPort == -1

  - name: isAllowedPort
    description: A range is a port, or two with a hyphen between.
    params: [port]
    expression: |-
      params.allow.hostPorts.exists(range, int(range.find('^[0-9]+')) <= port.hostPort && port.hostPort <= int(range.find('[0-9]+$')))

# `container` lets an exception excuse one container, and `field` lets `check` point at the line.
validations:
  # The checks of both levels.
  - id: host-process
    description: "`windowsOptions.hostProcess` is not true."
    forEach: {c: variables.podAndContainers}
    container: c.?name.orValue('')
    expression: c.?securityContext.?windowsOptions.?hostProcess.orValue(false) != true
    field: "['$container', 'securityContext', 'windowsOptions', 'hostProcess']"
    message: hostProcess is not allowed
    messageExpression: who(c) + ' sets windowsOptions.hostProcess to true; remove it'

  - id: host-namespaces
    description: "`hostNetwork`, `hostPID` and `hostIPC` are not true."
    forEach: {key: "['hostNetwork', 'hostPID', 'hostIPC']"}
    expression: variables.podSpec[?key].orValue(false) != true && !patched(key).exists(value, value == true)
    field: "['$pod', 'spec', key]"
    message: a host namespace is not allowed
    messageExpression: |-
      'the Pod sets ' + key + ' to true; remove it'

  - id: host-cgroups
    description: "`hostCgroupNamespace` is not true."
    forEach: {c: variables.statedContainers}
    container: nameOf(c)
    expression: c.?hostCgroupNamespace.orValue(false) != true
    field: "['$container', 'hostCgroupNamespace']"
    message: hostCgroupNamespace is not allowed
    messageExpression: called(c) + ' sets hostCgroupNamespace to true; remove it'

  - id: privileged
    description: No container is privileged.
    forEach: {c: variables.statedContainers}
    container: nameOf(c)
    expression: c.?securityContext.?privileged.orValue(false) != true
    field: "['$container', 'securityContext', 'privileged']"
    message: privileged is not allowed
    messageExpression: called(c) + ' sets privileged to true; remove it'

  - id: capabilities
    description: Only the default capabilities are added, and for `restricted` only `NET_BIND_SERVICE`.
    forEach: {c: variables.statedContainers, capability: "finalCapabilities(c, 'add')"}
    container: nameOf(c)
    expression: capability in variables.safeCapabilities || variables.isWindows
    field: "['$container', 'securityContext', 'capabilities', 'add', string(capability)]"
    message: a capability is not allowed
    messageExpression: called(c) + ' adds the capability ' + capability + '; add only ' + variables.safeCapabilities.join(', ')

  - id: host-paths
    description: A hostPath volume is under `allow.hostPaths`, and is mounted read-only.
    forEach: {mounts: variables.hostMounts, mount: mounts}
    let: {path: "variables.hostPathVolumes[variables.hostPathNames.indexOf(mount.volume)].hostPath.path"}
    container: mount.by.?name.orValue('')
    expression: isAllowedPath(path) && mount.readOnly
    field: "['$pod', 'spec', 'volumes', string(mount.volume), 'hostPath']"
    message: a hostPath volume is not allowed
    messageExpression: |-
      who(mount.by) + ' has the hostPath ' + path + ' in volume "' + mount.volume + '"; '
        + (size(params.allow.hostPaths) == 0 ? 'use another type of volume'
          : 'mount only ' + params.allow.hostPaths.join(', ') + ', with readOnly')

  - id: host-ports
    description: Each host port is in `allow.hostPorts`.
    forEach: {c: "joined(variables.statedContainers, variables.addedPorts)", port: "listAt(c, 'ports')"}
    container: nameOf(c)
    expression: isUnsetOr(port.?hostPort.orValue(null), 0) || isAllowedPort(port) || isPicked(port) && size(params.allow.hostPorts) > 0
    field: "['$container', 'ports', string(port.hostPort), 'hostPort']"
    message: a host port is not allowed
    messageExpression: |-
      isPicked(port) ? called(c) + ' gets a host port for the port "' + port.name + '"; set its portPolicy to None, or set allow.hostPorts in the rule'
        : called(c) + ' hostPort ' + string(port.hostPort) + ' is not allowed; '
        + (size(params.allow.hostPorts) == 0 ? 'remove it' : 'use ' + params.allow.hostPorts.join(', '))

  - id: probe-hosts
    description: From v1.34, no probe or lifecycle hook names a host.
    forEach:
      c: "since('v1.34') ? variables.allContainers : []"
      key: "['livenessProbe', 'readinessProbe', 'startupProbe', 'postStart', 'preStop']"
    container: nameOf(c)
    expression: |-
      ['httpGet', 'tcpSocket'].all(action, isUnsetOr(c[?key].or(c.?lifecycle[?key])[?action].?host.orValue(null), ''))
    field: "key in c ? ['$container', key] : ['$container', 'lifecycle', key]"
    message: a probe's host is not allowed
    messageExpression: called(c) + ' names a host in its ' + key + '; remove it'

  - id: apparmor
    description: An AppArmor profile, in a field or an annotation, is the runtime's default or a local one.
    forEach: {c: variables.podAndContainers}
    container: c.?name.orValue('')
    expression: |-
      (c.?securityContext.?appArmorProfile.orValue(null) == null || confines(c.securityContext.appArmorProfile))
        && !(c.?name.orValue('') in variables.unconfinedNames)
    field: "['$container', 'securityContext', 'appArmorProfile']"
    message: an AppArmor profile is not allowed
    messageExpression: who(c) + ' has an AppArmor profile that may not confine it; use RuntimeDefault or Localhost'

  - id: selinux
    description: SELinux options have no user or role, and one of the container types.
    forEach: {c: variables.podAndContainers, key: "['type', 'user', 'role']"}
    let: {value: "c.?securityContext.?seLinuxOptions[?key].orValue(dyn(null))"}
    container: c.?name.orValue('')
    expression: value == null || value == '' || key == 'type' && value in variables.safeSELinuxTypes
    field: "['$container', 'securityContext', 'seLinuxOptions', key]"
    message: an SELinux option is not allowed
    messageExpression: |-
      who(c) + ' sets the SELinux ' + key + ' to "' + value + '"; remove it'
        + (key == 'type' ? ', or use ' + variables.safeSELinuxTypes.join(', ') : '')

  - id: proc-mount
    description: "`procMount` is `Default`. From v1.35, `baseline` lets a Pod with `hostUsers: false` unmask it."
    forEach: {c: variables.statedContainers}
    container: nameOf(c)
    expression: |-
      isUnsetOr(c.?securityContext.?procMount.orValue(null), 'Default') || !variables.restricted && variables.hasOwnUsers
    field: "['$container', 'securityContext', 'procMount']"
    message: procMount must be Default
    messageExpression: called(c) + ' sets procMount to "' + c.securityContext.procMount + '"; remove it'

  - id: seccomp
    description: A seccomp profile is `RuntimeDefault` or `Localhost`. For `restricted`, each container has one, or the Pod does.
    forEach: {c: "joined(variables.podAndContainers, patchesOf('seccompProfile'))"}
    let: {profile: "finalSecurity(c, 'seccompProfile').orValue(dyn(null))"}
    container: c.?name.orValue('')
    expression: |-
      variables.isWindows || (profile != null ? confines(profile)
        : !variables.restricted || inherited('seccompProfile').orValue(null) != null || !isContainer(c))
    field: "['$container', 'securityContext', 'seccompProfile']"
    message: a seccomp profile is missing or not allowed
    messageExpression: |-
      who(c) + ' seccompProfile.type is ' + profile.?type.orValue('missing') + '; set it to RuntimeDefault or Localhost'

  - id: sysctls
    description: Only the safe sysctls are set.
    forEach: {sysctl: "listAt(variables.podContext, 'sysctls')"}
    expression: sysctl.name in variables.safeSysctls
    field: "['$pod', 'spec', 'securityContext', 'sysctls', string(sysctl.name)]"
    message: a sysctl is not allowed
    messageExpression: |-
      'the Pod sets the sysctl "' + sysctl.name + '"; set only ' + variables.safeSysctls.join(', ')

  # The checks of `restricted` alone. For `baseline`, each has nothing to loop over.
  - id: volume-types
    description: For `restricted`, each volume is of a type that needs nothing of the node. `host-paths` judges a hostPath.
    forEach: {volume: "variables.restricted ? variables.volumes : []"}
    expression: volume.?hostPath.orValue(null) != null
    field: "['$pod', 'spec', 'volumes', string(volume.name)]"
    message: a volume's type is not allowed
    messageExpression: |-
      'volume "' + volume.name + '" has a type that is not allowed; use ' + variables.safeVolumeTypes.join(', ')

  - id: privilege-escalation
    description: For `restricted`, `allowPrivilegeEscalation` is false.
    forEach: {c: "variables.restricted ? joined(variables.allContainers, patchesOf('allowPrivilegeEscalation')) : []"}
    container: nameOf(c)
    expression: finalSecurity(c, 'allowPrivilegeEscalation').orValue(true) == false || variables.isWindows
    field: "['$container', 'securityContext', 'allowPrivilegeEscalation']"
    message: allowPrivilegeEscalation must be false
    messageExpression: called(c) + ' may gain privileges; set allowPrivilegeEscalation to false'

  - id: run-as-non-root
    description: For `restricted`, `runAsNonRoot` is true in each container or in the Pod, and false nowhere.
    forEach: {c: "variables.restricted ? joined(variables.podAndContainers, patchesOf('runAsNonRoot')) : []"}
    let: {nonRoot: "finalSecurity(c, 'runAsNonRoot').orValue(dyn(null))"}
    container: c.?name.orValue('')
    expression: |-
      variables.hasOwnUsers || (nonRoot != null ? nonRoot == true
        : inherited('runAsNonRoot').orValue(null) != null || !isContainer(c))
    field: "['$container', 'securityContext', 'runAsNonRoot']"
    message: runAsNonRoot must be true
    messageExpression: who(c) + ' may run as root; set runAsNonRoot to true'

  - id: run-as-user
    description: For `restricted`, `runAsUser` is not 0.
    forEach: {c: "variables.restricted ? joined(variables.podAndContainers, patchesOf('runAsUser')) : []"}
    container: c.?name.orValue('')
    expression: c.?securityContext.?runAsUser.orValue(1) != 0 || variables.hasOwnUsers
    field: "['$container', 'securityContext', 'runAsUser']"
    message: runAsUser must not be 0
    messageExpression: who(c) + ' sets runAsUser to 0; use any other user'

  - id: drop-capabilities
    description: For `restricted`, each container drops `ALL` capabilities.
    forEach: {c: "variables.restricted ? variables.allContainers : []"}
    container: nameOf(c)
    expression: "'ALL' in finalCapabilities(c, 'drop') || variables.isWindows"
    field: "['$container', 'securityContext', 'capabilities', 'drop']"
    message: capabilities.drop must have ALL
    messageExpression: called(c) + ' keeps the default capabilities; set capabilities.drop to [ALL]'

  - id: cgroup-options
    description: For `restricted`, cgroups are mounted read-only.
    forEach: {c: "variables.restricted ? variables.allContainers : []"}
    container: nameOf(c)
    expression: isUnsetOr(c.?securityContext.?cgroupOptions.?mountMode.orValue(null), 'ReadOnly')
    field: "['$container', 'securityContext', 'cgroupOptions', 'mountMode']"
    message: cgroupOptions.mountMode must be ReadOnly
    messageExpression: called(c) + ' asks for writable cgroups; remove cgroupOptions.mountMode'
