# Reading values that may be missing, or of any type. Null counts as missing.
functions:
  - name: valueAt
    description: The value at a path of up to 8 keys, or null. If the path meets a list, the result is that list.
    params: [root, path]
    expression: |-
      size(path) == 0 ? dyn(null)
        : stepInto(stepInto(stepInto(stepInto(stepInto(stepInto(stepInto(stepInto(
            root, path, 0), path, 1), path, 2), path, 3), path, 4), path, 5), path, 6), path, 7)

  - name: stepInto
    private: true
    description: One step of valueAt. CEL has no fold.
    params: [at, path, i]
    expression: "i >= size(path) || type(at) == list ? at : at[?path[i]].orValue(dyn(null))"

  - name: listAt
    description: The list under a key, or an empty one.
    params: [parent, key]
    expression: "parent[?key].orValue(null) == null ? dyn([]) : parent[key]"

  - name: orNone
    private: true
    description: A value, or an empty list for null.
    params: [v]
    expression: "v == null ? dyn([]) : v"

  - name: text
    description: Any value as text. Null is the empty string.
    params: [v]
    expression: "v == null ? '' : type(v) == list ? '[...]' : type(v) == map ? '{...}' : string(v)"
