{{/*
Nearly every cell is one part. It is cut into shares only where it would not fit: `kubectl apply` keeps a copy of an object
in an annotation of at most 256 KiB, and an expression has at most 100,000 characters. Gatekeeper converts a Constraint's
tables anew for each review, so a share also has at most 1,500 rows.

Shares are cut by how the names start, and are named for where they are cut. So an upgrade never moves a namespace between
two shares that both existed before and both stay. The exception is the share with the cell's own name, which comes last.
Whichever share gains a namespace is thus written before the one that loses it is changed or deleted.
*/}}

{{/* (context, cell): sets the cell's `shares`, each a cell itself. */}}
{{- define "lockstep.share" }}
  {{- $cell := last . }}
  {{- $names := $cell.names }}
  {{- if not $names }}
    {{- $names = omit $cell.claimed }}
    {{- range $cell.tables }}{{ range $namespace, $_ := . }}{{ $_ := set $names $namespace true }}{{ end }}{{ end }}
  {{- end }}
  {{- $packing := dict "cell" $cell "defaultSets" (first .).defaultSets "podSets" (first .).podSets "bins" list }}
  {{- if gt (len $names) 1 }}{{ include "lockstep.pack" (list $packing "*" (keys $names | sortAlpha)) }}{{ end }}

  {{- $shares := list }}
  {{- $starts := list }}
  {{- range $i, $bin := gt (len $packing.bins) 1 | ternary $packing.bins list }}
    {{- $share := omit $cell }}
    {{- include "lockstep.keep" (list $share $bin.names) }}
    {{- if not $cell.names }}
      {{- $_ := set $share "patterns" (append $cell.patterns (include "lockstep.regex" $bin.starts)) }}
      {{- $_ := set $share "starts" $bin.starts }}
      {{- $starts = concat $starts $bin.starts }}
    {{- end }}
    {{- if or $i (not $cell.names) }}
      {{- /* A share that lists its namespaces has all of them from its first start up to the next share's. */}}
      {{- $cut := $cell.names | empty | ternary (join " " $bin.starts) (first $bin.starts) }}
      {{- $_ := set $share "suffix" (printf "%s.part-%s" $cell.suffix (sha256sum $cut | trunc 8)) }}
      {{- $_ := set $share "first" false }}
    {{- end }}
    {{- $shares = prepend $shares $share }}
  {{- end }}
  {{- if $starts }}
    {{- $rest := set (omit $cell) "without" dict }}
    {{- include "lockstep.keep" (list $rest list) }}
    {{- include "lockstep.sortNames" (list (concat (keys $cell.without.names) $cell.without.patterns $starts) $rest.without) }}
    {{- $shares = append $shares $rest }}
  {{- end }}
  {{- $_ := set $cell "shares" ($shares | default (list (omit $cell))) }}
{{- end }}

{{/* (share, namespaces): leaves only these in its lists and tables. */}}
{{- define "lockstep.keep" }}
  {{- $share := first . }}
  {{- $_ := set $share "tables" (omit $share.tables) }}
  {{- range $holder, $keys := dict "lists" (list "names" "claimed") "tables" (keys $share.tables) }}
    {{- $in := eq $holder "tables" | ternary $share.tables $share }}
    {{- range $key := $keys }}
      {{- $all := get $in $key }}
      {{- $kept := dict }}
      {{- range last $ }}{{ if hasKey $all . }}{{ $_ := set $kept . (get $all .) }}{{ end }}{{ end }}
      {{- $_ := set $in $key $kept }}
    {{- end }}
  {{- end }}
{{- end }}

