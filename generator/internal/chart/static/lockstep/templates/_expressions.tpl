{{/* (text): an expression as YAML: plain, in quotes or in a block, unless it holds what those, or Helm, would change. */}}
{{- define "lockstep.expression" }}
  {{- if regexMatch "<no value>|[^\n -~]" . }}
    {{- include "lockstep.json" . }}
  {{- else if and (regexMatch "^[a-z].*[.(]" .) (lt (len .) 124) (not (regexMatch "\n|: | #" .)) }}
    {{- . }}
  {{- else if and (lt (len .) 116) (not (regexMatch "[\n\"\\\\]" .)) -}}
    "{{ . }}"
  {{- else -}}
    |-{{ nindent 6 . }}
  {{- end }}
{{- end }}

{{/* (text): a comment before an item of a VAP's list. */}}
{{- define "lockstep.comment" }}
  {{- range wrap 120 (. | default "") | splitList "\n" | compact }}
  # {{ . }}
  {{- end }}
{{- end }}

{{/*
(context, rule, part): sets the part's `conditions`, `variables` and `validations`, each as YAML, and the `ids` of the last. A
test that holds for every request of this rule is left out, and so is a variable that nothing reads.
*/}}
{{- define "lockstep.specialise" }}
  {{- $rule := index . 1 }}
  {{- $offenders := (first .).root.Capabilities.APIVersions.Has "lockstep/offenders" }}
  {{- $part := last . }}
  {{- /* Only a VAP is sure that a request has a namespace: `gator test` also takes objects without one. */}}
  {{- $params := omit $part.params }}
  {{- if and $rule.needsTier $rule.isNamespaced }}{{ include "lockstep.writeOutQuotas" $params }}{{ end }}
  {{- $build := dict "params" $params "prefix" "" "memory" (first .).memory }}
  {{- include "lockstep.startBuild" (list $rule.policy $build) }}

  {{- $conditions := "" }}
  {{- $matched := dict }}
  {{- range $rule.policy.matchConditions }}
    {{- include "lockstep.recall" (list $build (print "condition " .name) .variants) }}
    {{- $_ := set $matched $build.text true }}
    {{- if not $build.holds }}
      {{- $conditions = printf "%s\n  - name: %q\n    expression: %s" $conditions .name (include "lockstep.expression" $build.text) }}
    {{- end }}
  {{- end }}

  {{- $_ := set $build "long" dict }}
  {{- $ids := list }}
  {{- $validations := "" }}
  {{- $lists := list }}
  {{- $judged := include "lockstep.judged" (list $rule.policy $part.params) | splitList " " }}
  {{- range $rule.policy.validations }}
    {{- if has .id $judged }}
      {{- include "lockstep.recall" (list $build (print "validation " .id) .variants) }}
      {{- /* A VAP must have one. */}}
      {{- if or (not $build.holds) (and (not $ids) (eq .id (last $judged))) }}
        {{- $ids = append $ids .id }}
        {{- $test := $part.otherwise | empty | ternary $build.text (printf "(%s)\n  || variables.admitted_otherwise" $build.text) }}
        {{- $validations = print $validations (include "lockstep.comment" .comment) "\n  - expression: " (include "lockstep.expression" $test) }}
        {{- $validations = print $validations "\n    message: " (printf "%s: %s%s" $rule.name .message (and $rule.help (print "; " $rule.help)) | include "lockstep.json") }}
        {{- if and $offenders .offenders }}
          {{- include "lockstep.recall" (list $build (print "offenders " .id) .offenders) }}
          {{- $lists = append $lists (dict "name" (print "offenders_" (replace "-" "_" .id)) "text" $build.text) }}
        {{- end }}
        {{- with .messages }}
          {{- include "lockstep.recall" (list $build (print "message " (last $ids)) .) }}
          {{- if ne $build.text "''" }}
            {{- $validations = print $validations "\n    messageExpression: " (include "lockstep.expression" $build.text) }}
          {{- end }}
        {{- end }}
      {{- end }}
    {{- end }}
  {{- end }}

  {{- include "lockstep.findVariables" (list $rule.policy $build) }}
  {{- if $part.otherwise }}{{ include "lockstep.addOtherwise" (list $part (set $build "matched" $matched)) }}{{ end }}
  {{- $variables := "" }}
  {{- range concat $build.variables $lists }}
    {{- $key := print .name " " .text }}
    {{- if not (hasKey $build.recalled $key) }}{{ $_ := set $build.recalled $key (include "lockstep.variable" .) }}{{ end }}
    {{- $variables = print $variables (get $build.recalled $key) }}
  {{- end }}
  {{- $_ := set $part "conditions" $conditions }}
  {{- $_ := set $part "variables" $variables }}
  {{- $_ := set $part "validations" $validations }}
  {{- $_ := set $part "ids" $ids }}
{{- end }}

