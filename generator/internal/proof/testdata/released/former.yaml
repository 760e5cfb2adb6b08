# What the last release did by default.
create: {containerDefaults: false}
rules:
  bounds: {params: {templates: false}}
  pool: {params: {templates: false}}
  budget: {params: {templates: false}}
  priority: {params: {templates: false}}
  runtime: {params: {required: false}}
