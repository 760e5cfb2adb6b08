{{/*
(context): sets `workloads`, which has each kind of the values' presets and definitions. A definition is merged over the
preset's kind that it names, key by key. One controller serves all of a preset's kinds, so they share what it injects.
*/}}
{{- define "lockstep.readWorkloads" }}
  {{- $c := . }}
  {{- $known := len $c.problems }}
  {{- $offered := dict }}
  {{- range $preset, $kinds := $c.cluster.presets }}
    {{- range $kinds }}{{ $_ := set $offered (print .group "/" .kind) (set (omit .) "preset" $preset) }}{{ end }}
  {{- end }}
  {{- $names := list }}
  {{- $defined := dict }}
  {{- $injected := dict }}
  {{- $_ := set $c "presets" list }}
  {{- range $i, $entry := $c.values.workloads }}
    {{- $key := printf "workloads.%d" $i }}
    {{- if kindIs "string" $entry }}
      {{- $_ := set $c "presets" (append $c.presets $entry | uniq) }}
      {{- range get $c.cluster.presets $entry }}{{ $names = append $names (print .group "/" .kind) }}{{ end }}
    {{- else if not (include "lockstep.lacks" (list $c $key $entry "group" "kind")) }}
      {{- $name := print $entry.group "/" $entry.kind }}
      {{- $kind := omit (get $offered $name | default dict) }}
      {{- range $field, $value := $entry }}{{ $_ := set $kind $field $value }}{{ end }}
      {{- if hasKey $defined $name }}
        {{- include "lockstep.problem" (list $c $key (printf "%s is defined twice; join the two entries" $entry.kind)) }}
      {{- end }}
      {{- include "lockstep.checkDefinition" (list $c $key $kind (get $offered $name)) }}
      {{- if and $kind.preset (hasKey $entry "injected") }}{{ $_ := set $injected $kind.preset $entry.injected }}{{ end }}
      {{- $_ := set $defined $name $entry }}
      {{- $_ := set $offered $name $kind }}
      {{- $names = append $names $name }}
    {{- end }}
  {{- end }}
  {{- /* No rule can be read with a broken definition. */}}
  {{- if gt (len $c.problems) $known }}{{ include "lockstep.failOnProblems" $c }}{{ end }}

  {{- $_ := set $c "workloads" list }}
  {{- range $name := uniq $names }}
    {{- $kind := get $offered $name }}
    {{- if and $kind.injected (hasKey $injected ($kind.preset | default "")) (not (hasKey (get $defined $name | default dict) "injected")) }}
      {{- $_ := set $kind "injected" (get $injected $kind.preset) }}
    {{- end }}
    {{- with $kind.nameSuffix }}{{ $_ := set $c.cluster.nameSuffixes $kind.kind . }}{{ end }}
    {{- $_ := set $c "workloads" (append $c.workloads $kind) }}
  {{- end }}
{{- end }}

{{/* (context, key, definition, the preset's kind of that name if there is one) */}}
{{- define "lockstep.checkDefinition" }}
  {{- $c := first . }}
  {{- $key := index . 1 }}
  {{- $kind := index . 2 }}
  {{- $_ := include "lockstep.lacks" (list $c $key $kind "resource") }}
  {{- if not $kind.expires }}{{ $_ := include "lockstep.lacks" (list $c $key $kind "podTemplate") }}{{ end }}
  {{- if hasKey $kind "stopped" }}{{ $_ := include "lockstep.lacks" (list $c (print $key ".stopped") $kind.stopped "path" "value") }}{{ end }}
  {{- range $i, $container := $kind.injected }}
    {{- $at := printf "%s.injected.%d" $key $i }}
    {{- $_ := include "lockstep.lacks" (list $c $at $container "name" "image") }}
    {{- range $side, $values := $container.resources }}{{ include "lockstep.quantities" (list $c (print $at ".resources." $side) $values dict) }}{{ end }}
  {{- end }}
  {{- if or (not (contains "." $kind.group)) (hasKey (get $c.cluster.resources $kind.group | default dict) $kind.kind) }}
    {{- include "lockstep.problem" (list $c (print $key ".group") "only a custom kind can be defined, and a CRD's group has a dot") }}
  {{- end }}
  {{- with last . }}
    {{- if ne .resource $kind.resource }}
      {{- include "lockstep.problem" (list $c (print $key ".resource") (printf "the resource of %s is %s, not %s" .kind .resource $kind.resource)) }}
    {{- end }}
  {{- end }}
{{- end }}

{{/* (rule): sets the parameters that say what the controller of each of its kinds does. They are described in lib/operator.yaml. */}}
{{- define "lockstep.describeKinds" }}
  {{- $rule := . }}
  {{- $tables := dict }}
  {{- range $kind := .listedKinds }}
    {{- $said := pick $kind "controllerUsers" "expires" "endsWith" "copiedLabels" "podLabels" "podPatches" "agonesSpec" }}
    {{- with $kind.stopped }}{{ $_ := merge $said (dict "stopped" .path "stoppedAt" (kindIs "string" .value | ternary .value (toJson .value))) }}{{ end }}
    {{- range $field, $value := $kind.fills }}{{ $_ := set $said "fills" (set ($said.fills | default dict) $field (toString $value)) }}{{ end }}
    {{- if and $kind.podTemplate (or $kind.podPatches (hasKey $kind "rollsOn")) }}{{ $_ := set $said "rollsOn" (include "lockstep.rollSteps" $kind | fromJsonArray) }}{{ end }}
    {{- range $field, $value := $said }}
      {{- $_ := set $tables $field (set (get $tables $field | default dict) (print $kind.group "/" $kind.kind) $value) }}
    {{- end }}
  {{- end }}
  {{- range $field, $table := $tables }}{{ $_ := set $rule.params (print "rule_" $field) $table }}{{ end }}
{{- end }}

{{/*
(definition): JSON of the comparisons that its rollsOn and its patches come to. The Pod's spec is compared in a way of its own,
so a path that leads to it is compared level by level, each without the key that leads on.
*/}}
{{- define "lockstep.rollSteps" }}
  {{- $spec := append .podTemplate "spec" }}
  {{- $steps := list }}
  {{- range $path := append (dig "rollsOn" (list .podTemplate) .) .podPatches | compact }}
    {{- $shared := min (len $path) (len $spec) | int }}
    {{- if ne (slice $path 0 $shared | toJson) (slice $spec 0 $shared | toJson) }}
      {{- $steps = append $steps (dict "at" $path "but" list) }}
    {{- else if gt (len $path) (len $spec) }}
      {{- $steps = append $steps (dict "at" $path) }}
    {{- else }}
      {{- range $i := untilStep $shared (len $spec) 1 }}{{ $steps = append $steps (dict "at" (slice $spec 0 $i) "but" (list (index $spec $i))) }}{{ end }}
      {{- $steps = append $steps (dict "at" (initial $spec)) }}
    {{- end }}
  {{- end }}
  {{- toJson (uniq $steps) }}
{{- end }}
