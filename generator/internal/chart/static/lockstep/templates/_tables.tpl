{{/*
The namespaces of one cell can differ in their quota, their container defaults, their Pod defaults and their exceptions. For
each the cell has a usual value, and a table with a row for each namespace that has another. A request looks up its own row.
*/}}

{{/*
(context, rule, cell, own exception or nil): sets the cell's `tables`, its `usual` values, and the `shared` params that
all its parts have. A row of exceptions has keys of the cell's `entries`, with spaces between.
*/}}
{{- define "lockstep.tabulate" }}
  {{- $c := first . }}
  {{- $rule := index . 1 }}
  {{- $cell := index . 2 }}
  {{- $_ := set $cell "tables" (dict "quotas" dict "defaults" dict "exceptions" dict) }}
  {{- range list "usual" "shared" "entries" }}{{ $_ := set $cell . dict }}{{ end }}
  {{- include "lockstep.chooseKey" $cell }}

  {{- /* The tier of each namespace that could need a row. */}}
  {{- $tiers := dict }}
  {{- if not $cell.names }}
    {{- $candidates := concat (include "lockstep.system" . | splitList " ") (keys $rule.exceptionsIn) }}
    {{- if or $rule.needsDefaults $rule.needsPodDefaults $rule.exceptedTiers }}{{ $candidates = concat $candidates (keys $c.tenants) }}{{ end }}
    {{- range $candidates }}
      {{- if include "lockstep.mayHold" (list $cell .) }}{{ $_ := set $tiers . (dig . "tier" $cell.tier $c.tenants) }}{{ end }}
    {{- end }}
  {{- else if or $rule.needsTier $rule.needsDefaults $rule.needsPodDefaults $rule.exceptions }}
    {{- range $namespace, $_ := $cell.names }}{{ $_ := set $tiers $namespace (dig $namespace "tier" $cell.tier $c.tenants) }}{{ end }}
  {{- end }}

  {{- if $rule.needsTier }}{{ include "lockstep.tabulateQuotas" (list $c $rule $cell $tiers) }}{{ end }}
  {{- if $rule.needsDefaults }}
    {{- $unlisted := dig $cell.tier "certain" "none" $c.tiers }}
    {{- range $namespace, $_ := $tiers }}{{ $_ := set $cell.tables.defaults $namespace (dig $namespace "certain" $unlisted $c.tenants) }}{{ end }}
    {{- $_ := set $cell.usual "defaults" (include "lockstep.takeUsual" (list $cell $cell.tables.defaults $unlisted)) }}
  {{- end }}
  {{- if $rule.needsPodDefaults }}{{ include "lockstep.tabulatePodDefaults" (list $c $cell $tiers) }}{{ end }}
  {{- if $rule.exceptions }}{{ include "lockstep.tabulateExceptions" (list $rule $cell $tiers (last .)) }}{{ end }}
{{- end }}

{{/*
(cell, table of texts, the text for any other namespace): writes the usual text, and takes the rows that have it out. A cell
that lists its namespaces has no other, so there the most frequent is the usual one.
*/}}
{{- define "lockstep.takeUsual" }}
  {{- $table := index . 1 }}
  {{- $usual := last . }}
  {{- if (first .).names }}
    {{- $counts := dict }}
    {{- range $table }}{{ $_ := set $counts . (get $counts . | default 0 | add1) }}{{ end }}
    {{- range $text, $count := $counts }}{{ if gt $count (get $counts $usual | default 0) }}{{ $usual = $text }}{{ end }}{{ end }}
  {{- end }}
  {{- range $namespace, $text := $table }}{{ if eq $text $usual }}{{ $_ := unset $table $namespace }}{{ end }}{{ end }}
  {{- $usual }}
{{- end }}

{{/*
(cell): sets `keyLength`, how much of a name's end is the key of its row. A cell that lists its namespaces matches no other,
so an ending that tells those apart is key enough. With thousands of tenants, that keeps a copy of every name out of
Helm's 1 MiB.
*/}}
{{- define "lockstep.chooseKey" }}
  {{- $cell := . }}
  {{- $_ := set $cell "keyLength" 63 }}
  {{- range $length := gt (len $cell.names) 1000 | ternary (list 4 6 8 12 16 24 32) list }}
    {{- if eq $cell.keyLength 63 }}
      {{- $endings := dict }}
      {{- range $namespace, $_ := $cell.names }}{{ $_ := set $endings (trunc (sub 0 $length | int) $namespace) true }}{{ end }}
      {{- if eq (len $endings) (len $cell.names) }}{{ $_ := set $cell "keyLength" $length }}{{ end }}
    {{- end }}
  {{- end }}
{{- end }}