{{/*
(packing, pattern, the sorted names that match it): puts the names into the last bin if they fit. Otherwise a few start a
new bin, and many are packed group by group, by the first character in which they differ.
*/}}
{{- define "lockstep.pack" }}
  {{- $packing := first . }}
  {{- $start := index . 1 }}
  {{- $names := last . }}
  {{- $bin := $packing.bins | empty | ternary (dict "names" list "starts" list "load" dict) (last $packing.bins) }}
  {{- $together := omit $bin.load }}
  {{- $alone := dict }}
  {{- if le (include "lockstep.weigh" (list $packing $names $together) | atoi) 100 }}
    {{- range $key, $value := dict "names" (concat $bin.names $names) "starts" (append $bin.starts $start) "load" $together }}{{ $_ := set $bin $key $value }}{{ end }}
    {{- $_ := set $packing "bins" ($packing.bins | default (list $bin)) }}
  {{- else if or (le (include "lockstep.weigh" (list $packing $names $alone) | atoi) 25) (eq (len $names) 1) }}
    {{- $_ := set $packing "bins" (append $packing.bins (dict "names" $names "starts" (list $start) "load" $alone)) }}
  {{- else }}
    {{- $length := 0 }}
    {{- range $i := until 64 }}{{ if eq (trunc $i (first $names)) (trunc $i (last $names)) }}{{ $length = add1 $i | int }}{{ end }}{{ end }}
    {{- $from := 0 }}
    {{- range $i, $name := $names }}
      {{- $next := add1 $i | int }}
      {{- if or (eq $next (len $names)) (ne (trunc $length $name) (trunc $length (index $names $next))) }}
        {{- include "lockstep.pack" (list $packing (lt (len $name) $length | ternary $name (print (trunc $length $name) "*")) (slice $names $from $next)) }}
        {{- $from = $next }}
      {{- end }}
    {{- end }}
  {{- end }}
{{- end }}

{{/* (packing, names, load): adds the names to the dict `load`, and writes how much of a share it then fills, in percent. */}}
{{- define "lockstep.weigh" }}
  {{- $packing := first . }}
  {{- $cell := $packing.cell }}
  {{- $load := last . }}
  {{- /* Characters in the lists of names, in the tables, and in the entries and defaults that rows refer to. */}}
  {{- $listed := $load.listed | default 0 }}
  {{- $tabled := $load.tabled | default 0 }}
  {{- $referred := $load.referred | default 0 }}
  {{- $rows := $load.rows | default 0 }}
  {{- $seen := omit ($load.seen | default dict) }}
  {{- $new := dict }}
  {{- range $cell.usual.exceptions | default "" | splitList " " | compact }}{{ $_ := set $new . (get $cell.entries .) }}{{ end }}
  {{- range $namespace := index . 1 }}
    {{- if or $cell.names (hasKey $cell.claimed $namespace) }}{{ $listed = add $listed (len $namespace) 3 }}{{ end }}
    {{- range $name, $table := $cell.tables }}
      {{- if hasKey $table $namespace }}
        {{- $row := get $table $namespace }}
        {{- $rows = add1 $rows }}
        {{- $tabled = add $tabled (min (len $namespace) $cell.keyLength) 4 }}
        {{- if eq $name "exceptions" }}
          {{- range splitList " " $row | compact }}{{ $_ := set $new . (get $cell.entries .) }}{{ $tabled = add $tabled 5 }}{{ end }}
        {{- else }}
          {{- $tabled = add $tabled (toJson $row | len) }}
          {{- if eq $name "defaults" }}{{ $_ := set $new $row (get $packing.defaultSets $row) }}{{ end }}
          {{- if eq $name "podDefaults" }}{{ $_ := set $new (print "pod " $row) ((get $packing.podSets $row).tree | include "lockstep.mixedLiteral") }}{{ end }}
        {{- end }}
      {{- end }}
    {{- end }}
  {{- end }}
  {{- range $key, $value := $new }}
    {{- if not (hasKey $seen $key) }}{{ $_ := set $seen $key true }}{{ $referred = add $referred (toJson $value | len) 1 }}{{ end }}
  {{- end }}
  {{- range $key, $value := dict "listed" $listed "tabled" $tabled "referred" $referred "rows" $rows "seen" $seen }}{{ $_ := set $load $key $value }}{{ end }}
  {{- max (div (add $listed $tabled $referred) 2150) (div $tabled 850) (div $referred 930) (div $rows 15) }}
{{- end }}
