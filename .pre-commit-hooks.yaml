- id: lockstep
  name: lockstep check
  description: Judges the manifests, charts and kustomizations that the changed files go into, by the cluster's admission rules.
  language: golang
  entry: lockstep check --changed
  args: [-f, values.yaml]
  files: (\.(ya?ml|json|tpl|tgz)|(^|/)Kustomization)$
  require_serial: true