{{/* (context, rule, cell, tier by namespace): a row has what a tenant sets itself, and its `tier` unless that is the usual one. */}}
{{- define "lockstep.tabulateQuotas" }}
  {{- $c := first . }}
  {{- $cell := index . 2 }}
  {{- $unusual := omit (last .) }}
  {{- $usual := include "lockstep.takeUsual" (list $cell $unusual $cell.tier) }}
  {{- $quotas := dict }}
  {{- $keys := dict }}
  {{- range append (values $unusual) $usual }}{{ $_ := set $quotas . (get $c.tiers .).quota }}{{ end }}
  {{- range $quotas }}{{ range $key, $_ := . }}{{ $_ := set $keys $key true }}{{ end }}{{ end }}
  {{- range $namespace, $tier := last . }}
    {{- $row := omit (dig $namespace "quota" dict $c.tenants) }}
    {{- range $key, $_ := $row }}{{ $_ := set $keys $key true }}{{ end }}
    {{- if ne $tier $usual }}{{ $_ := set $row "tier" $tier }}{{ end }}
    {{- if $row }}{{ $_ := set $cell.tables.quotas $namespace $row }}{{ end }}
  {{- end }}
  {{- if gt (toJson $quotas | len) 90000 }}
    {{- include "lockstep.problem" (list $c (index . 1).key "its tiers' quotas are too long for one expression; split the rule by tier") }}
    {{- include "lockstep.failOnProblems" $c }}
  {{- end }}
  {{- $_ := set $cell "shared" (dict "rule_usualTier" $usual "rule_tiers" $quotas "rule_quotaKeys" (keys $keys | sortAlpha)) }}
{{- end }}

{{/*
(params): sets rule_usualQuota, and gives each row of rule_tenants its whole quota, if there are few rows and all quotas have the
same keys. A VAP then finds a value in one step.
*/}}
{{- define "lockstep.writeOutQuotas" }}
  {{- $params := . }}
  {{- $usual := get .rule_tiers .rule_usualTier }}
  {{- $whole := and (le (len .rule_tenants) 32) (eq (len $usual) (len .rule_quotaKeys)) }}
  {{- $rows := dict }}
  {{- range $namespace, $row := $whole | ternary .rule_tenants dict }}
    {{- $quota := merge (omit $row) (get $params.rule_tiers ($row.tier | default $params.rule_usualTier)) }}
    {{- $whole = and $whole (eq (omit $quota "tier" | len) (len $usual)) }}
    {{- $_ := set $rows $namespace $quota }}
  {{- end }}
  {{- if and $whole (lt (toJson $rows | len) 8000) }}
    {{- $_ := set (set . "rule_tenants" $rows) "rule_usualQuota" $usual }}
  {{- end }}
{{- end }}

{{/* (rule, cell, tier by namespace, own exception or nil) */}}
{{- define "lockstep.tabulateExceptions" }}
  {{- $rule := first . }}
  {{- $cell := index . 1 }}
  {{- $own := last . }}
  {{- $wide := list }}
  {{- range $rule.wideExceptions }}
    {{- $regex := trimAll "^$" .exception.where.regex | replace ".*" "[^ ]*" | replace ".+" "[^ ]+" | printf " %s " }}
    {{- if or (not $cell.names) (not .exception.namespaces) (regexMatch $regex (print " " (keys $cell.names | join " ") " ")) }}{{ $wide = append $wide . }}{{ end }}
  {{- end }}
  {{- $byTier := dict }}
  {{- range $tier := append (index . 2 | values) $cell.tier }}
    {{- if not (hasKey $byTier $tier) }}{{ $_ := set $byTier $tier (include "lockstep.enter" (list $rule $cell $own $wide $tier "patterns")) }}{{ end }}
  {{- end }}
  {{- range $namespace, $tier := index . 2 }}
    {{- $row := get $byTier $tier }}
    {{- if and $row (include "lockstep.isSystem" $namespace) }}{{ $row = include "lockstep.enter" (list $rule $cell $own $wide $tier "tiers") }}{{ end }}
    {{- with get $rule.exceptionsIn $namespace }}{{ $row = print $row (include "lockstep.enter" (list $rule $cell $own . $tier "names")) }}{{ end }}
    {{- $_ := set $cell.tables.exceptions $namespace $row }}
  {{- end }}
  {{- $_ := set $cell.usual "exceptions" (include "lockstep.takeUsual" (list $cell $cell.tables.exceptions (get $byTier $cell.tier))) }}
{{- end }}

