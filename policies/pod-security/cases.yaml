# Most cases use a custom kind, whose template no server validates: old ones lack many of these fields, and drop them.
values:
  rules:
    baseline:
      policy: pod-security
      match:
        namespaces: [baseline]
        kinds:
          - &sandbox {group: sandbox.opensandbox.io, kind: BatchSandbox, resource: batchsandboxes, podTemplate: [spec, template], replicas: [spec, replicas]}
      params: {level: baseline}
    restricted: {policy: pod-security, match: {namespaces: [restricted], kinds: [*sandbox]}, params: {level: restricted}}
    open: {policy: pod-security, match: {namespaces: [open], kinds: [*sandbox]}, params: {level: restricted, allow: {hostPorts: ["7000-8000", 9000], hostPaths: [/srv/maps, /srv/mods/]}}}
    old: {policy: pod-security, match: {namespaces: [old], kinds: [*sandbox]}, params: {level: baseline, version: v1.24}}
    old-restricted: {policy: pod-security, match: {namespaces: [old-restricted], kinds: [*sandbox]}, params: {level: restricted, version: v1.24}}

kinds:
  - {group: agones.dev, version: v1, kind: Fleet, podTemplate: [spec, template, spec, template], replicas: [spec, replicas]}
  - {group: agones.dev, version: v1, kind: GameServer, podTemplate: [spec, template]}
  - {<<: *sandbox, version: v1alpha1}

objects:
  server:
    apiVersion: v1
    kind: Pod
    metadata: {name: server, namespace: baseline, labels: {app: game}}
    spec:
      containers: [{name: game, image: example.com/games/server:1}]
  strict:
    apiVersion: v1
    kind: Pod
    metadata: {name: server, namespace: restricted}
    spec:
      securityContext: {runAsNonRoot: true, seccompProfile: {type: RuntimeDefault}}
      containers:
        - {name: game, image: example.com/games/server:1, securityContext: {allowPrivilegeEscalation: false, capabilities: {drop: [ALL]}}}

paths:
  game: $pod.spec.containers.0
  context: $pod.spec.containers.0.securityContext
  podContext: $pod.spec.securityContext

