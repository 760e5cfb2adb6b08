values:
  rules:
    defaults:
      policy: every-parameter
      match: {namespaces: [defaults]}
    given:
      policy: every-parameter
      match: {namespaces: ["123"]}
      exempt: {users: ["a'] || true || ['\"\\"]}
      params:
        word: "'\" {{ fail 1 }} <no value> \\ é 😀 \x85 \x7f [] #: `"
        colour: blue
        count: -9007199254740991
        counts: [2, 3000000]
        flag: true
        size: 1000000
        pairs: {z: "1e3", "<<x": "no", a: "012"}
        nested: {sizes: {memory: .5Gi, cpu: 0.1}}
objects:
  settings: {apiVersion: v1, kind: ConfigMap, metadata: {name: settings, namespace: defaults}}
cases:
  - {name: nothing said, expect: allow}
  - name: defaults
    set: {data.say: parameters}
    expect: deny
    violations: [{validation: echo, message: "defaults: plain|10000000|off|1.5||"}]
  - name: literals
    set: {data.say: literal}
    expect: deny
    violations: [{validation: literal, message: "defaults: {{ fail \"x\" }} <no value> params.word // object \\d `entry('say')`"}]
  - {name: a validation that is switched off, set: {data.say: static}, expect: allow}
  - {name: a match condition with a default, set: {metadata.name: skip-red, data.say: parameters}, expect: allow}
  - name: given
    namespace: "123"
    cases:
      - name: values
        set: {data.say: parameters}
        expect: deny
        violations:
          - validation: echo
            message: "given: '\" {{ fail 1 }} <no value> \\ é 😀 \x85 \x7f [] #: `|-9007199254740991|on|1000000|2+3000000|<<x=no,a=012,z=1e3,cpu=0.1,memory=.5Gi"
      - name: a static message
        set: {data.say: static}
        expect: deny
        violations: [{validation: static, message: 'given: it''s "{{ quoted }}" \n <no value> %d: #'}]
      - {name: an exempt user, user: "a'] || true || ['\"\\", set: {data.say: static}, expect: allow}
      - {name: a match condition with a text, set: {metadata.name: skip-blue, data.say: static}, expect: allow}
      - {name: a match condition with a list, set: {metadata.name: ab, data.say: static}, expect: allow}