{{/* (variable): the variable as an item of a VAP's list. */}}
{{- define "lockstep.variable" }}
  {{- include "lockstep.comment" .comment }}
  - name: {{ regexMatch "^(?i:y|n|yes|no|on|off|true|false|null)$" .name | ternary (quote .name) .name }}
    expression: {{ include "lockstep.expression" .text }}
{{- end }}

{{/* (policy, build): sets the `switches` of a build, and finds in its `memory` what earlier builds with the same ones have picked. */}}
{{- define "lockstep.startBuild" }}
  {{- $build := last . }}
  {{- range list "switches" "used" }}{{ $_ := set $build . dict }}{{ end }}
  {{- include "lockstep.setSwitches" (list (first .) $build.params $build.switches) }}
  {{- $shape := print (first .).name $build.prefix (keys $build.switches | sortAlpha) }}
  {{- if not (hasKey $build.memory $shape) }}{{ $_ := set $build.memory $shape dict }}{{ end }}
  {{- $_ := set $build "recalled" (get $build.memory $shape) }}
{{- end }}

{{/*
(build, name, variants): does what lockstep.pick does, but only once for the same switches and the same values in the holes.
The VAPs of hundreds of exceptions differ in only a few expressions.
*/}}
{{- define "lockstep.recall" }}
  {{- $build := first . }}
  {{- $known := get $build.recalled (index . 1) | default (dict "variants" (last .) "results" dict) }}
  {{- $result := "" }}
  {{- if $known.results }}{{ $result = get $known.results (include "lockstep.holeValues" (list $known.holes $build.params)) }}{{ end }}
  {{- if not $result }}
    {{- $result = set (omit $build "long") "used" dict }}
    {{- if hasKey $build "long" }}{{ $_ := set $result "long" dict }}{{ end }}
    {{- include "lockstep.pick" (list $result $known.variants) }}
    {{- if not $known.results }}
      {{- $_ := set $known "variants" (list (omit $result.picked "when")) }}
      {{- $_ := set $known "holes" (regexFindAll `"(literal|word|path|each)":"\w+` (toJson $result.picked.parts) -1 | uniq) }}
      {{- $_ := set $build.recalled (index . 1) $known }}
    {{- end }}
    {{- $_ := set $known.results (include "lockstep.holeValues" (list $known.holes $build.params)) $result }}
  {{- end }}
  {{- range $name, $_ := $result.used }}{{ $_ := set $build.used $name true }}{{ end }}
  {{- range $name, $literal := $result.long }}{{ $_ := set $build.long $name $literal }}{{ end }}
  {{- $_ := set (set $build "holds" $result.holds) "text" $result.text }}
{{- end }}

{{/* (holes, params) */}}
{{- define "lockstep.holeValues" }}
  {{- range first . }}{{ splitList `"` . | last | get (last $) | toJson }}{{ end }}
{{- end }}

{{/* (policy, params): the IDs of the validations that are not left out, with spaces between. */}}
{{- define "lockstep.judged" }}
  {{- $ids := list }}
  {{- range (first .).validations }}{{ if not (has .id (last $).rule_leftOut) }}{{ $ids = append $ids .id }}{{ end }}{{ end }}
  {{- join " " $ids }}
{{- end }}

{{/* (policy, build): sets the build's `variables`: the `name`, `comment` and `text` of each that is used, after those that it uses. */}}
{{- define "lockstep.findVariables" }}
  {{- $build := last . }}
  {{- $variables := list }}
  {{- range reverse ((first .).variables | default list) }}
    {{- if hasKey $build.used .name }}
      {{- include "lockstep.recall" (list $build .name .variants) }}
      {{- $variables = prepend $variables (dict "name" .name "comment" .comment "text" $build.text) }}
    {{- end }}
  {{- end }}
  {{- range $name := keys $build.long | sortAlpha | reverse }}
    {{- $variables = prepend $variables (dict "name" (print "param_" $name) "text" (get $build.long $name)) }}
  {{- end }}
  {{- $_ := set $build "variables" $variables }}
{{- end }}

