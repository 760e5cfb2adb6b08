{{/*
A set of Pod defaults is what a tier, or a tenant with podDefaults of its own, gives a new Pod.

  name     the same for equal sets, and "none" for an empty one
  leaves   by their path with dots between: each has that `path`, its `value`, and the `key` that it has in the values
  tree     the same, nested as in a values file

A leaf is what a Pod gets whole or not at all: a scalar, a list, or a seccomp or AppArmor profile. Half of another
profile would only make the Pod's own invalid.
*/}}

{{/* (context): gives each tier and tenant its `podDefaults`, and `certainPod`: the name of the set that rules count on. */}}
{{- define "lockstep.readPodDefaults" }}
  {{- $c := . }}
  {{- $_ := set $c.create "podDefaults" (dig "create" "podDefaults" true $c.values | toString) }}
  {{- $_ := set $c "podSets" (dict "none" (dict "name" "none" "leaves" dict "tree" dict)) }}
  {{- $_ := set $c "podNames" (dict "{}" "none") }}
  {{- range $name, $tier := $c.tiers }}
    {{- include "lockstep.readPodSet" (list $c (print "tiers." $name) $tier.source.podDefaults dict $tier) }}
  {{- end }}
  {{- range $namespace, $tenant := $c.tenants }}
    {{- $tier := get $c.tiers $tenant.tier }}
    {{- with (get $c.values.tenants $namespace).podDefaults }}
      {{- include "lockstep.readPodSet" (list $c (print "tenants." $namespace) . $tier.podDefaults.leaves $tenant) }}
    {{- else }}
      {{- $_ := set (set $tenant "podDefaults" $tier.podDefaults) "certainPod" $tier.certainPod }}
    {{- end }}
  {{- end }}
  {{- $_ := set $c "hasPodDefaults" (and (gt (len $c.podSets) 1) (ne $c.create.podDefaults "false")) }}
{{- end }}

{{/* (context, key, podDefaults or nil, the leaves that they go over, tier or tenant) */}}
{{- define "lockstep.readPodSet" }}
  {{- $c := first . }}
  {{- $set := dict "key" (print (index . 1) ".podDefaults") "leaves" (omit (index . 3)) "tree" dict }}
  {{- include "lockstep.addLeaves" (list $set.leaves $set.key list (index . 2)) }}
  {{- range $leaf := $set.leaves }}
    {{- $parent := $set.tree }}
    {{- range initial $leaf.path }}
      {{- $_ := set $parent . (get $parent . | default dict) }}
      {{- $parent = get $parent . }}
    {{- end }}
    {{- $_ := set $parent (last $leaf.path) $leaf.value }}
  {{- end }}
  {{- include "lockstep.checkPodSet" (list $c $set) }}

  {{- $json := toJson $set.tree }}
  {{- if gt (len $json) 8000 }}{{ include "lockstep.problem" (list $c $set.key "over 8000 characters long; leave some out") }}{{ end }}
  {{- $_ := set $set "name" (get $c.podNames $json | default (len $c.podSets | toString)) }}
  {{- $_ := set $c.podNames $json $set.name }}
  {{- $_ := set $c.podSets $set.name $set }}
  {{- $_ := set (last .) "podDefaults" $set }}
  {{- $_ := set (last .) "certainPod" (eq $c.create.podDefaults "false" | ternary "none" $set.name) }}
{{- end }}

{{/*
(leaves, key, path, mapping or nil): lays the mapping's leaves over those that are there. The API server stores no empty
list or text, so such a value is no default, and takes the tier's away. Only a label's value may be empty.
*/}}
{{- define "lockstep.addLeaves" }}
  {{- $leaves := first . }}
  {{- range $name, $value := last . }}
    {{- $key := print (index $ 1) "." $name }}
    {{- $path := append (index $ 2) $name }}
    {{- $id := join "." $path }}
    {{- if and (kindIs "map" $value) (not (hasSuffix "Profile" $name)) }}
      {{- include "lockstep.addLeaves" (list $leaves $key $path $value) }}
    {{- else if and (has (toJson $value) (list "[]" "{}" `""`)) (ne (first $path) "nodeSelector") }}
      {{- $_ := unset $leaves $id }}
    {{- else }}
      {{- if and (kindIs "map" $value) (not $value.type) }}{{ $value = merge dict $value (dig $id "value" dict $leaves) }}{{ end }}
      {{- if eq $id "tolerations" }}{{ $value = include "lockstep.storedTolerations" $value | fromJsonArray }}{{ end }}
      {{- $_ := set $leaves $id (dict "key" $key "path" $path "value" $value) }}
    {{- end }}
  {{- end }}
{{- end }}