cases:
  - name: every kind
    workloads: [all, BatchSandbox]
    cases:
      - {name: plain, expect: allow}
      - name: privileged
        set: {$context.privileged: true}
        expect: deny
        violations: [{validation: privileged, message: 'baseline: container "game" sets privileged to true; remove it'}]
      - {name: restricted, from: strict, expect: allow}

  - name: a Pod
    cases:
      - name: an init container
        set: {spec.initContainers: [{name: setup, image: a, securityContext: {privileged: true}}]}
        expect: deny
        violations: [{validation: privileged, message: 'baseline: container "setup" sets privileged to true; remove it'}]
      - name: a debug container
        features: [ephemeralContainers]
        old: {}
        subresource: ephemeralcontainers
        set: {spec.ephemeralContainers: [{name: shell, image: a, securityContext: {privileged: true}}]}
        expect: deny
        violations: [{validation: privileged, message: 'baseline: container "shell" sets privileged to true; remove it'}]
      - name: an annotation
        offline: newer servers copy it into a field
        set: {$pod.metadata.annotations."container.apparmor.security.beta.kubernetes.io/game": unconfined}
        expect: deny
        violations: [{validation: apparmor, message: 'baseline: container "game" has an AppArmor profile that may not confine it; use RuntimeDefault or Localhost'}]
      - {name: an old violator gets a deadline, old: {set: {$context.privileged: true}}, set: {spec.activeDeadlineSeconds: 9}, expect: allow}
      - name: but no new image
        old: {set: {$context.privileged: true}}
        set: {$game.image: a}
        expect: deny
        violations: [{validation: privileged, message: 'baseline: container "game" sets privileged to true; remove it'}]

  - name: a running Pod, through pods/dynamic
    offline: it is an alpha feature of Kubernetes 1.38
    old: {}
    cases:
      - {name: gets a plain container, subresource: dynamic, set: {spec.containers.1: {name: chat, image: a}}, expect: allow}
      - name: gets none with a capability
        subresource: dynamic
        webhook: widened
        set: {spec.containers.1: {name: chat, image: a, securityContext: {capabilities: {add: [SYS_ADMIN]}}}}
        expect: deny
        violations: [{rule: baseline, validation: capabilities, message: 'baseline: container "chat" adds the capability SYS_ADMIN; add only AUDIT_WRITE, CHOWN, DAC_OVERRIDE, FOWNER, FSETID, KILL, MKNOD, NET_BIND_SERVICE, SETFCAP, SETGID, SETPCAP, SETUID, SYS_CHROOT'}]
      - name: cannot mount an allowed host path for writing
        from: strict
        namespace: open
        old: {set: {spec.volumes: [{name: maps, hostPath: {path: /srv/maps}}]}}
        subresource: dynamic
        webhook: widened
        set: {$game.volumeMounts: [{name: maps, mountPath: /m}]}
        expect: deny
        violations: [{rule: open, validation: host-paths, message: 'open: container "game" has the hostPath /srv/maps in volume "maps"; mount only /srv/maps, /srv/mods/, with readOnly'}]

  - name: an old violator
    workloads: [Deployment, BatchSandbox]
    old: {set: {$context.privileged: true}}
    cases:
      - {name: stops, set: {spec.replicas: 0}, expect: allow}
      - {name: is relabelled, set: {metadata.labels.state: draining}, expect: allow}
      - name: cannot restart
        set: {$pod.metadata.annotations.restartedAt: now}
        expect: deny
        violations: [{validation: privileged, message: 'baseline: container "game" sets privileged to true; remove it'}]
      - name: cannot stop with another fault
        old: {set: {$context.privileged: false}}
        set: {spec.replicas: 0, $pod.spec.hostPID: true}
        expect: deny
        violations: [{validation: host-namespaces, message: 'baseline: the Pod sets hostPID to true; remove it'}]

  - name: baseline
    workloads: [BatchSandbox]
    cases:
      - {name: an old one that cannot be read stops, old: {set: {$pod.spec: [game]}}, set: {spec.replicas: 0}, expect: allow}
      - {name: a pooled sandbox has no template, unset: [spec.template], expect: allow}
      - {name: all that it allows, set: {$pod.spec.hostPID: false, $game.ports: [{containerPort: 1, hostPort: 0}], $game.livenessProbe.httpGet.host: "", $pod.spec.volumes: [{name: v, nfs: {}}], $podContext: {runAsUser: 0, runAsNonRoot: false, sysctls: [{name: net.ipv4.tcp_wmem}]}, $context: {privileged: false, procMount: Default, capabilities: {add: [CHOWN]}, seLinuxOptions: {type: container_engine_t, user: "", level: s0}, appArmorProfile: {type: Localhost}, seccompProfile: {type: RuntimeDefault}, windowsOptions: {hostProcess: false}}, $pod.metadata.annotations."container.apparmor.security.beta.kubernetes.io/game": localhost/a, $pod.metadata.annotations."a.container.apparmor.security.beta.kubernetes.io/game": b}, expect: allow}
      - {name: a null annotation, set: {$pod.metadata.annotations: {container.apparmor.security.beta.kubernetes.io/game: null}}, expect: allow}
      - name: nulls, as a chart writes them
        set:
          $pod.metadata.annotations: null
          $pod.spec: {hostNetwork: null, hostUsers: null, volumes: null, securityContext: {sysctls: null, seccompProfile: null}, containers: [{}]}
          $game:
            name: game
            ports: [{containerPort: 1, hostPort: null}]
            livenessProbe: {httpGet: {host: null}}
            securityContext: {privileged: null, capabilities: {add: null}, procMount: null, seLinuxOptions: {type: null}, appArmorProfile: null}
        expect: allow
      - {name: cgroups of its own, set: {$game.hostCgroupNamespace: false, $context.cgroupOptions.mountMode: Writable}, expect: allow}
      - name: the host's cgroups
        set: {$game.hostCgroupNamespace: true}
        expect: deny
        violations: [{validation: host-cgroups, message: 'baseline: container "game" sets hostCgroupNamespace to true; remove it'}]
      - name: a host process
        set: {$podContext.windowsOptions.hostProcess: true}
        expect: deny
        violations: [{validation: host-process, message: 'baseline: the Pod sets windowsOptions.hostProcess to true; remove it'}]
      - name: a host namespace
        set: {$pod.spec.hostNetwork: true}
        expect: deny
        violations: [{validation: host-namespaces, message: 'baseline: the Pod sets hostNetwork to true; remove it'}]
      - name: a container with no name
        unset: [$game.name]
        set: {$context.privileged: true}
        expect: deny
        violations: [{validation: privileged, message: 'baseline: container "" sets privileged to true; remove it'}]
      - name: a capability, on Windows too
        set: {$context.capabilities.add: [CHOWN, NET_RAW], $pod.spec.os.name: windows}
        expect: deny
        violations: [{validation: capabilities, message: 'baseline: container "game" adds the capability NET_RAW; add only AUDIT_WRITE, CHOWN, DAC_OVERRIDE, FOWNER, FSETID, KILL, MKNOD, NET_BIND_SERVICE, SETFCAP, SETGID, SETPCAP, SETUID, SYS_CHROOT'}]
      - name: a host path
        set: {$pod.spec.volumes: [{name: tmp, emptyDir: {}}, {name: maps, hostPath: {path: /srv/maps}}], $game.volumeMounts: [{name: tmp, mountPath: /tmp}, {name: maps, mountPath: /m, readOnly: true}]}
        expect: deny
        violations: [{validation: host-paths, message: 'baseline: container "game" has the hostPath /srv/maps in volume "maps"; use another type of volume'}]
      - name: a host path beside another source
        set: {$pod.spec.volumes: [{name: maps, emptyDir: {}, hostPath: {path: /}}]}
        expect: deny
        violations: [{validation: host-paths, message: 'baseline: the Pod has the hostPath / in volume "maps"; use another type of volume'}]
      - name: a host port
        set: {$game.ports: [{containerPort: 1}, {containerPort: 2, hostPort: 22}]}
        expect: deny
        violations: [{validation: host-ports, message: 'baseline: container "game" hostPort 22 is not allowed; remove it'}]
      - name: a probe's host
        set: {$game.startupProbe.tcpSocket.host: a}
        expect: deny
        violations: [{validation: probe-hosts, message: 'baseline: container "game" names a host in its startupProbe; remove it'}]
      - name: a hook's host
        set: {$game.lifecycle.preStop.httpGet.host: a}
        expect: deny
        violations: [{validation: probe-hosts, message: 'baseline: container "game" names a host in its preStop; remove it'}]
      - name: an AppArmor profile
        set: {$podContext.appArmorProfile.type: Unconfined}
        expect: deny
        violations: [{validation: apparmor, message: 'baseline: the Pod has an AppArmor profile that may not confine it; use RuntimeDefault or Localhost'}]
      - name: an annotation for one of two
        set: {$pod.metadata.annotations."container.apparmor.security.beta.kubernetes.io/chat": unconfined, $pod.spec.containers.1.name: chat}
        expect: deny
        violations: [{validation: apparmor, message: 'baseline: container "chat" has an AppArmor profile that may not confine it; use RuntimeDefault or Localhost'}]
      - name: an annotation for no container
        set: {$pod.metadata.annotations."container.apparmor.security.beta.kubernetes.io/other": unconfined, $pod.metadata.annotations."container.apparmor.security.beta.kubernetes.io/game": unconfined}
        expect: deny
        violations: [{validation: apparmor, message: 'baseline: the Pod has an AppArmor profile that may not confine it; use RuntimeDefault or Localhost'}]
      - name: an SELinux type
        set: {$context.seLinuxOptions.type: spc_t}
        expect: deny
        violations: [{validation: selinux, message: 'baseline: container "game" sets the SELinux type to "spc_t"; remove it, or use container_t, container_init_t, container_kvm_t, container_engine_t'}]
      - name: an SELinux user that is named like a type
        set: {$context.seLinuxOptions.user: container_t}
        expect: deny
        violations: [{validation: selinux, message: 'baseline: container "game" sets the SELinux user to "container_t"; remove it'}]
      - name: an SELinux role
        set: {$podContext.seLinuxOptions: {type: container_t, role: a}}
        expect: deny
        violations: [{validation: selinux, message: 'baseline: the Pod sets the SELinux role to "a"; remove it'}]
      - name: procMount
        set: {$context.procMount: Unmasked}
        expect: deny
        violations: [{validation: proc-mount, message: 'baseline: container "game" sets procMount to "Unmasked"; remove it'}]
      - {name: procMount with users of its own, set: {$context.procMount: Unmasked, $pod.spec.hostUsers: false}, expect: allow}
      - name: seccomp
        set: {$podContext.seccompProfile.type: Unconfined}
        expect: deny
        violations: [{validation: seccomp, message: 'baseline: the Pod seccompProfile.type is Unconfined; set it to RuntimeDefault or Localhost'}]
      - name: a sysctl
        set: {$podContext.sysctls: [{name: kernel.msgmax}]}
        expect: deny
        violations: [{validation: sysctls, message: 'baseline: the Pod sets the sysctl "kernel.msgmax"; set only kernel.shm_rmid_forced, net.ipv4.ip_local_port_range, net.ipv4.tcp_syncookies, net.ipv4.ping_group_range, net.ipv4.ip_unprivileged_port_start, net.ipv4.ip_local_reserved_ports, net.ipv4.tcp_keepalive_time, net.ipv4.tcp_fin_timeout, net.ipv4.tcp_keepalive_intvl, net.ipv4.tcp_keepalive_probes, net.ipv4.tcp_rmem, net.ipv4.tcp_wmem, net.ipv4.tcp_slow_start_after_idle, net.ipv4.tcp_notsent_lowat'}]

  - name: restricted
    workloads: [BatchSandbox]
    from: strict
    cases:
      - {name: all that it allows, set: {$podContext: {runAsUser: 1}, $context.runAsNonRoot: true, $context.seccompProfile.type: Localhost, $context.capabilities.add: [NET_BIND_SERVICE], $pod.spec.volumes: [{name: v, secret: {}}]}, expect: allow}
      - name: what Linux needs
        unset: [$context, $podContext.seccompProfile]
        expect: deny
        violations:
          - {validation: seccomp, message: 'restricted: container "game" seccompProfile.type is missing; set it to RuntimeDefault or Localhost'}
          - {validation: privilege-escalation, message: 'restricted: container "game" may gain privileges; set allowPrivilegeEscalation to false'}
          - {validation: drop-capabilities, message: 'restricted: container "game" keeps the default capabilities; set capabilities.drop to [ALL]'}
      - {name: Windows needs none of it, unset: [$context, $podContext.seccompProfile], set: {$pod.spec.os.name: windows, $context.capabilities.add: [SYS_ADMIN]}, expect: allow}
      - name: a default capability
        set: {$context.capabilities.add: [CHOWN]}
        expect: deny
        violations: [{validation: capabilities, message: 'restricted: container "game" adds the capability CHOWN; add only NET_BIND_SERVICE'}]
      - name: a volume type
        set: {$pod.spec.volumes: [{name: v, nfs: {}}]}
        expect: deny
        violations: [{validation: volume-types, message: 'restricted: volume "v" has a type that is not allowed; use configMap, csi, downwardAPI, emptyDir, ephemeral, image, persistentVolumeClaim, projected, secret'}]
      - name: no runAsNonRoot
        unset: [$podContext.runAsNonRoot]
        expect: deny
        violations: [{validation: run-as-non-root, message: 'restricted: container "game" may run as root; set runAsNonRoot to true'}]
      - name: a container with no name is not the Pod
        unset: [$podContext.runAsNonRoot, $game.name]
        expect: deny
        violations: [{validation: run-as-non-root, message: 'restricted: container "" may run as root; set runAsNonRoot to true'}]
      - name: only some capabilities dropped
        set: {$context.capabilities.drop: [KILL]}
        expect: deny
        violations: [{validation: drop-capabilities, message: 'restricted: container "game" keeps the default capabilities; set capabilities.drop to [ALL]'}]
      - name: false in the Pod
        set: {$podContext.runAsNonRoot: false}
        expect: deny
        violations: [{validation: run-as-non-root, message: 'restricted: the Pod may run as root; set runAsNonRoot to true'}]
      - {name: read-only cgroups, set: {$context.cgroupOptions.mountMode: ReadOnly}, expect: allow}
      - name: writable cgroups
        set: {$context.cgroupOptions.mountMode: Writable}
        expect: deny
        violations: [{validation: cgroup-options, message: 'restricted: container "game" asks for writable cgroups; remove cgroupOptions.mountMode'}]
      - name: user 0
        set: {$context.runAsUser: 0}
        expect: deny
        violations: [{validation: run-as-user, message: 'restricted: container "game" sets runAsUser to 0; use any other user'}]
      - {name: root in users of its own, set: {$podContext.runAsNonRoot: false, $context.runAsUser: 0, $pod.spec.hostUsers: false}, expect: allow}
      - name: procMount even there
        set: {$context.procMount: Unmasked, $pod.spec.hostUsers: false}
        expect: deny
        violations: [{validation: proc-mount, message: 'restricted: container "game" sets procMount to "Unmasked"; remove it'}]

  - name: allowed host ports and paths
    workloads: [BatchSandbox]
    from: strict
    namespace: open
    cases:
      - {name: port 7000, set: {$game.ports: [{containerPort: 1}, {containerPort: 2, hostPort: 7000}]}, expect: allow}
      - {name: port 8000, set: {$game.ports: [{containerPort: 1}, {containerPort: 2, hostPort: 8000}]}, expect: allow}
      - {name: port 9000, set: {$game.ports: [{containerPort: 1}, {containerPort: 2, hostPort: 9000}]}, expect: allow}
      - name: port 6999
        set: {$game.ports: [{containerPort: 1}, {containerPort: 2, hostPort: 6999}]}
        expect: deny
        violations: [{validation: host-ports, message: 'open: container "game" hostPort 6999 is not allowed; use 7000-8000, 9000'}]
      - name: port 8001
        set: {$game.ports: [{containerPort: 1}, {containerPort: 2, hostPort: 8001}]}
        expect: deny
        violations: [{validation: host-ports, message: 'open: container "game" hostPort 8001 is not allowed; use 7000-8000, 9000'}]
      - {name: the folder, set: {$pod.spec.volumes: [{name: tmp, emptyDir: {}}, {name: maps, hostPath: {path: /srv/maps}}], $game.volumeMounts: [{name: tmp, mountPath: /tmp}, {name: maps, mountPath: /m, readOnly: true}]}, expect: allow}
      - {name: under the other, set: {$pod.spec.volumes: [{name: tmp, emptyDir: {}}, {name: maps, hostPath: {path: /srv/mods/a}}], $game.volumeMounts: [{name: tmp, mountPath: /tmp}, {name: maps, mountPath: /m, readOnly: true}]}, expect: allow}
      - name: a folder that only an excused container mounts
        values: {exceptions: {logs: {rules: [open], namespaces: [open], containers: [logs], reason: it ships the node's logs}}}
        set:
          $pod.spec.volumes: [{name: logs, hostPath: {path: /var/log}}]
          $pod.spec.containers.1: {name: logs, image: example.com/logs:1, volumeMounts: [{name: logs, mountPath: /l}]}
        expect: allow
      - {name: not mounted, set: {$pod.spec.volumes: [{name: tmp, emptyDir: {}}, {name: maps, hostPath: {path: /srv/maps}}], $game.volumeMounts: [{name: tmp, mountPath: /tmp}]}, expect: allow}
      - name: writable
        set: {$pod.spec.volumes: [{name: tmp, emptyDir: {}}, {name: maps, hostPath: {path: /srv/maps}}], $game.volumeMounts: [{name: tmp, mountPath: /tmp}, {name: maps, mountPath: /m, readOnly: false}]}
        expect: deny
        violations: [{validation: host-paths, message: 'open: container "game" has the hostPath /srv/maps in volume "maps"; mount only /srv/maps, /srv/mods/, with readOnly'}]
      - name: /srv/maps-old
        set: {$pod.spec.volumes: [{name: tmp, emptyDir: {}}, {name: maps, hostPath: {path: /srv/maps-old}}], $game.volumeMounts: [{name: tmp, mountPath: /tmp}, {name: maps, mountPath: /m, readOnly: true}]}
        expect: deny
        violations: [{validation: host-paths, message: 'open: container "game" has the hostPath /srv/maps-old in volume "maps"; mount only /srv/maps, /srv/mods/, with readOnly'}]
      - name: /a/srv/maps
        set: {$pod.spec.volumes: [{name: tmp, emptyDir: {}}, {name: maps, hostPath: {path: /a/srv/maps}}], $game.volumeMounts: [{name: tmp, mountPath: /tmp}, {name: maps, mountPath: /m, readOnly: true}]}
        expect: deny
        violations: [{validation: host-paths, message: 'open: container "game" has the hostPath /a/srv/maps in volume "maps"; mount only /srv/maps, /srv/mods/, with readOnly'}]
      - name: /srv/maps/../..
        set: {$pod.spec.volumes: [{name: tmp, emptyDir: {}}, {name: maps, hostPath: {path: /srv/maps/../..}}], $game.volumeMounts: [{name: tmp, mountPath: /tmp}, {name: maps, mountPath: /m, readOnly: true}]}
        expect: deny
        violations: [{validation: host-paths, message: 'open: container "game" has the hostPath /srv/maps/../.. in volume "maps"; mount only /srv/maps, /srv/mods/, with readOnly'}]
      - name: another that is not mounted
        set: {$pod.spec.volumes: [{name: tmp, emptyDir: {}}, {name: maps, hostPath: {path: /etc}}], $game.volumeMounts: [{name: tmp, mountPath: /tmp}]}
        expect: deny
        violations: [{validation: host-paths, message: 'open: the Pod has the hostPath /etc in volume "maps"; mount only /srv/maps, /srv/mods/, with readOnly'}]

  - name: v1.24
    workloads: [BatchSandbox]
    namespace: old
    cases:
      - {name: a probe's host, set: {$game.startupProbe.tcpSocket.host: a}, expect: allow}
      - name: a newer sysctl
        set: {$podContext.sysctls: [{name: net.ipv4.tcp_wmem}]}
        expect: deny
        violations: [{validation: sysctls, message: 'old: the Pod sets the sysctl "net.ipv4.tcp_wmem"; set only kernel.shm_rmid_forced, net.ipv4.ip_local_port_range, net.ipv4.tcp_syncookies, net.ipv4.ping_group_range, net.ipv4.ip_unprivileged_port_start'}]
      - name: a newer SELinux type
        set: {$context.seLinuxOptions.type: container_engine_t}
        expect: deny
        violations: [{validation: selinux, message: 'old: container "game" sets the SELinux type to "container_engine_t"; remove it, or use container_t, container_init_t, container_kvm_t'}]
      - name: users of its own
        set: {$context.procMount: Unmasked, $pod.spec.hostUsers: false}
        expect: deny
        violations: [{validation: proc-mount, message: 'old: container "game" sets procMount to "Unmasked"; remove it'}]
      - name: Windows
        from: strict
        namespace: old-restricted
        unset: [$context, $podContext.seccompProfile]
        set: {$pod.spec.os.name: windows}
        expect: deny
        violations:
          - {validation: seccomp, message: 'old-restricted: container "game" seccompProfile.type is missing; set it to RuntimeDefault or Localhost'}
          - {validation: privilege-escalation, message: 'old-restricted: container "game" may gain privileges; set allowPrivilegeEscalation to false'}
          - {validation: drop-capabilities, message: 'old-restricted: container "game" keeps the default capabilities; set capabilities.drop to [ALL]'}

  - name: each change of the standards
    workloads: [BatchSandbox]
    values:
      rules:
        v1-26: {policy: pod-security, match: {namespaces: [v1-26], kinds: [*sandbox]}, params: {level: baseline, version: v1.26}}
        v1-27: {policy: pod-security, match: {namespaces: [v1-27], kinds: [*sandbox]}, params: {level: baseline, version: v1.27}}
        v1-28: {policy: pod-security, match: {namespaces: [v1-28], kinds: [*sandbox]}, params: {level: baseline, version: v1.28}}
        v1-29: {policy: pod-security, match: {namespaces: [v1-29], kinds: [*sandbox]}, params: {level: baseline, version: v1.29}}
        v1-30: {policy: pod-security, match: {namespaces: [v1-30], kinds: [*sandbox]}, params: {level: baseline, version: v1.30}}
        v1-31: {policy: pod-security, match: {namespaces: [v1-31], kinds: [*sandbox]}, params: {level: baseline, version: v1.31}}
        v1-32: {policy: pod-security, match: {namespaces: [v1-32], kinds: [*sandbox]}, params: {level: baseline, version: v1.32}}
        v1-33: {policy: pod-security, match: {namespaces: [v1-33], kinds: [*sandbox]}, params: {level: baseline, version: v1.33}}
        v1-34: {policy: pod-security, match: {namespaces: [v1-34], kinds: [*sandbox]}, params: {level: baseline, version: v1.34}}
        v1-35: {policy: pod-security, match: {namespaces: [v1-35], kinds: [*sandbox]}, params: {level: baseline, version: v1.35}}
        v1-36: {policy: pod-security, match: {namespaces: [v1-36], kinds: [*sandbox]}, params: {level: baseline, version: v1.36}}
        v1-37: {policy: pod-security, match: {namespaces: [v1-37], kinds: [*sandbox]}, params: {level: baseline, version: v1.37}}
    cases:
      - {name: reserved ports in v1.26, namespace: v1-26, set: {$podContext.sysctls: [{name: net.ipv4.ip_local_reserved_ports}]}, expect: deny, violations: [{rule: v1-26, validation: sysctls, message: 'v1-26: the Pod sets the sysctl "net.ipv4.ip_local_reserved_ports"; set only kernel.shm_rmid_forced, net.ipv4.ip_local_port_range, net.ipv4.tcp_syncookies, net.ipv4.ping_group_range, net.ipv4.ip_unprivileged_port_start'}]}
      - {name: reserved ports in v1.27, namespace: v1-27, set: {$podContext.sysctls: [{name: net.ipv4.ip_local_reserved_ports}]}, expect: allow}
      - {name: keepalive in v1.28, namespace: v1-28, set: {$podContext.sysctls: [{name: net.ipv4.tcp_keepalive_time}]}, expect: deny, violations: [{rule: v1-28, validation: sysctls, message: 'v1-28: the Pod sets the sysctl "net.ipv4.tcp_keepalive_time"; set only kernel.shm_rmid_forced, net.ipv4.ip_local_port_range, net.ipv4.tcp_syncookies, net.ipv4.ping_group_range, net.ipv4.ip_unprivileged_port_start, net.ipv4.ip_local_reserved_ports'}]}
      - {name: keepalive in v1.29, namespace: v1-29, set: {$podContext.sysctls: [{name: net.ipv4.tcp_keepalive_time}]}, expect: allow}
      - {name: a container engine in v1.30, namespace: v1-30, set: {$context.seLinuxOptions.type: container_engine_t}, expect: deny, violations: [{rule: v1-30, validation: selinux, message: 'v1-30: container "game" sets the SELinux type to "container_engine_t"; remove it, or use container_t, container_init_t, container_kvm_t'}]}
      - {name: a container engine in v1.31, namespace: v1-31, set: {$context.seLinuxOptions.type: container_engine_t}, expect: allow}
      - {name: buffers in v1.31, namespace: v1-31, set: {$podContext.sysctls: [{name: net.ipv4.tcp_rmem}]}, expect: deny, violations: [{rule: v1-31, validation: sysctls, message: 'v1-31: the Pod sets the sysctl "net.ipv4.tcp_rmem"; set only kernel.shm_rmid_forced, net.ipv4.ip_local_port_range, net.ipv4.tcp_syncookies, net.ipv4.ping_group_range, net.ipv4.ip_unprivileged_port_start, net.ipv4.ip_local_reserved_ports, net.ipv4.tcp_keepalive_time, net.ipv4.tcp_fin_timeout, net.ipv4.tcp_keepalive_intvl, net.ipv4.tcp_keepalive_probes'}]}
      - {name: buffers in v1.32, namespace: v1-32, set: {$podContext.sysctls: [{name: net.ipv4.tcp_rmem}]}, expect: allow}
      - {name: a probe's host in v1.33, namespace: v1-33, set: {$game.startupProbe.tcpSocket.host: a}, expect: allow}
      - {name: a probe's host in v1.34, namespace: v1-34, set: {$game.startupProbe.tcpSocket.host: a}, expect: deny, violations: [{rule: v1-34, validation: probe-hosts, message: 'v1-34: container "game" names a host in its startupProbe; remove it'}]}
      - {name: users of its own in v1.34, namespace: v1-34, set: {$context.procMount: Unmasked, $pod.spec.hostUsers: false}, expect: deny, violations: [{rule: v1-34, validation: proc-mount, message: 'v1-34: container "game" sets procMount to "Unmasked"; remove it'}]}
      - {name: users of its own in v1.35, namespace: v1-35, set: {$context.procMount: Unmasked, $pod.spec.hostUsers: false}, expect: allow}
      - {name: slow start in v1.36, namespace: v1-36, set: {$podContext.sysctls: [{name: net.ipv4.tcp_slow_start_after_idle}]}, expect: deny, violations: [{rule: v1-36, validation: sysctls, message: 'v1-36: the Pod sets the sysctl "net.ipv4.tcp_slow_start_after_idle"; set only kernel.shm_rmid_forced, net.ipv4.ip_local_port_range, net.ipv4.tcp_syncookies, net.ipv4.ping_group_range, net.ipv4.ip_unprivileged_port_start, net.ipv4.ip_local_reserved_ports, net.ipv4.tcp_keepalive_time, net.ipv4.tcp_fin_timeout, net.ipv4.tcp_keepalive_intvl, net.ipv4.tcp_keepalive_probes, net.ipv4.tcp_rmem, net.ipv4.tcp_wmem'}]}
      - {name: slow start in v1.37, namespace: v1-37, set: {$podContext.sysctls: [{name: net.ipv4.tcp_slow_start_after_idle}]}, expect: allow}

  - name: one check waived for one container
    workloads: [Pod, Deployment]
    values:
      exceptions: {vpn: {rules: [baseline], namespaces: [baseline], containers: [game], validations: [capabilities], reason: a tunnel}}
    cases:
      - {name: passes, set: {$context.capabilities.add: [NET_ADMIN]}, expect: allow}
      - name: not another check
        set: {$context.privileged: true}
        expect: deny
        violations: [{validation: privileged, message: 'baseline: container "game" sets privileged to true; remove it'}]
      - name: nor its neighbour
        set: {$context.capabilities.add: [NET_ADMIN], $pod.spec.containers.1: {name: chat, image: a, securityContext: {capabilities: {add: [NET_ADMIN]}}}}
        expect: deny
        violations: [{validation: capabilities, message: 'baseline: container "chat" adds the capability NET_ADMIN; add only AUDIT_WRITE, CHOWN, DAC_OVERRIDE, FOWNER, FSETID, KILL, MKNOD, NET_BIND_SERVICE, SETFCAP, SETGID, SETPCAP, SETUID, SYS_CHROOT'}]

  - name: Pod defaults
    namespace: restricted
    workloads: [BatchSandbox]
    values:
      create: {podDefaults: external}
      tiers:
        strict:
          podDefaults:
            securityContext: {runAsNonRoot: true, seccompProfile: {type: RuntimeDefault}}
            containerSecurityContext: {allowPrivilegeEscalation: false, capabilities: {drop: [ALL]}}
      tenants: {restricted: {tier: strict}, open: {tier: strict, podDefaults: {hostUsers: false}}}
    cases:
      - {name: a template counts on them, workloads: [Deployment, BatchSandbox], expect: allow}
      - {name: and adds to them, set: {$context.capabilities.add: [NET_BIND_SERVICE]}, expect: allow}
      - {name: a user namespace, namespace: open, set: {$context.runAsUser: 0}, expect: allow}
      - name: wrong values stay wrong
        set: {$context: {allowPrivilegeEscalation: true, capabilities: {drop: [NET_RAW]}}, $podContext.runAsNonRoot: false}
        expect: deny
        violations:
          - {rule: restricted, validation: privilege-escalation, message: 'restricted: container "game" may gain privileges; set allowPrivilegeEscalation to false'}
          - {rule: restricted, validation: drop-capabilities, message: 'restricted: container "game" keeps the default capabilities; set capabilities.drop to [ALL]'}
          - {rule: restricted, validation: run-as-non-root, message: 'restricted: the Pod may run as root; set runAsNonRoot to true'}

  - name: excused as it is
    values: {exceptions: {legacy: {rules: [baseline], namespaces: [baseline], asIs: true, reason: it was there first}}}
    workloads: [Deployment]
    old: {set: {$context.capabilities.add: [NET_RAW]}}
    cases:
      - {name: restarts, set: {$pod.metadata.annotations.restartedAt: now}, expect: allow}
      - {name: gets no worse, set: {$context.capabilities.add: [SYS_ADMIN]}, expect: deny, violations: [{rule: baseline, validation: capabilities, message: 'baseline: container "game" adds the capability SYS_ADMIN; add only AUDIT_WRITE, CHOWN, DAC_OVERRIDE, FOWNER, FSETID, KILL, MKNOD, NET_BIND_SERVICE, SETFCAP, SETGID, SETPCAP, SETUID, SYS_CHROOT'}]}

  - name: Agones' ports
    values:
      workloads: [agones]
      rules:
        ranged: {policy: pod-security, match: {namespaces: [ranged]}, params: {level: baseline, allow: {hostPorts: ["7000-8000"]}}}
    workloads: [Fleet]
    from:
      apiVersion: v1
      kind: Pod
      metadata: {name: arena, namespace: baseline}
      spec:
        containers: [{name: game, image: "example.com/games/server:1"}]
    cases:
      - name: one that Agones picks
        set: {spec.template.spec.ports: [{name: g, containerPort: 7654}]}
        expect: deny
        violations:
          - validation: host-ports
            message: 'baseline: container "game" gets a host port for the port "g"; set its portPolicy to None, or set allow.hostPorts in the rule'
      - {name: one that Agones picks where some are allowed, namespace: ranged, set: {spec.template.spec.ports: [{name: g, portPolicy: Passthrough}]}, expect: allow}
      - {name: none, set: {spec.template.spec.ports: [{name: g, portPolicy: None, containerPort: 7654}]}, expect: allow}
      - {name: a static one in range, namespace: ranged, set: {spec.template.spec.ports: [{portPolicy: Static, hostPort: 8000}]}, expect: allow}
      - name: a static one of another container
        namespace: ranged
        set:
          spec.template.spec.container: game
          spec.template.spec.ports: [{portPolicy: Static, hostPort: 8001, container: voice}]
          $pod.spec.containers.1: {name: voice, image: "example.com/voice:1"}
        expect: deny
        violations: [{validation: host-ports, message: 'ranged: container "voice" hostPort 8001 is not allowed; use 7000-8000'}]
      - {name: in a GameServer, workloads: [GameServer], set: {spec.ports: [{name: g}]}, expect: deny, violations: [{rule: baseline, validation: host-ports, message: 'baseline: container "game" gets a host port for the port "g"; set its portPolicy to None, or set allow.hostPorts in the rule'}]}
      - name: an existing GameServer gets its port
        workloads: [GameServer]
        old: {set: {spec.ports: [{name: g}]}}
        set: {spec.ports.0.hostPort: 7001}
        expect: allow

  - name: patches
    values: {workloads: [opensandbox]}
    workloads: [BatchSandbox]
    from:
      apiVersion: v1
      kind: Pod
      metadata: {name: arena, namespace: restricted}
      spec:
        securityContext: {runAsNonRoot: true, seccompProfile: {type: RuntimeDefault}}
        containers: [{name: game, image: "example.com/games/server:1", securityContext: {allowPrivilegeEscalation: false, capabilities: {drop: [ALL]}}}]
    cases:
      - {name: of other fields, set: {spec.shardPatches: [{spec: {hostPID: false, containers: [{name: game, args: [a]}]}}]}, expect: allow}
      - name: of the Pod
        set: {spec.shardPatches: [{spec: {hostPID: true, volumes: [{name: root, hostPath: {path: /}}]}}]}
        expect: deny
        violations: [{rule: restricted, validation: host-namespaces, message: 'restricted: the Pod sets hostPID to true; remove it'}, {rule: restricted, validation: host-paths, message: 'restricted: the Pod has the hostPath / in volume "root"; use another type of volume'}]
      - name: of a container
        set:
          spec.shardPatches:
            - spec:
                containers:
                  - name: game
                    ports: [{containerPort: 22, hostPort: 22}]
                    securityContext: {privileged: true, allowPrivilegeEscalation: true, runAsNonRoot: false, runAsUser: 0, seccompProfile: {type: Unconfined}}
        expect: deny
        violations:
          - {rule: restricted, validation: privileged, message: 'restricted: container "game" sets privileged to true; remove it'}
          - {rule: restricted, validation: host-ports, message: 'restricted: container "game" hostPort 22 is not allowed; remove it'}
          - {rule: restricted, validation: seccomp, message: 'restricted: container "game" seccompProfile.type is Unconfined; set it to RuntimeDefault or Localhost'}
          - {rule: restricted, validation: privilege-escalation, message: 'restricted: container "game" may gain privileges; set allowPrivilegeEscalation to false'}
          - {rule: restricted, validation: run-as-non-root, message: 'restricted: container "game" may run as root; set runAsNonRoot to true'}
          - {rule: restricted, validation: run-as-user, message: 'restricted: container "game" sets runAsUser to 0; use any other user'}

equivalentMutants:
  - mutant: 'hostMounts: size(hostPathNames) == 0 => false'
    reason: the test only saves work
  - mutant: 'isPicked(): size(addedPorts) > 0 => true'
    reason: &shortens the test only leaves out of a VAP what its rule does not use
  - {mutant: 'isPicked(): size(addedPorts) > 0 => > to >=', reason: *shortens}
  - {mutant: 'lib/agonesSpec: isCustom() => true', reason: *shortens}
  - {mutant: 'lib/addedPorts: !isCustom() => false', reason: *shortens}
  - mutant: 'lib/addedPorts: !isCustom() || type(agonesSpec) != map => false'
    reason: &unreadable reading the ports fails only in a list, and a preset's Pod template is then refused as unreadable; the test shortens the VAP
  - {mutant: 'lib/addedPorts: !isCustom() || type(agonesSpec) != map => || to &&', reason: *unreadable}
  - {mutant: 'lib/addedPorts: type(agonesSpec) != map => false', reason: *unreadable}
