{{/*
The generator has specialised each expression for the shapes that a rule can have. The chart only picks variants and
fills their holes: it never looks inside CEL.
*/}}

{{/* (policy, params, out): puts into the dict `out` each switch's name, with a ! before it if it is off. It first
adds the policy's subsets to the params. */}}
{{- define "lockstep.setSwitches" }}
  {{- $in := . }}
  {{- range $name, $subset := (first .).subsets }}
    {{- $kept := list }}
    {{- range $text := get (index $in 1) $subset.of }}
      {{- $record := dict }}
      {{- range $field, $how := $subset.fields }}
        {{- $pieces := splitn ($how.without | default "\x00") 2 $text }}
        {{- $_ := set $record $field ($how.text | default (print $pieces._0 ($pieces._1 | default ""))) }}
      {{- end }}
      {{- if regexMatch $subset.pattern $text }}{{ $kept = append $kept ($record | default $text) }}{{ end }}
    {{- end }}
    {{- $_ := set (index $in 1) $name $kept }}
  {{- end }}
  {{- range $name, $switch := (first .).switches }}
    {{- $value := get (index $in 1) $switch.parameter }}
    {{- $on := empty $value | not }}
    {{- if $switch.oneOf }}{{ $on = has $value $switch.oneOf }}{{ end }}
    {{- if hasKey $switch "has" }}{{ $on = has $switch.has $value }}{{ end }}
    {{- if $switch.short }}{{ $on = and (le (len $value) 4) (toJson $value | regexMatch `^\[(\{("\w+":"[-\w./]*",?)+\},?)*\]$`) }}{{ end }}
    {{- if $switch.plain }}
      {{- range $value }}{{ $on = and $on (regexMatch `^[A-Za-z_]\w*$` .key) (not (has .key (list "in" "true" "false" "null"))) }}{{ end }}
    {{- end }}
    {{- $_ := set (last $in) (print ($on | ternary "" "!") $name) true }}
  {{- end }}
{{- end }}

{{/*
(build, variants): sets the build's `text` and `holds` from the right variant, and adds to its `used` variables and its
`long` literals. A build has the `params` and the `switches` of one VAP.
*/}}
{{- define "lockstep.pick" }}
  {{- $build := first . }}
  {{- $picked := last . | first }}
  {{- range $variant := last . }}
    {{- range .when }}
      {{- $right := true }}
      {{- range splitList " " . }}{{ $right = and $right (hasKey $build.switches .) }}{{ end }}
      {{- if $right }}{{ $picked = $variant }}{{ end }}
    {{- end }}
  {{- end }}
  {{- range $picked.uses }}{{ $_ := set $build.used . true }}{{ end }}
  {{- $_ := set $build "picked" $picked }}
  {{- $_ := set $build "holds" $picked.holds }}
  {{- $_ := set $build "text" (include "lockstep.fill" (list $build $picked.parts)) }}
{{- end }}

{{/*
(build, parts): CEL. A long literal is written once, as a variable, unless the build has no `long`. The build's `prefix`,
if it has one, starts the name of each variable that is read.
*/}}
{{- define "lockstep.fill" }}
  {{- $build := first . }}
  {{- range last . }}
    {{- if .each }}
      {{- $part := . }}
      {{- range $i, $entry := get $build.params .each }}
        {{- if $i }}{{ $part.text }}{{ end }}
        {{- include "lockstep.fill" (list (set (omit $build) (print "entry " $part.entry) $entry) $part.parts) }}
      {{- end }}
    {{- else if .text }}
      {{- .text }}
    {{- else if .variable -}}
      variables.{{ get $build "prefix" }}{{ .variable }}
    {{- else if and .entry .word }}
      {{- get (get $build (print "entry " .entry)) .word }}
    {{- else if .entry }}
      {{- get $build (print "entry " .entry) | include "lockstep.literal" }}
    {{- else if .word }}
      {{- get $build.params .word }}
    {{- else if .path }}
      {{- include "lockstep.path" (list . (get $build "prefix") (get $build.params .path)) }}
    {{- else }}
      {{- $literal := get $build.params .literal | include (eq .literal "rule_podDefaults" | ternary "lockstep.mixedLiteral" "lockstep.literal") }}
      {{- if and (hasKey $build "long") (gt (len $literal) (regexMatch `^\[?\{` $literal | ternary 320 64)) }}
        {{- $_ := set $build.long .literal $literal }}variables.{{ get $build "prefix" }}param_{{ .literal }}
      {{- else }}
        {{- $literal }}
      {{- end }}
    {{- end }}
  {{- end }}
{{- end }}

{{/*
(value): a CEL literal. JSON is one. Plain text gets single quotes, which spare the escapes in kubectl's annotation, and
spaces and lines, unless there is so much of it that nobody will read it.
*/}}
{{- define "lockstep.literal" }}
  {{- $text := toJson . }}
  {{- if not (regexMatch "['\\\\]" $text) }}
    {{- $text = replace "\"" "'" $text }}
    {{- if lt (len $text) 4000 }}
      {{- $text = regexReplaceAll "('[^']*'|[^',:]*)([,:]|$)|('[^']*')" $text "${1}${2}${3}\x00" }}
      {{- $text = replace ",\x00" ",\x01" $text | replace ":\x00" ": " | replace "\x00" "" }}
      {{- if gt (len $text) 100 }}{{ $text = regexReplaceAll "(.{1,90})(\x01|$)" $text "${1}\n  " | trimSuffix "\n  " }}{{ end }}
      {{- $text = replace "\x01" " " $text }}
    {{- end }}
  {{- end }}
  {{- $text }}
{{- end }}

{{/* (hole, prefix, a path or paths by key): CEL for the shared function valueAt. */}}
{{- define "lockstep.path" }}
  {{- $hole := first . }}
  {{- $by := print "variables." (index . 1) $hole.by }}
  {{- $break := print "\n" (repeat (int $hole.indent) " ") }}
  {{- if $hole.by }}
    {{- $keys := dict }}
    {{- range $key, $path := last . }}{{ $_ := set $keys (toJson $path) (append (get $keys (toJson $path) | default list) $key) }}{{ end }}
    {{- range $path, $alike := $keys }}
      {{- $by }} in {{ include "lockstep.literal" $alike | replace "\n" $break }}
      {{- print $break "? (" (include "lockstep.walk" (list $hole.root (mustFromJson $path) (print $break "  "))) ")" $break ": " }}
    {{- end -}}
    dyn(null)
  {{- else }}
    {{- include "lockstep.walk" (list $hole.root (last .) $break) }}
  {{- end }}
{{- end }}

{{/* (root, path, line break): the value at a path, or null. A list on the way is taken for the value, where .? would fail. */}}
{{- define "lockstep.walk" }}
  {{- $sure := first . }}
  {{- $maybe := first . }}
  {{- $break := last . }}
  {{- range $i, $key := index . 1 }}
    {{- if $i }}type({{ $maybe }}.orValue(null)) == list ? {{ $sure }}{{ $break }}: {{ end }}
    {{- if and (regexMatch "^[A-Za-z_][A-Za-z0-9_]*$" $key) (not (has $key (list "in" "true" "false" "null"))) }}
      {{- $sure = print $sure "." $key }}
      {{- $maybe = print $maybe ".?" $key }}
    {{- else }}
      {{- $sure = print $sure "[" (include "lockstep.literal" $key) "]" }}
      {{- $maybe = print $maybe "[?" (include "lockstep.literal" $key) "]" }}
    {{- end }}
  {{- end }}
  {{- $maybe }}.orValue(dyn(null))
{{- end }}
