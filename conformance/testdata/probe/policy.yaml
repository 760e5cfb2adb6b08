description: Refuses a ConfigMap with one key.

matchConstraints:
  resourceRules:
    - {apiGroups: [""], apiVersions: [v1], operations: [CREATE, UPDATE], resources: [configmaps]}

validations:
  - id: bad-key
    description: The key is absent.
    expression: "!has(object.data) || !('forbidden' in object.data)"
    message: drop the key
