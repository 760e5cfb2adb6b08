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
