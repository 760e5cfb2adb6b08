variables:
  - name: data
    expression: object.?data.orValue({})
functions:
  - name: entry
    params: [key]
    expression: "string(variables.data[?key].orValue(''))"