{{/* (tolerations): JSON of them as a Pod has them, without empty fields. Only then does a Pod that has one get no second. */}}
{{- define "lockstep.storedTolerations" }}
  {{- $all := list }}
  {{- range $toleration := . }}
    {{- $stored := dict }}
    {{- range $field, $value := $toleration }}{{ if ne (toJson $value) `""` }}{{ $_ := set $stored $field $value }}{{ end }}{{ end }}
    {{- $all = append $all $stored }}
  {{- end }}
  {{- toJson $all }}
{{- end }}

{{/* (context, cell, tier by namespace): as lockstep.tabulate does for container defaults. */}}
{{- define "lockstep.tabulatePodDefaults" }}
  {{- $c := first . }}
  {{- $cell := index . 1 }}
  {{- $unlisted := dig $cell.tier "certainPod" "none" $c.tiers }}
  {{- $table := dict }}
  {{- range $namespace, $_ := last . }}{{ $_ := set $table $namespace (dig $namespace "certainPod" $unlisted $c.tenants) }}{{ end }}
  {{- $_ := set $cell.tables "podDefaults" $table }}
  {{- $_ := set $cell.usual "podDefaults" (include "lockstep.takeUsual" (list $cell $table $unlisted)) }}
{{- end }}

{{/* (context, part, rows by key): sets the params that policies/lib/pod_defaults.yaml reads. */}}
{{- define "lockstep.setPodDefaults" }}
  {{- $sets := (first .).podSets }}
  {{- $part := index . 1 }}
  {{- $rows := last . | default dict }}
  {{- $trees := dict "usual" (get $sets $part.usual.podDefaults).tree }}
  {{- range $rows }}{{ $_ := set $trees . (get $sets .).tree }}{{ end }}
  {{- if or $rows $trees.usual }}{{ $_ := set (set $part.params "rule_podDefaults" $trees) "rule_podDefaultsIn" $rows }}{{ end }}
{{- end }}

{{/* (context, resolved values): adds the defaults, and the mutators if the chart does not make them. */}}
{{- define "lockstep.resolvePodDefaults" }}
  {{- $c := first . }}
  {{- $out := last . }}
  {{- range $owners := gt (len $c.podSets) 1 | ternary (list "tiers" "tenants") list }}
    {{- range $name, $owner := get $c $owners }}
      {{- with $owner.podDefaults.tree }}{{ $_ := set (index $out $owners $name) "podDefaults" . }}{{ end }}
    {{- end }}
  {{- end }}
  {{- if ne $c.create.podDefaults "true" }}
    {{- $objects := list }}
    {{- range include "lockstep.mutators" (list $c "cel") | splitList "\n---\n" | compact }}{{ $objects = append $objects (fromYaml .) }}{{ end }}
    {{- $_ := set $out "standIns" $objects }}
  {{- end }}
{{- end }}

{{/* (value): a CEL literal. Kubernetes takes a list or a map of mixed types only with dyn() around each item. */}}
{{- define "lockstep.mixedLiteral" }}
  {{- $isMap := kindIs "map" . }}
  {{- if or $isMap (kindIs "slice" .) }}
    {{- $kinds := dict }}
    {{- range . }}{{ $_ := set $kinds (kindOf .) true }}{{ end }}
    {{- $mixed := and (gt (len .) 1) (or (gt (len $kinds) 1) $kinds.map $kinds.slice) | empty | not }}
    {{- $items := list }}
    {{- range $key, $value := . }}
      {{- $item := include "lockstep.mixedLiteral" $value | printf ($mixed | ternary "dyn(%s)" "%s") }}
      {{- $items = append $items ($isMap | ternary (printf "%s: %s" (include "lockstep.literal" $key) $item) $item) }}
    {{- end }}
    {{- $text := join ", " $items }}
    {{- if gt (len $text) 110 }}{{ $text = join ",\n" $items | nindent 2 }}{{ end }}
    {{- printf ($isMap | ternary "{%s}" "[%s]") $text }}
  {{- else }}
    {{- include "lockstep.literal" . }}
  {{- end }}
{{- end }}
