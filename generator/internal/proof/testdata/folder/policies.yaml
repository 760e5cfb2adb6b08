apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata: {name: registries}
spec:
  paramKind: {apiVersion: example.com/v1, kind: Registries}
  matchConstraints:
    resourceRules:
      - {apiGroups: [""], apiVersions: [v1], operations: [CREATE, UPDATE], resources: [pods]}
      - {apiGroups: [apps], apiVersions: [v1], operations: [CREATE], resources: [deployments]}
  variables:
    - name: spec
      expression: "object.kind == 'Pod' ? object.spec : object.spec.template.spec"
    - name: foreign
      expression: variables.spec.containers.filter(c, !params.allowed.exists(prefix, c.image.startsWith(prefix)))
  validations:
    - expression: size(variables.foreign) == 0
      messageExpression: "'foreign images: ' + variables.foreign.map(c, string(c.image)).join(', ')"
    - expression: variables.spec.containers.all(c, quantity(c.resources.limits.memory).isLessThan(quantity('1Gi')))
---
apiVersion: example.com/v1
kind: Registries
metadata: {name: strict}
allowed: [example.com/team/]
---
apiVersion: example.com/v1
kind: Registries
metadata: {name: lax}
allowed: [example.com/]
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata: {name: addresses}
spec:
  matchConstraints:
    resourceRules: [{apiGroups: [""], apiVersions: [v1], operations: [CREATE, UPDATE], resources: [services]}]
  matchConditions:
    - {name: external, expression: has(object.spec.externalIPs)}
  validations:
    - expression: object.spec.externalIPs.all(a, cidr('192.0.2.0/24').containsIP(a))
      messageExpression: "object.spec.externalIPs.map(a, string(ip(a))).join(', ') + ' is outside the pool'"
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata: {name: annotations}
spec:
  failurePolicy: Ignore
  matchConstraints:
    objectSelector: {matchLabels: {app: game}}
    resourceRules: [{apiGroups: ["*"], apiVersions: ["*"], operations: ["*"], resources: ["*"]}]
  variables:
    - {name: notes, expression: object.metadata.annotations}
  validations:
    - expression: timestamp(variables.notes.until) - timestamp(variables.notes.since) <= duration('720h')
      messageExpression: "'it must end by ' + string(timestamp(variables.notes.since) + duration('720h'))"
    - expression: url(variables.notes.source).getHostname().endsWith('.example.com')
    - expression: oldObject != null || !semver(variables.notes.version, true).isLessThan(semver('1.2.0'))
      message: a new object needs version 1.2
---
apiVersion: templates.gatekeeper.sh/v1
kind: ConstraintTemplate
metadata: {name: labels}
spec:
  crd: {spec: {names: {kind: Labels}}}
  targets:
    - target: admission.k8s.gatekeeper.sh
      code:
        - engine: K8sNativeValidation
          source:
            validations:
              - expression: variables.params.keys.all(key, variables.anyObject.metadata.?labels[key].hasValue())
                messageExpression: "'it needs the labels ' + variables.params.keys.join(', ')"
---
apiVersion: constraints.gatekeeper.sh/v1beta1
kind: Labels
metadata: {name: app}
spec:
  match: {kinds: [{apiGroups: [""], kinds: [Service]}], excludedNamespaces: [kube-*]}
  parameters: {keys: [app]}
