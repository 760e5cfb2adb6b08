{{/*
(context, name, budget). The chart knows only the listed tenants, so it checks that those fit. `lockstep sync` shares out the
rest.
*/}}
{{- define "lockstep.readBudget" }}
  {{- $c := first . }}
  {{- $source := last . }}
  {{- $budget := dict "key" (print "budgets." (index . 1)) "namespaces" $source.namespaces "quota" dict "sorted" dict }}
  {{- range list "namespaces" "quota" }}
    {{- if not (get $source .) }}{{ include "lockstep.problem" (list $c (print $budget.key "." .) "missing or empty, so the budget would cap nothing; add an entry") }}{{ end }}
  {{- end }}
  {{- include "lockstep.readQuota" (list $c $budget.key $source.quota $budget.quota) }}
  {{- include "lockstep.sortNames" (list $source.namespaces $budget.sorted) }}
  {{- $_ := set $c.budgets (index . 1) $budget }}

  {{- $members := dict }}
  {{- range $namespace, $tenant := $c.tenants }}
    {{- if include "lockstep.among" (list $budget.sorted $namespace) }}
      {{- $_ := set $members $namespace (merge dict $tenant.quota (get $c.tiers $tenant.tier).quota) }}
    {{- end }}
  {{- end }}
  {{- range $entry, $_ := $budget.quota }}
    {{- include "lockstep.checkTenantsFit" (list $c $budget $entry $members) }}
    {{- range $name, $_ := $c.tiers }}{{ include "lockstep.checkTierFits" (list $c $budget $entry $name) }}{{ end }}
  {{- end }}
{{- end }}

{{/* (quota, entry): writes the quota's amount. To Kubernetes, cpu and requests.cpu are one entry, and so for the like. */}}
{{- define "lockstep.amountOf" }}
  {{- $entry := last . }}
  {{- $alias := hasPrefix "requests." $entry | ternary (trimPrefix "requests." $entry) (print "requests." $entry) }}
  {{- get (first .) $entry | default (get (first .) $alias) }}
{{- end }}

{{/*
(context, budget, entry, quotas by namespace). What is left is kept as whole units and billionths. Each fits an int64, and
taking away cannot overflow as a sum could.
*/}}
{{- define "lockstep.checkTenantsFit" }}
  {{- $c := first . }}
  {{- $budget := index . 1 }}
  {{- $entry := index . 2 }}
  {{- $key := printf "%s.quota.%s" $budget.key $entry }}
  {{- $left := dict }}
  {{- include "lockstep.units" (list $c $key (get $budget.quota $entry) $left) }}
  {{- range $namespace, $quota := last . }}
    {{- $amount := include "lockstep.amountOf" (list $quota $entry) }}
    {{- if not $amount }}
      {{- include "lockstep.mistake" (list $c $key (printf "the quota of the tenant %s has no %s, so the budget could not cap it; add that to its tier's quota" $namespace $entry)) }}
      {{- break }}
    {{- end }}
    {{- $share := dict }}
    {{- include "lockstep.units" (list $c $key $amount $share) }}
    {{- $borrow := lt $left.billionths $share.billionths | ternary 1 0 }}
    {{- $_ := set $left "billionths" (sub (add $left.billionths (mul $borrow 1000000000)) $share.billionths) }}
    {{- $_ := set $left "units" (sub (sub $left.units $share.units) $borrow) }}
    {{- if lt $left.units 0 }}
      {{- include "lockstep.mistake" (list $c $key (printf "the quotas of the listed tenants (%s) add up to more than %s; raise the budget, or lower their quotas" (keys (last $) | sortAlpha | join ", " | abbrev 200) (get $budget.quota $entry))) }}
      {{- break }}
    {{- end }}
  {{- end }}
{{- end }}

{{/* (context, key, quantity, out): reads a quantity into the dict `out`, with its whole `units` and the `billionths` beyond. */}}
{{- define "lockstep.units" }}
  {{- $out := last . }}
  {{- include "lockstep.quantity" . }}
  {{- $digits := substr 3 -1 $out.order | print "0000000000" }}
  {{- $_ := set $out "units" (trunc (sub (len $digits) 9 | int) $digits | atoi) }}
  {{- $_ := set $out "billionths" (trunc -9 $digits | atoi) }}
{{- end }}

{{/*
(context, budget, entry, tier's name): a namespace waits for ever if its tier's quota lacks the entry, or is larger than the
whole budget. That is certain where one of the tier's patterns lies within the budget's, and likely the other way round.
*/}}
{{- define "lockstep.checkTierFits" }}
  {{- $c := first . }}
  {{- $budget := index . 1 }}
  {{- $entry := index . 2 }}
  {{- $tier := get $c.tiers (last .) }}
  {{- $key := printf "%s.quota.%s" $budget.key $entry }}
  {{- $sorted := dict }}
  {{- include "lockstep.sortNames" (list $tier.namespaces $sorted) }}
  {{- $report := "" }}
  {{- range $budget.namespaces }}
    {{- if and (not (hasKey $c.tenants .)) (include "lockstep.among" (list $sorted .)) }}{{ $report = "lockstep.warning" }}{{ end }}
  {{- end }}
  {{- range $tier.namespaces }}
    {{- if and (not (hasKey $c.tenants .)) (include "lockstep.among" (list $budget.sorted .)) }}{{ $report = "lockstep.mistake" }}{{ end }}
  {{- end }}
  {{- $amount := include "lockstep.amountOf" (list $tier.quota $entry) }}
  {{- if and $report (not $amount) }}
    {{- include $report (list $c $key (printf "the quota of the tier %s has no %s, so its namespaces would never fit the budget; add that to the tier's quota" (last .) $entry)) }}
  {{- else if $report }}
    {{- $share := dict }}
    {{- $whole := dict }}
    {{- include "lockstep.quantity" (list $c $key $amount $share) }}
    {{- include "lockstep.quantity" (list $c $key (get $budget.quota $entry) $whole) }}
    {{- if gt $share.order $whole.order }}
      {{- include "lockstep.warning" (list $c $key (printf "the tier %s gives each namespace %s of %s, which is more than the whole of %s, so none would be served" (last .) $amount $entry $budget.key)) }}
    {{- end }}
  {{- end }}
{{- end }}
