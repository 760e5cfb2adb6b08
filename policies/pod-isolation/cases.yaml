values:
  workloads: [agent-sandbox, agones, opensandbox]
  rules:
    tokens: {policy: pod-isolation, match: {namespaces: [tokens]}, params: {denyTokens: true}}
    users: {policy: pod-isolation, match: {namespaces: [users]}, params: {userNamespace: true}}
    accounts: {policy: pod-isolation, match: {namespaces: [accounts]}, params: {serviceAccounts: [runner, agones-sdk]}}
    usual: {policy: pod-isolation, match: {namespaces: [usual]}, params: {serviceAccounts: [default]}}
    sealed:
      policy: pod-isolation
      match: {namespaces: [sealed]}
      params: {denyTrustBundles: true, denyCapabilities: true, denySysctls: true, closedTemplates: true}
    webhook:
      policy: pod-isolation
      match: {namespaces: [webhook]}
      params: {denyTokens: true, userNamespace: true, serviceAccounts: [runner], templates: false}

kinds:
  - {group: agents.x-k8s.io, version: v1beta1, kind: Sandbox, resource: sandboxes, podTemplate: [spec, podTemplate]}
  - {group: extensions.agents.x-k8s.io, version: v1beta1, kind: SandboxTemplate, podTemplate: [spec, podTemplate]}
  - {group: agones.dev, version: v1, kind: GameServer, podTemplate: [spec, template]}
  - {group: sandbox.opensandbox.io, version: v1alpha1, kind: BatchSandbox, resource: batchsandboxes, podTemplate: [spec, template], replicas: [spec, replicas]}

setup:
  - {apiVersion: v1, kind: ServiceAccount, metadata: {name: runner, namespace: accounts}}
  - {apiVersion: v1, kind: ServiceAccount, metadata: {name: admin, namespace: accounts}}

objects:
  agent:
    apiVersion: v1
    kind: Pod
    metadata: {name: agent, namespace: tokens}
    spec:
      automountServiceAccountToken: false
      containers: [{name: agent, image: "example.com/agent:1"}]

paths:
  automount: $pod.spec.automountServiceAccountToken
  account: $pod.spec.serviceAccountName

