description: Shows which updates pass for leaving alone what a validation reads.
kinds: workloads
parameters:
  keys: {type: array, items: {type: string}}
matchConditions:
  - {name: not-waived, expression: "!object.metadata.?annotations.?waived.hasValue()"}
variables:
  - name: images
    expression: "variables.allContainers.map(c, {'name': c.name, 'image': c.image})"
functions:
  - {name: isPinned, params: [entry], expression: "!entry.image.endsWith(':latest')"}
validations:
  - {id: label, message: m, expression: "params.keys.all(key, key in object.metadata.?labels.orValue({}))"}
  - {id: count, message: m, expression: "variables.replicas in [0, 1, 2]"}
  - {id: least, message: m, expression: "object.spec.?replicas.orValue(1) > 0 || !object.metadata.?annotations.?needed.hasValue()"}
  - {id: image, message: m, expression: "variables.images.all(entry, isPinned(entry))"}
  - {id: path, message: m, expression: "valueAt(object, ['metadata', 'annotations', 'mode']) != 'wild'"}
  - {id: user, message: m, expression: "request.userInfo.?username.orValue('') != 'guest'"}
  - {id: change, message: m, expression: "oldObject == null || !oldObject.metadata.?annotations.?frozen.hasValue()"}
  - {id: cpu, message: m, expression: "variables.containers.all(c, limitOf(c, 'cpu') != '9')"}
  - {id: notes, message: m, expression: "object.metadata.?annotations.orValue({}).all(key, !key.startsWith('debug.'))"}
  - {id: anywhere, message: m, expression: "object.all(key, key != 'metadata' || object[key].?labels.?stage.orValue('') != 'old')"}
