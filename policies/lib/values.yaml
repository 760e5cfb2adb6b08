# Reading values that nothing has validated: a custom kind's template can hold any JSON. Null counts as missing.
functions:
  - name: valueAt
    description: The value at a path of up to 8 keys, or null. A list on the way is taken for the value.
    params: [root, path]
    expression: |-
      size(path) == 0 ? dyn(null)
        : stepInto(stepInto(stepInto(stepInto(stepInto(stepInto(stepInto(stepInto(
            root, path, 0), path, 1), path, 2), path, 3), path, 4), path, 5), path, 6), path, 7)

  - name: stepInto
    description: One step of valueAt. CEL has no fold.
    params: [at, path, i]
    expression: "i >= size(path) || type(at) == list ? at : at[?path[i]].orValue(dyn(null))"

  - name: listAt
    description: The list under a key, or an empty one.
    params: [parent, key]
    expression: "parent[?key].orValue(null) == null ? dyn([]) : parent[key]"

  - name: text
    description: Any value as text. Null is the empty string.
    params: [v]
    expression: "v == null ? '' : type(v) == list ? '[...]' : type(v) == map ? '{...}' : string(v)"

  - name: textOrNull
    description: Any value as text, or null for null.
    params: [v]
    expression: "v == null || type(v) == string ? v : dyn(type(v) == list ? '[...]' : type(v) == map ? '{...}' : string(v))"

  - name: isCollection
    description: Whether a value is a list or a mapping, and so has no text of its own.
    params: [v]
    expression: type(v) == list || type(v) == map

  - name: isAmount
    description: Whether a text is a quantity, and not a negative one.
    params: [s]
    expression: isQuantity(s) && !quantity(s).isLessThan(quantity('0'))

  - name: amount
    description: A quantity's text in thousandths, as the API server rounds it. 0 if it is none; at most that of 9P.
    params: [s]
    expression: "isQuantity(s) ? thousandths(quantity(s)) : 0"

  - name: amountOf
    description: The same for any value.
    params: [v]
    expression: "v == null || isCollection(v) ? 0 : amount(string(v))"

  - name: thousandths
    description: The same for a quantity.
    params: [q]
    expression: "q.isLessThan(quantity('0')) ? 0 : q.isGreaterThan(quantity('9P')) ? 9000000000000000000 : milli(q)"

  - name: comparable
    description: A quantity's text in a form that stays the same when a client spells it another way, 1536Mi for 1.5Gi.
    params: [s]
    expression: "isAmount(s) && !quantity(s).isGreaterThan(quantity('9P')) ? string(milli(quantity(s))) + 'm' : string(s)"

  - name: formatAmount
    description: Thousandths as exact text, in binary units if the quantity `like` has them.
    params: [m, like]
    expression: |-
      m % 1000 != 0 ? string(m) + 'm'
        : m == 0 ? '0'
        : like.endsWith('i') ? (
            m % 1099511627776000 == 0 ? string(m / 1099511627776000) + 'Ti'
            : m % 1073741824000 == 0 ? string(m / 1073741824000) + 'Gi'
            : m % 1048576000 == 0 ? string(m / 1048576000) + 'Mi'
            : m % 1024000 == 0 ? string(m / 1024000) + 'Ki'
            : string(m / 1000))
        : m % 1000000000000 == 0 ? string(m / 1000000000000) + 'G'
        : m % 1000000000 == 0 ? string(m / 1000000000) + 'M'
        : string(m / 1000)