{{/*
(rule, cell, own exception or nil, exceptions, tier, how): adds those that are for the tier to the cell's `entries`, and
writes their keys. `how` says how they reach the namespace: by "names", by "tiers" alone, or by "patterns" or tiers.
*/}}
{{- define "lockstep.enter" }}
  {{- $rule := first . }}
  {{- $cell := index . 1 }}
  {{- $own := index . 2 }}
  {{- $tier := index . 4 }}
  {{- $how := last . }}
  {{- range $excepted := index . 3 }}
    {{- $e := $excepted.exception }}
    {{- $role := "waiver" }}
    {{- if $own }}{{ $role = include "lockstep.role" (list $own $excepted (gt (index $ 3 | len) 10)) }}{{ end }}
    {{- if and $role (or (not $e.tiers) (has $tier $e.tiers)) (or (ne $how "tiers") (not $e.namespaces)) }}
      {{- $entry := omit $excepted.entry }}
      {{- if ne $how "names" }}{{ $_ := set $entry "namespaces" (list (include "lockstep.regex" ($e.where.patterns | default (list "*")))) }}{{ end }}
      {{- if eq $role "own" }}{{ $entry = set (omit $entry "excuses") "only" (list "this") }}{{ end }}
      {{- if eq $role "rival" }}{{ $_ := set $entry "when" (list $excepted.digest) }}{{ end }}
      {{- /* The name is for people. Nobody reads thousands of entries, and without it the equal ones are stored once. */}}
      {{- if le (len $rule.exceptions) 100 }}{{ $_ := set $entry "name" (list $e.name) }}{{ end }}
      {{- $key := toJson $entry | sha256sum | trunc 16 }}
      {{- $_ := set $cell.entries $key $entry }}{{ $key }}{{ " " }}
    {{- end }}
  {{- end }}
{{- end }}

{{/* (context, rule, part): sets the params that tenant.yaml, defaults.yaml and exception.yaml read, in policies/lib. */}}
{{- define "lockstep.setTables" }}
  {{- $c := first . }}
  {{- $part := last . }}
  {{- $params := $part.params }}
  {{- $tables := dict }}
  {{- range $name, $table := $part.tables }}
    {{- $rows := dict }}
    {{- range $namespace, $row := $table }}{{ $_ := set $rows (trunc (sub 0 $part.keyLength | int) $namespace) $row }}{{ end }}
    {{- $_ := set $tables $name $rows }}
  {{- end }}
  {{- $key := eq $part.keyLength 63 | ternary ".*" (printf ".{0,%d}$" $part.keyLength) }}
  {{- range $name, $value := $part.shared }}{{ $_ := set $params $name $value }}{{ end }}
  {{- $_ := set $params "rule_tenants" $tables.quotas }}
  {{- $_ := set $params "rule_tenantKey" $key }}
  {{- if or $tables.defaults $tables.podDefaults $tables.exceptions }}{{ $_ := set $params "rule_namespaceKey" $key }}{{ end }}

  {{- with $part.usual.defaults }}
    {{- $_ := set $params "rule_defaultsIn" $tables.defaults }}
    {{- range $side := list "Limits" "Requests" }}
      {{- $others := dict }}
      {{- range $tables.defaults }}{{ $_ := set $others . (index $c.defaultSets . (lower $side)) }}{{ end }}
      {{- $_ := set $params (print "rule_other" $side) $others }}
      {{- $_ := set $params (print "rule_default" $side) (index $c.defaultSets $part.usual.defaults (lower $side)) }}
    {{- end }}
  {{- end }}
  {{- if $part.usual.podDefaults }}{{ include "lockstep.setPodDefaults" (list $c $part $tables.podDefaults) }}{{ end }}
  {{- if $part.entries }}{{ include "lockstep.setExceptions" (list (index . 1) $part $tables.exceptions) }}{{ end }}
{{- end }}

{{/* (rule, part, rows by key) */}}
{{- define "lockstep.setExceptions" }}
  {{- $rule := first . }}
  {{- $part := index . 1 }}
  {{- $entries := list }}
  {{- $positions := dict }}
  {{- $rows := dict }}
  {{- range $namespace, $row := set (omit (last .)) "*" $part.usual.exceptions }}
    {{- $found := list }}
    {{- range splitList " " $row | compact }}
      {{- if not (hasKey $positions .) }}
        {{- $_ := set $positions . (len $entries) }}
        {{- $entries = append $entries (get $part.entries .) }}
      {{- end }}
      {{- $found = append $found (get $positions .) }}
    {{- end }}
    {{- $_ := set $rows $namespace $found }}
  {{- end }}
  {{- $_ := set $part.params "rule_exceptions" $entries }}
  {{- if gt (len $rows) 1 }}{{ $_ := set $part.params "rule_exceptionsIn" $rows }}{{ end }}

  {{- $keys := dict }}
  {{- range $entries }}
    {{- range keys (omit . "name" "namespaces" "excuses") }}{{ $_ := set $keys . true }}{{ end }}
    {{- if and .excuses (contains "/" (first .excuses)) }}{{ $_ := set $keys "containers" true }}{{ end }}
    {{- if and .excuses (hasPrefix "asIs:" (first .excuses)) }}{{ $_ := set $keys "asIs" true }}{{ end }}
  {{- end }}
  {{- if $keys.names }}
    {{- $_ := set $part.params "rule_nameSuffixes" $rule.nameSuffixes }}
    {{- if $rule.judgesWorkloads }}{{ $_ := set $keys "jobs" true }}{{ end }}
  {{- end }}
  {{- $_ := set $part.params "rule_exceptionKeys" (keys $keys | sortAlpha) }}
{{- end }}
