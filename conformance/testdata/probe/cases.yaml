values:
  rules:
    keys:
      policy: probe
      action: deny

objects:
  settings: {apiVersion: v1, kind: ConfigMap, metadata: {name: settings}}

cases:
  - {name: admitted, expect: allow}
  - {name: admitted as well, set: {data.fine: a}, expect: allow}
  - {name: refused, set: {data.forbidden: a}, expect: deny, violations: [{validation: bad-key, message: "keys: drop the key"}]}
  - {name: an update, old: {}, set: {data.forbidden: a}, expect: deny, violations: [{validation: bad-key}]}
