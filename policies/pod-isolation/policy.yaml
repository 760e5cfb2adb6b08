description: Keeps the cluster's credentials out of a Pod, and the Pod's root user apart from the node's.

documentation: |
  ## Example

  This rule refuses a Pod that could get a service account token, that has no user namespace, or that uses an unlisted service
  account.

  ```yaml
  rules:
    isolated:
      policy: pod-isolation
      params: {denyTokens: true, userNamespace: true, serviceAccounts: [default, runner]}
  ```

  This is the message for a Pod that could get a token:

  ```text
  isolated: the Pod may get a service account token; set automountServiceAccountToken to false
  ```

  ## Details

  - With `denyTokens`, the Pod itself must turn the token off, because a rule cannot read the Pod's ServiceAccount. A projected
    volume may hold no `serviceAccountToken` and no `podCertificate`. The rule cannot tell whether a Secret holds a token.
  - Agones' sidecar needs a token, so do not set `denyTokens` for its game servers.
  - A Pod that names no service account uses `default`. A custom kind's Pod template uses the one that its controller
    [fills in](../workloads.md#your-own-kinds), such as `agones-sdk` for Agones.
  - `closedTemplates` needs the preset `agent-sandbox` under `workloads`.
  - A Pod template may leave `hostUsers` out if its tier's [`podDefaults`](../pod-defaults.md) set it.
  - An API server without user namespaces drops `hostUsers`, and `userNamespace` then refuses every Pod. User namespaces are on by
    default from Kubernetes 1.33.

kinds: workloads

parameters:
  denyTokens:
    type: boolean
    direction: {more: tightens}
    description: Whether to refuse a Pod that mounts or projects a service account token.
  userNamespace:
    type: boolean
    direction: {more: tightens}
    description: Whether `hostUsers` must be false.
  serviceAccounts:
    type: array
    items: {type: string, pattern: "^[a-z0-9]([-.a-z0-9]*[a-z0-9])?$", hint: "write a service account's exact name"}
    direction: {more: loosens, empty: any}
    description: The service accounts that may be used. Empty means any.
  denyTrustBundles:
    type: boolean
    direction: {more: tightens}
    description: Whether to refuse a volume that projects a ClusterTrustBundle.
  denyCapabilities:
    type: boolean
    direction: {more: tightens}
    description: Whether to refuse every added capability. `pod-security` always allows some.
  denySysctls:
    type: boolean
    direction: {more: tightens}
    description: Whether to refuse every sysctl. `pod-security` always allows some.
  closedTemplates:
    type: boolean
    direction: {more: tightens}
    description: Whether a SandboxTemplate must have its controller manage its network, and let no claim add variables or volumes.
  templates:
    type: boolean
    default: true
    direction: {more: tightens}
    description: Whether a Pod template must state these values too. Set it to false if your own webhook adds them to Pods.

variables:
  - name: olderAccount
    description: The deprecated field, which Kubernetes still honours where `serviceAccountName` is empty.
    expression: "text(variables.podSpec.?serviceAccountName.orValue('')) == '' ? text(variables.podSpec.?serviceAccount.orValue('')) : ''"

  - name: account
    description: The service account, or the empty string if nothing names one.
    expression: "variables.olderAccount == '' ? filled('serviceAccountName') : variables.olderAccount"

  - name: volumes
    expression: joined(listAt(variables.podSpec, 'volumes'), variables.patchVolumes)

  - name: settings
    description: What a SandboxTemplate allows beside its Pod template.
    expression: |-
      {'networkPolicyManagement': text(valueAt(object, ['spec', 'networkPolicyManagement'])),
       'envVarsInjectionPolicy': text(valueAt(object, ['spec', 'envVarsInjectionPolicy'])),
       'volumeClaimTemplatesPolicy': text(valueAt(object, ['spec', 'volumeClaimTemplatesPolicy']))}

functions:
  - name: projects
    params: [volume, key]
    expression: listAt(volume.?projected.orValue({}), 'sources').exists(source, source[?key].orValue(null) != null)

validations:
  - id: automount
    description: "`automountServiceAccountToken` is false."
    when: denyTokens
    forEach: {mounts: "joined([filled('automountServiceAccountToken')], patched('automountServiceAccountToken').map(value, text(value)))"}
    expression: "mounts == '' ? !variables.isFinal : mounts == 'false'"
    field: "['$pod', 'spec', 'automountServiceAccountToken']"
    message: the Pod may get a service account token; set automountServiceAccountToken to false

  - id: projected-tokens
    description: No projected volume holds a service account token or a Pod certificate.
    when: denyTokens
    forEach: {volume: variables.volumes, key: "['serviceAccountToken', 'podCertificate']"}
    expression: "!projects(volume, key)"
    field: "['$pod', 'spec', 'volumes', nameOf(volume)]"
    message: a volume projects a credential; remove it
    messageExpression: |-
      'volume "' + nameOf(volume) + '" projects a ' + key + '; remove it'

  - id: user-namespace
    description: "`hostUsers` is false."
    when: userNamespace
    forEach: {shares: "joined([finalField('hostUsers').orValue(dyn(null))], patched('hostUsers'))"}
    expression: "shares == null ? !variables.isFinal : shares == false"
    field: "['$pod', 'spec', 'hostUsers']"
    message: the Pod shares the node's users; set hostUsers to false

  - id: service-account
    description: The service account is in `serviceAccounts`.
    when: serviceAccounts
    forEach: {account: "joined([variables.account], patched('serviceAccountName').map(name, text(name)))"}
    expression: "account == '' ? !variables.isFinal || 'default' in params.serviceAccounts : account in params.serviceAccounts"
    field: "['$pod', 'spec', 'serviceAccountName']"
    message: the service account is not allowed
    messageExpression: |-
      'service account "' + (account == '' ? 'default' : account) + '" is not allowed; set serviceAccountName to one of '
        + params.serviceAccounts.join(', ')

  - id: trust-bundles
    description: No projected volume holds a ClusterTrustBundle.
    when: denyTrustBundles
    forEach: {volume: variables.volumes}
    expression: "!projects(volume, 'clusterTrustBundle')"
    field: "['$pod', 'spec', 'volumes', nameOf(volume)]"
    message: a volume projects a clusterTrustBundle; remove it
    messageExpression: |-
      'volume "' + nameOf(volume) + '" projects a clusterTrustBundle; remove it'

  - id: capabilities
    description: No container adds a capability.
    when: denyCapabilities
    forEach: {c: "joined(variables.allContainers, variables.patchContainers)"}
    container: nameOf(c)
    expression: size(finalCapabilities(c, 'add')) == 0
    field: "['$container', 'securityContext', 'capabilities', 'add']"
    message: a container adds capabilities; remove them
    messageExpression: |-
      'container "' + nameOf(c) + '" adds capabilities; remove them'

  - id: sysctls
    description: The Pod sets no sysctl.
    when: denySysctls
    expression: finalPodSecurity('sysctls').orValue(dyn(null)) in [dyn(null), dyn([])]
    field: "['$pod', 'spec', 'securityContext', 'sysctls']"
    message: the Pod sets sysctls; remove them

  - id: closed-template
    description: A SandboxTemplate keeps the defaults of `networkPolicyManagement`, `envVarsInjectionPolicy` and `volumeClaimTemplatesPolicy`.
    when: closedTemplates
    forEach:
      key: |-
        variables.kind != 'extensions.agents.x-k8s.io/SandboxTemplate' ? []
          : ['networkPolicyManagement', 'envVarsInjectionPolicy', 'volumeClaimTemplatesPolicy']
    let: {value: "variables.settings[key]"}
    expression: value in ['', 'Managed', 'Disallowed']
    field: "['spec', key]"
    message: the template is open to the network or to its claims
    messageExpression: |-
      'spec.' + key + ' is ' + value + '; remove it'
