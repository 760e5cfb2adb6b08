{{/* (context, name, exception): checks an exception, and adds it to the context and to each of its rules. */}}
{{- define "lockstep.readException" }}
  {{- $c := first . }}
  {{- $source := last . }}
  {{- $key := print "exceptions." (index . 1) }}
  {{- $e := pick $source "rules" "reason" "namespaces" "tiers" "names" "labels" "containers" "validations" "until" "params" "action" }}
  {{- $_ := merge $e (dict "name" (index . 1) "key" $key "where" dict "overrides" (or (hasKey $source "params") (hasKey $source "action"))) }}
  {{- $_ := include "lockstep.lacks" (list $c $key $source "rules" "reason") }}
  {{- include "lockstep.sortNames" (list ($e.namespaces | default (list "*")) $e.where) }}
  {{- if not (or $e.namespaces $e.tiers) }}
    {{- include "lockstep.problem" (list $c (print $key ".namespaces") "missing; add it, or tiers") }}
  {{- end }}
  {{- if and (hasKey $source "labels") (not $e.labels) }}
    {{- include "lockstep.problem" (list $c (print $key ".labels") "empty labels would excuse every object; list some, or remove the key") }}
  {{- end }}
  {{- range $i, $tier := $e.tiers }}
    {{- if not (hasKey $c.tiers $tier) }}{{ include "lockstep.unknownTier" (list $c (printf "%s.tiers.%d" $key $i) $tier) }}{{ end }}
  {{- end }}
  {{- if $e.until }}{{ include "lockstep.readUntil" (list $c $e) }}{{ end }}

  {{- $known := list }}
  {{- $reached := false }}
  {{- $complete := true }}
  {{- range $i, $name := $e.rules | default list | uniq }}
    {{- with $rule := get $c.rules $name }}
      {{- $ids := list }}
      {{- range $rule.policy.validations }}
        {{- $known = append $known .id }}
        {{- if and (has .id ($e.validations | default (list .id))) (or .byContainer (not $e.containers)) }}{{ $ids = append $ids .id }}{{ end }}
      {{- end }}
      {{- if $ids }}
        {{- $reached = true }}
        {{- include "lockstep.except" (list $c $rule $e $ids) }}
      {{- end }}
    {{- else }}
      {{- $complete = false }}
      {{- if not (hasKey ($c.values.rules | default dict) $name) }}
        {{- include "lockstep.unknown" (list $c (printf "%s.rules.%d" $key $i) "rule" $name (keys ($c.values.rules | default dict))) }}
      {{- end }}
    {{- end }}
  {{- end }}
  {{- if and $complete $e.rules }}
    {{- range $i, $id := $e.validations }}
      {{- if not (has $id $known) }}
        {{- $reached = true }}
        {{- include "lockstep.unknown" (list $c (printf "%s.validations.%d" $key $i) "validation" $id $known) }}
      {{- end }}
    {{- end }}
    {{- if not $reached }}
      {{- include "lockstep.problem" (list $c (print $key ".containers") "none of these validations judges a container by itself; remove the key, and name the workload") }}
    {{- end }}
  {{- end }}
  {{- $_ := set $c.exceptions $e.name $e }}
{{- end }}

{{/* (context, exception): sets `ends`, the first moment at which it no longer holds. */}}
{{- define "lockstep.readUntil" }}
  {{- $e := last . }}
  {{- $layout := "2006-01-02T15:04:05Z07:00" }}
  {{- $day := eq (len $e.until) 10 }}
  {{- $time := print (upper $e.until) ($day | ternary "T00:00:00Z" "") | toDate $layout }}
  {{- $_ := set $e "ends" (dateInZone $layout (dateModify ($day | ternary "24h" "0s") $time) "UTC") }}
  {{- if not (regexMatch "^2[0-9]{3}-" $e.ends) }}
    {{- include "lockstep.problem" (list (first .) (print $e.key ".until") (printf "%s is no day from 2000 to 2999; write year-month-day" $e.until)) }}
  {{- end }}
{{- end }}

