{{/* (context, name, exception): checks an exception, and adds it to the context and to each of its rules. */}}
{{- define "lockstep.readException" }}
  {{- $c := first . }}
  {{- $source := last . }}
  {{- $key := print "exceptions." (index . 1) }}
  {{- $e := pick $source "rules" "reason" "namespaces" "tiers" "names" "labels" "containers" "validations" "until" "params" "action" "asIs" }}
  {{- $_ := merge $e (dict "name" (index . 1) "key" $key "where" dict "overrides" (or (hasKey $source "params") (hasKey $source "action"))) }}
  {{- $_ := include "lockstep.lacks" (list $c $key $source "rules" "reason") }}
  {{- include "lockstep.sortNames" (list $e.namespaces $e.where) }}
  {{- if not (or $e.namespaces $e.tiers) }}
    {{- include "lockstep.problem" (list $c (print $key ".namespaces") "missing; add it, or tiers") }}
  {{- end }}
  {{- if and (hasKey $source "labels") (not $e.labels) }}
    {{- include "lockstep.problem" (list $c (print $key ".labels") "empty labels would excuse every object; list some, or remove the key") }}
  {{- end }}
  {{- if and $e.asIs $e.overrides }}
    {{- include "lockstep.problem" (list $c (print $key ".asIs") "asIs cannot go with params or action, which judge an object by what it holds now; remove one, or write two exceptions") }}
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
(context, rule, exception, validations): adds the exception to the rule's, with its `entry` for lib/exception.yaml. The
rule's `exceptionsIn` has it under each namespace that it names, and `wideExceptions` has it if it is for patterns or for
whole tiers. One with params or an action also gets the `rule` that judges what it covers.
*/}}
{{- define "lockstep.except" }}
  {{- $c := first . }}
  {{- $rule := index . 1 }}
  {{- $e := index . 2 }}
  {{- $ids := last . }}
  {{- $entry := dict }}
  {{- with $e.names }}{{ $_ := set $entry "names" . }}{{ end }}
  {{- with include "lockstep.cutNames" $e.names }}{{ $_ := set $entry "cut" (list .) }}{{ end }}
  {{- with $e.ends }}{{ $_ := set $entry "ends" (list .) }}{{ end }}
  {{- range $key, $value := $e.labels }}{{ $_ := set $entry "labels" (append ($entry.labels | default list) (print $key "=" $value)) }}{{ end }}
  {{- if or $e.containers $e.validations $e.asIs }}
    {{- $excuses := list }}
    {{- range $id := $ids }}
      {{- range $e.containers | default (list "") }}
        {{- $excuses = append $excuses (print ($e.asIs | empty | ternary "" "asIs:") $id (and . (print "/" .))) }}
      {{- end }}
    {{- end }}
    {{- $_ := set $entry "excuses" $excuses }}
  {{- end }}
  {{- $excepted := dict "exception" $e "entry" $entry "ids" $ids }}
  {{- if $e.overrides }}{{ include "lockstep.override" (list $c $rule $excepted) }}{{ end }}

  {{- if $e.ends }}
    {{- $creates := $rule.judgesWorkloads }}
    {{- range $rule.resources }}{{ $creates = or $creates (has "CREATE" .operations) }}{{ end }}
    {{- if not $creates }}
      {{- include "lockstep.mistake" (list $c (print $e.key ".until") (printf "%s judges only requests that have no time to trust, so this would excuse nothing; remove until" $rule.name)) }}
    {{- end }}
  {{- end }}
  {{- range $e.tiers }}{{ $_ := set $rule.exceptedTiers . true }}{{ end }}
  {{- $_ := set $rule.exceptions $e.name $excepted }}
  {{- range $namespace, $_ := $e.where.names }}
    {{- $_ := set $rule.exceptionsIn $namespace (append (get $rule.exceptionsIn $namespace | default list) $excepted) }}
  {{- end }}
  {{- if or $e.where.patterns (not $e.namespaces) }}{{ $_ := set $rule "wideExceptions" (append $rule.wideExceptions $excepted) }}{{ end }}
{{- end }}

{{/*
(names): a pattern for what controllers make of the long ones, or nothing. Kubernetes cuts a name at 58 characters before it
adds five of its own, which have no vowels. Up to 51 characters, there is room for that twice.
*/}}
{{- define "lockstep.cutNames" }}
  {{- $each := list }}
  {{- range . }}
    {{- if gt (len .) 51 }}
      {{- $stem := print . "-" | trunc 58 }}
      {{- $each = append $each (printf "%s[bcdfghj-np-tv-xz24-9]{%d}" (regexQuoteMeta $stem | replace "\\." "[.]") (sub 63 (len $stem))) }}
    {{- end }}
  {{- end }}
  {{- with $each }}^({{ join "|" . }})${{ end }}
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