cases:
  - name: tokens
    workloads: [Deployment, CronJob, Sandbox]
    cases:
      - {name: turned off, workloads: [all, Sandbox], expect: allow}
      - name: turned on
        set: {$automount: true}
        expect: deny
        violations: &automount
          - {validation: automount, message: "tokens: the Pod may get a service account token; set automountServiceAccountToken to false"}
      - {name: left to the service account, unset: [$automount], expect: deny, violations: *automount}
      - {name: left out of a Pod, workloads: [Pod], offline: the server adds a token volume too, unset: [$automount], expect: deny, violations: *automount}
      - {name: left to a SandboxTemplate's controller, workloads: [SandboxTemplate], unset: [$automount], expect: allow}
      - {name: turned on in a SandboxTemplate, workloads: [SandboxTemplate], set: {$automount: true}, expect: deny, violations: *automount}
      - name: projected
        workloads: [Pod, Deployment, Sandbox]
        set:
          $account: default
          $pod.spec.volumes: [{name: scratch, emptyDir: {}}, {name: key, projected: {sources: [{configMap: {name: a}}, {serviceAccountToken: {path: token}}]}}]
        expect: deny
        violations: [{validation: projected-tokens, message: 'tokens: volume "key" projects a serviceAccountToken; remove it'}]
      - name: a certificate
        workloads: [Sandbox]
        set: {$pod.spec.volumes: [{name: key, projected: {sources: [{podCertificate: {signerName: example.com/a}}]}}]}
        expect: deny
        violations: [{validation: projected-tokens, message: 'tokens: volume "key" projects a podCertificate; remove it'}]
      - {name: another projection, set: {$pod.spec.volumes: [{name: key, projected: {sources: [{configMap: {name: a}}]}}]}, expect: allow}

  - name: users
    namespace: users
    workloads: [Pod, Deployment, Sandbox]
    offline: a server without user namespaces drops the field
    cases:
      - {name: its own, set: {$pod.spec.hostUsers: false}, expect: allow}
      - name: the node's
        set: {$pod.spec.hostUsers: true}
        expect: deny
        violations: &users [{validation: user-namespace, message: "users: the Pod shares the node's users; set hostUsers to false"}]
      - {name: left out, expect: deny, violations: *users}

  - name: accounts
    namespace: accounts
    workloads: [Pod, Deployment, Sandbox]
    cases:
      - {name: a listed one, set: {$account: runner}, expect: allow}
      - name: another
        set: {$account: admin}
        expect: deny
        violations: &admin
          - {validation: service-account, message: 'accounts: service account "admin" is not allowed; set serviceAccountName to one of runner, agones-sdk'}
      - name: none
        expect: deny
        violations:
          - {validation: service-account, message: 'accounts: service account "default" is not allowed; set serviceAccountName to one of runner, agones-sdk'}
      - {name: none where the default is listed, namespace: usual, expect: allow}
      - {name: another in the older field, set: {$pod.spec.serviceAccount: admin}, expect: deny, violations: *admin}
      - {name: the newer field wins, set: {$account: runner, $pod.spec.serviceAccount: admin}, expect: allow}
      - {name: the one that Agones fills in, workloads: [GameServer], expect: allow}

  - name: sealed
    namespace: sealed
    workloads: [Sandbox, SandboxTemplate]
    cases:
      - {name: with none of it, workloads: [Pod, Deployment, SandboxTemplate], expect: allow}
      - {name: with empty lists, set: {$pod.spec.securityContext.sysctls: [], $pod.spec.volumes: [{name: a, emptyDir: {}}]}, expect: allow}
      - name: a trust bundle
        set: {$pod.spec.volumes: [{name: roots, projected: {sources: [{configMap: {name: a}}, {clusterTrustBundle: {name: a, path: a}}]}}]}
        expect: deny
        violations: [{validation: trust-bundles, message: 'sealed: volume "roots" projects a clusterTrustBundle; remove it'}]
      - name: a capability
        set: {$pod.spec.containers.0.securityContext.capabilities.add: [NET_BIND_SERVICE]}
        expect: deny
        violations: [{validation: capabilities, message: 'sealed: container "agent" adds capabilities; remove them'}]
      - name: a sysctl
        set: {$pod.spec.securityContext.sysctls: [{name: kernel.shm_rmid_forced, value: "1"}]}
        expect: deny
        violations: [{validation: sysctls, message: "sealed: the Pod sets sysctls; remove them"}]
      - name: a template
        workloads: [SandboxTemplate]
        cases:
          - {name: with the defaults, set: {spec.networkPolicyManagement: Managed, spec.envVarsInjectionPolicy: Disallowed}, expect: allow}
          - name: with no NetworkPolicy
            set: {spec.networkPolicyManagement: Unmanaged}
            expect: deny
            violations: [{validation: closed-template, message: "sealed: spec.networkPolicyManagement is Unmanaged; remove it"}]
          - {name: that takes variables, set: {spec.envVarsInjectionPolicy: Allowed}, expect: deny, violations: [{rule: sealed, validation: closed-template, message: "sealed: spec.envVarsInjectionPolicy is Allowed; remove it"}]}
          - {name: that comes to take volumes, old: {set: {spec.service: true}}, set: {spec.volumeClaimTemplatesPolicy: Overrides}, expect: deny, violations: [{rule: sealed, validation: closed-template, message: 'sealed: spec.volumeClaimTemplatesPolicy is Overrides; remove it'}]}
      - {name: another kind with such a field, workloads: [Sandbox], set: {spec.networkPolicyManagement: Unmanaged}, expect: allow}

  - {name: a template may leave all to a webhook, namespace: webhook, workloads: [Deployment], unset: [$automount], expect: allow}

  - name: patches
    workloads: [BatchSandbox]
    cases:
      - {name: that mount a token, set: {spec.shardPatches: [{spec: {automountServiceAccountToken: true}}]}, expect: deny, violations: *automount}
      - name: that project one
        set: {spec.shardPatches: [{spec: {volumes: [{name: key, projected: {sources: [{serviceAccountToken: {path: token}}]}}]}}]}
        expect: deny
        violations: [{rule: tokens, validation: projected-tokens, message: 'tokens: volume "key" projects a serviceAccountToken; remove it'}]
      - {name: of the users, namespace: users, set: {$pod.spec.hostUsers: false, spec.shardPatches: [{spec: {hostUsers: true}}]}, expect: deny, violations: *users}
      - {name: of the account, namespace: accounts, set: {$account: runner, spec.shardPatches: [{spec: {serviceAccountName: admin}}]}, expect: deny, violations: *admin}

  - name: an existing violator
    old: {set: {$automount: true}}
    cases:
      - {name: stops, workloads: [Deployment], set: {spec.replicas: 0}, expect: allow}
      - {name: cannot restart, workloads: [Deployment], set: {$pod.metadata.annotations.at: now}, expect: deny, violations: *automount}
      - {name: its Pod is relabelled, offline: the server adds a token volume too, set: {metadata.labels.state: draining}, expect: allow}
      - name: a Sandbox
        workloads: [Sandbox]
        steps:
          - {name: relabels its Pod, set: {$pod.metadata.labels.state: draining}, expect: allow}
          - {name: is suspended, set: {spec.operatingMode: Suspended}, expect: allow}
          - {name: cannot resume, set: {spec.operatingMode: Running}, expect: deny, violations: *automount}
          - {name: resumes once it is mended, set: {spec.operatingMode: Running, $automount: false}, expect: allow}

equivalentMutants:
  - mutant: 'lib/finalCapabilities(): size(params.rule.podDefaults) == 0 => false'
    reason: &shortens the test only leaves out of a VAP what its rule does not use