{{/*
(context, rule, exception, validations): adds the exception to the rule's, with its `entry` for lib/exception.yaml. One
with params or an action also gets the `rule` that judges in place of this one.
*/}}
{{- define "lockstep.except" }}
  {{- $c := first . }}
  {{- $rule := index . 1 }}
  {{- $e := index . 2 }}
  {{- $ids := last . }}
  {{- $entry := dict "name" (list $e.name) "namespaces" (list (include "lockstep.regex" ($e.namespaces | default (list "*")))) }}
  {{- with $e.names }}{{ $_ := set $entry "names" . }}{{ end }}
  {{- with $e.ends }}{{ $_ := set $entry "ends" (list .) }}{{ end }}
  {{- range $key, $value := $e.labels }}{{ $_ := set $entry "labels" (append ($entry.labels | default list) (print $key "=" $value)) }}{{ end }}
  {{- if $e.containers }}
    {{- $_ := set $entry "excuses" list }}
    {{- range $id := $ids }}
      {{- range $e.containers }}{{ $_ := set $entry "excuses" (append $entry.excuses (print $id "/" .)) }}{{ end }}
    {{- end }}
  {{- else if $e.validations }}
    {{- $_ := set $entry "excuses" $ids }}
  {{- end }}
  {{- $excepted := dict "exception" $e "entry" $entry "ids" $ids }}
  {{- if $e.overrides }}
    {{- $other := omit $rule "exceptions" "cells" }}
    {{- $_ := set $other "ordered" dict }}
    {{- $_ := set $other "nested" dict }}
    {{- $_ := set $other "key" $e.key }}
    {{- $_ := set $other "params" (deepCopy $rule.params) }}
    {{- $_ := set $other "action" (include "lockstep.action" (list $c ($e.action | default $rule.action))) }}
    {{- include "lockstep.checkKeys" (list $c $rule (print $e.key ".params") ($e.params | default dict) list) }}
    {{- include "lockstep.failOnProblems" $c }}
    {{- $params := deepCopy $rule.nested }}
    {{- include "lockstep.overlay" (list $params ($e.params | default dict)) }}
    {{- include "lockstep.configure" (list $c $other $params) }}
    {{- if $other.policy.ascending }}{{ include "lockstep.checkChains" (list $c $other dict) }}{{ end }}
    {{- $_ := set $excepted "rule" $other }}
  {{- end }}
  {{- $creates := $rule.judgesWorkloads }}
  {{- range $rule.resources }}{{ $creates = or $creates (has "CREATE" .operations) }}{{ end }}
  {{- if and $e.ends (not $creates) }}
    {{- include "lockstep.mistake" (list $c (print $e.key ".until") (printf "%s judges only requests that have no time to trust, so this would excuse nothing; remove until" $rule.name)) }}
  {{- end }}
  {{- range $e.tiers }}{{ $_ := set $rule.exceptedTiers . true }}{{ end }}
  {{- $_ := set $rule "exceptions" (append $rule.exceptions $excepted) }}
{{- end }}

{{/* (base, patch): merges as Helm merges values. Sprig's own merge passes over false, 0 and empty lists. */}}
{{- define "lockstep.overlay" }}
  {{- $base := first . }}
  {{- range $key, $value := last . }}
    {{- if and (kindIs "map" $value) (kindIs "map" (get $base $key)) }}
      {{- include "lockstep.overlay" (list (get $base $key) $value) }}
    {{- else }}
      {{- $_ := set $base $key $value }}
    {{- end }}
  {{- end }}
{{- end }}