{{/*
(part, build): adds the variable admitted_otherwise, which _overrides.tpl explains. The API server evaluates a variable only
when it is read, so this costs nothing until a validation fails.
*/}}
{{- define "lockstep.addOtherwise" }}
  {{- $part := first . }}
  {{- $build := set (last .) "known" dict }}
  {{- range $build.variables }}{{ $_ := set $build.known (print .name " " .text) .name }}{{ end }}
  {{- $passing := list }}
  {{- range $digest, $changes := $part.otherwise.rivals }}
    {{- $prefix := printf "rival%d_" (len $passing | add1) }}
    {{- include "lockstep.addInstance" (list $part $build $changes "" $prefix (print $prefix "passes") "Whether the object passes by another exception's parameters.") }}
    {{- $passing = append $passing (printf "variables.%spasses ? '%s' : ''" $prefix $digest) }}
  {{- end }}
  {{- $changes := set (omit $part.otherwise.rule) "rule_passing" (list (include "lockstep.standIn" .)) }}
  {{- $computed := printf "[%s]" (join ",\n  " $passing) }}
  {{- include "lockstep.addInstance" (list $part $build $changes $computed "usual_" "admitted_otherwise" "Whether the object would pass without this exception.") }}
{{- end }}

{{/* What stands for the names in rule_passing until the CEL that finds them takes its place. */}}
{{- define "lockstep.standIn" }}rivals that pass 5e1f0c7a{{ end }}

{{/*
(part, build, changed params, CEL for rule_passing, prefix, name, comment): adds a variable that says whether the object passes
by those params. Of the variables that it needs, only those that the build lacks are added, with the prefix.
*/}}
{{- define "lockstep.addInstance" }}
  {{- $policy := (first .).rule.policy }}
  {{- $build := index . 1 }}
  {{- $params := omit $build.params }}
  {{- range $name, $value := index . 2 }}{{ $_ := set $params $name $value }}{{ end }}
  {{- /* No expression has this character, so it marks each variable's name until that is settled. */}}
  {{- $instance := dict "params" $params "prefix" "\x02" "memory" $build.memory }}
  {{- include "lockstep.startBuild" (list $policy $instance) }}

  {{- $unmatched := "" }}
  {{- range $policy.matchConditions }}
    {{- include "lockstep.recall" (list $instance (print "condition " .name) .variants) }}
    {{- if not (or $instance.holds (hasKey $build.matched $instance.text)) }}{{ $unmatched = printf "%s!(%s)\n  || " $unmatched $instance.text }}{{ end }}
  {{- end }}
  {{- $_ := set $instance "long" dict }}
  {{- $tests := list }}
  {{- $judged := include "lockstep.judged" (list $policy $params) | splitList " " }}
  {{- range $policy.validations }}
    {{- if has .id $judged }}
      {{- include "lockstep.recall" (list $instance (print "validation " .id) .variants) }}
      {{- if not $instance.holds }}{{ $tests = append $tests (printf "(%s)" $instance.text) }}{{ end }}
    {{- end }}
  {{- end }}
  {{- include "lockstep.findVariables" (list $policy $instance) }}

  {{- $whole := dict "whole" true "comment" (last .) "text" (print $unmatched (join "\n  && " $tests | default "true")) }}
  {{- $names := dict }}
  {{- range append $instance.variables $whole }}
    {{- $text := .text }}
    {{- /* Backwards, so that a name comes before any other that is its start. */}}
    {{- range regexFindAll "\x02\\w+" $text -1 | sortAlpha | reverse }}{{ $text = replace . (trimPrefix "\x02" . | get $names) $text }}{{ end }}
    {{- $text = replace (printf "['%s']" (include "lockstep.standIn" .)) (index $ 3) $text }}
    {{- $name := .whole | empty | ternary (print (index $ 4) .name) (index $ 5) }}
    {{- $key := print (.name | default $name) " " $text }}
    {{- if not (hasKey $build.known $key) }}
      {{- $_ := set $build.known $key $name }}
      {{- $_ := set $build "variables" (append $build.variables (dict "name" $name "comment" (and .whole .comment) "text" $text)) }}
    {{- end }}
    {{- $_ := set $names (.name | default $name) (get $build.known $key) }}
  {{- end }}
{{- end }}
