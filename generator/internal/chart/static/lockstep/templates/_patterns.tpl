{{/* (names): a regular expression for namespaces, each of which may have a * at its start or end. It never matches "". */}}
{{- define "lockstep.regex" }}
  {{- $each := list }}
  {{- range . }}{{ $each = append $each (eq . "*" | ternary ".+" (replace "*" ".*" .)) }}{{ end -}}
  ^({{ uniq $each | join "|" }})$
{{- end }}

{{/* (names, out): sets the dict `out` to the exact `names`, as a dict, the `patterns`, and their `regex`. */}}
{{- define "lockstep.sortNames" }}
  {{- $out := last . }}
  {{- $_ := merge $out (dict "names" dict "patterns" list "regex" "^$") }}
  {{- range first . }}
    {{- if contains "*" . }}{{ $_ := set $out "patterns" (append $out.patterns .) }}{{ else }}{{ $_ := set $out.names . true }}{{ end }}
  {{- end }}
  {{- with $out.patterns }}{{ $_ := set $out "regex" (include "lockstep.regex" .) }}{{ end }}
{{- end }}

{{/* (sorted names, namespace): writes something if the namespace is among them. A pattern passes over the system's own. */}}
{{- define "lockstep.among" }}
  {{- $sorted := first . }}
  {{- if or (hasKey $sorted.names (last .)) (and $sorted.patterns (regexMatch $sorted.regex (last .)) (not (include "lockstep.isSystem" (last .)))) }}yes{{ end }}
{{- end }}

{{/* The namespaces that only their exact names match, with a space between. */}}
{{- define "lockstep.system" }}gatekeeper-system kube-system{{ end }}

{{/* (namespace): writes something if it is one of those. */}}
{{- define "lockstep.isSystem" }}{{ if include "lockstep.system" . | splitList " " | has . }}yes{{ end }}{{ end }}

{{/* (context): a namespace's labels must never fit two tiers. */}}
{{- define "lockstep.checkLabelledTiers" }}
  {{- $c := . }}
  {{- range $name, $tier := $c.tiers }}
    {{- range $earlier, $other := $c.tiers }}
      {{- if and (lt $earlier $name) $tier.labels $other.labels }}
        {{- $differ := false }}
        {{- range $key, $value := $tier.labels }}
          {{- if and (hasKey $other.labels $key) (ne (get $other.labels $key) $value) }}{{ $differ = true }}{{ end }}
        {{- end }}
        {{- if not $differ }}
          {{- include "lockstep.problem" (list $c (printf "tiers.%s.namespaceLabels" $name) (printf "a namespace could have these labels and those of %s; give both tiers one key, with different values" $earlier)) }}
        {{- end }}
      {{- end }}
    {{- end }}
  {{- end }}
{{- end }}