{{/* (context, rule, key, params, path): each key must be one of this policy's. The schema knows only that it is some policy's. */}}
{{- define "lockstep.checkKeys" }}
  {{- $in := . }}
  {{- $path := last . }}
  {{- $types := dict }}
  {{- range (index . 1).policy.parameters }}
    {{- if and (gt (len .path) (len $path)) (eq (slice .path 0 (len $path) | join ".") (join "." $path)) }}
      {{- $_ := set $types (index .path (len $path)) (eq (len .path) (add1 (len $path)) | ternary .type "object") }}
    {{- end }}
  {{- end }}
  {{- range $name, $value := index . 3 }}
    {{- $key := print (index $in 2) "." $name }}
    {{- $type := get $types $name }}
    {{- $kind := get (dict "array" "slice" "boolean" "bool" "integer" "int|float" "quantity" "string|int|float" "string" "string" "labelKey" "string" "labelValue" "string") $type }}
    {{- if not $type }}
      {{- include "lockstep.unknown" (list (first $in) $key "parameter" $name (keys $types)) }}
    {{- else if or (not (regexMatch ($kind | default "map") (kindOf $value))) (and (hasPrefix "label" $type) (regexMatch "[^-\\w./]" $value)) }}
      {{- include "lockstep.problem" (list (first $in) $key (printf "%s takes a value of type %s here" (index $in 1).policy.name $type)) }}
    {{- else if eq $type "object" }}
      {{- include "lockstep.checkKeys" (list (first $in) (index $in 1) $key $value (append $path $name)) }}
    {{- end }}
  {{- end }}
{{- end }}

{{/* (exception, cell): writes something unless the exception is sure to be for none of the cell's namespaces. */}}
{{- define "lockstep.meets" }}
  {{- $e := first . }}
  {{- $cell := last . }}
  {{- if or (not $e.tiers) (has $cell.tier ($e.tiers | default list)) }}
    {{- range $namespace, $_ := $e.where.names }}{{ include "lockstep.mayHold" (list $cell $namespace) }}{{ end }}
    {{- if and $e.where.patterns (or (not $cell.names) (regexMatch (trimAll "^$" $e.where.regex | replace ".*" "[^ ]*" | replace ".+" "[^ ]+" | printf " %s ") (print " " (keys $cell.names | join " ") " "))) }}yes{{ end }}
  {{- end }}
{{- end }}

{{/*
(rule, part, own): sets the parameters that lib/exception.yaml reads. `own` is nil, or the exception for which the part
judges. A waiver wins over that, and so does an earlier exception with params or an action.
*/}}
{{- define "lockstep.setExceptions" }}
  {{- $rule := first . }}
  {{- $part := index . 1 }}
  {{- $own := last . }}
  {{- $entries := list }}
  {{- $keys := dict }}
  {{- range $rule.exceptions }}
    {{- if and (or (not $own) (not .exception.overrides) (lt .exception.name $own.exception.name)) (include "lockstep.meets" (list .exception $part)) }}
      {{- $entries = append $entries .entry }}
      {{- if .exception.containers }}{{ $_ := set $keys "containers" true }}{{ end }}
    {{- end }}
  {{- end }}
  {{- with $own }}
    {{- $entries = append $entries (set (omit .entry "excuses") "only" (list "this")) }}
    {{- $_ := set $part.params "rule_onlyContainers" (.exception.containers | default list) }}
    {{- $others := list }}
    {{- range $rule.policy.validations }}{{ if not (has .id $own.ids) }}{{ $others = append $others .id }}{{ end }}{{ end }}
    {{- with $others }}{{ $entries = append $entries (dict "name" (list "other validations") "namespaces" (list "") "excuses" .) }}{{ end }}
  {{- end }}
  {{- range $entries }}{{ range keys (omit . "name" "namespaces" "excuses") }}{{ $_ := set $keys . true }}{{ end }}{{ end }}
  {{- $_ := set $part.params "rule_exceptions" $entries }}
  {{- $_ := set $part.params "rule_exceptionKeys" (keys $keys | sortAlpha) }}
  {{- if $keys.names }}{{ $_ := set $part.params "rule_nameSuffixes" $rule.nameSuffixes }}{{ end }}
{{- end }}
