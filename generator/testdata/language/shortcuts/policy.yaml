description: Shows that a shortcut is the first operand of the outermost `||`, and that the engines agree where it errs.
kinds: workloads
validations:
  - id: first
    expression: variables.podSpec.hostname == 'a' || variables.podSpec.?subdomain.orValue('||?') == 'b' || false
    shortcut: true
    judges: variables.podSpec
    message: neither name fits
  - id: inner
    expression: (true || false) && !has(variables.podSpec.nodeName)
    shortcut: true
    message: no nodeName
  - id: choice
    expression: "has(variables.podSpec.hostPID) || has(variables.podSpec.hostIPC) ? false : true"
    shortcut: true
    message: no host namespace
