{{/* (context, name, rule) */}}
{{- define "lockstep.readRule" }}
  {{- $c := first . }}
  {{- $name := index . 1 }}
  {{- $source := last . }}
  {{- if not (hasKey $c.policies $source.policy) }}
    {{- $_ := set $c.policies $source.policy (printf "policies/%s.json" $source.policy | $c.root.Subcharts.compiled.Files.Get | mustFromJson) }}
  {{- end }}
  {{- $match := $source.match | default dict }}
  {{- $exempt := $source.exempt | default dict }}
  {{- $rule := dict "name" $name "key" (print "rules." $name) "policy" (get $c.policies $source.policy) "ordered" dict "nested" dict }}
  {{- $_ := merge $rule (dict "tiers" ($match.tiers | default list) "labels" ($match.labels | default dict) "exempt" $exempt "help" (trim ($source.help | default ""))) }}
  {{- $_ := merge $rule (dict "exceptions" dict "exceptionsIn" dict "wideExceptions" list "byDigest" dict "exceptedTiers" dict "nameSuffixes" $c.cluster.nameSuffixes) }}
  {{- $_ := set $c.rules $name $rule }}
  {{- $_ := set $rule "statedAction" ($source.action | default "deny") }}
  {{- $_ := set $rule "action" (include "lockstep.weakest" (list $rule.statedAction $c.values.actionOverride)) }}
  {{- $_ := set $rule "params" (deepCopy $rule.policy.fallbacks) }}
  {{- $_ := set $rule.params "rule_name" $name }}
  {{- $_ := set $rule.params "rule_help" $rule.help }}
  {{- $_ := set $rule.params "rule_labels" (include "lockstep.entries" $match.labels | fromJsonArray) }}
  {{- include "lockstep.readExemptUsers" (list $c $rule $exempt.users) }}
  {{- $_ := set $rule.params "rule_exemptGroups" ($exempt.groups | default list) }}
  {{- include "lockstep.readNamespaces" (list $c $rule $match ($exempt.namespaces | default list)) }}
  {{- include "lockstep.readKinds" (list $c $rule $source.params $match.kinds) }}
  {{- $_ := merge $rule (dict "judgesNamespaces" false "judgesOthers" false) }}
  {{- range $rule.resources }}
    {{- $_ := set $rule (and (not .group) (splitList "/" .resource | first | eq "namespaces") | ternary "judgesNamespaces" "judgesOthers") true }}
    {{- /* The API server takes any resource of this name for a Namespace, and holds its own labels to a namespaceSelector. */}}
    {{- if and .group (eq .resource "namespaces") }}{{ $_ := set $rule "namesake" (print .resource "." .group) }}{{ end }}
  {{- end }}
  {{- include "lockstep.configure" (list $c $rule ($source.params | default dict)) }}
  {{- if $rule.policy.ascending }}{{ include "lockstep.checkDefaultsFit" (list $c $rule) }}{{ end }}
{{- end }}

{{/* (actions): the weakest of those that are set. */}}
{{- define "lockstep.weakest" }}
  {{- has "audit" . | ternary "audit" (has "warn" . | ternary "warn" "deny") }}
{{- end }}

{{/* (context, rule, exempt.users) */}}
{{- define "lockstep.readExemptUsers" }}
  {{- $c := first . }}
  {{- $rule := index . 1 }}
  {{- $names := list }}
  {{- $prefixes := list }}
  {{- range $i, $user := last . }}
    {{- if hasSuffix "*" $user }}{{ $prefixes = append $prefixes (trimSuffix "*" $user) }}{{ else }}{{ $names = append $names $user }}{{ end }}
    {{- $key := printf "%s.exempt.users.%d" $rule.key $i }}
    {{- if eq $user "*" }}
      {{- include "lockstep.warning" (list $c $key (printf "* exempts every user, so %s refuses nothing" $rule.name)) }}
    {{- else if contains "*" (trimSuffix "*" $user) }}
      {{- include "lockstep.warning" (list $c $key "a * stands for other characters only at the end of a user's name") }}
    {{- end }}
  {{- end }}
  {{- $_ := set $rule.params "rule_exemptUsers" $names }}
  {{- $_ := set $rule.params "rule_exemptUserPrefixes" $prefixes }}
{{- end }}

{{/* (context, rule, params): reads the parameters, and sets the `description` and the `features` that follow from them. */}}
{{- define "lockstep.configure" }}
  {{- $c := first . }}
  {{- $rule := index . 1 }}
  {{- include "lockstep.readParameters" . }}
  {{- $_ := set $rule "description" (include "lockstep.describe" $rule) }}

  {{- $switches := list }}
  {{- $own := 0 }}
  {{- range $rule.policy.validations }}
    {{- if hasPrefix "rule_" (.when | default "") }}{{ continue }}{{ end }}
    {{- $own = add1 $own }}
    {{- $value := get $rule.params (.when | default "") }}
    {{- if and .when (or (not $value) (eq (toJson $value) (toJson .off))) }}{{ $switches = append $switches (replace "_" "." .when) }}{{ end }}
  {{- end }}
  {{- if eq (len $switches) $own }}
    {{- include "lockstep.problem" (list $c (print $rule.key ".params") (print "the rule would enforce nothing; set one of " (uniq $switches | join ", "))) }}
  {{- end }}
  {{- range $name, $value := $rule.params }}
    {{- if gt (toJson $value | len) 40000 }}
      {{- include "lockstep.problem" (list $c $rule.key (printf "%s is over 40000 characters long; split the rule" (trimPrefix "rule_" $name | replace "_" "."))) }}
    {{- end }}
  {{- end }}

  {{- $features := list }}
  {{- range $rule.policy.features }}
    {{- if or (not .when) (get $rule.params (.when | default "" | replace "." "_")) }}{{ $features = append $features .name }}{{ end }}
  {{- end }}
  {{- $_ := set $rule "features" $features }}
{{- end }}

{{/*
(context, rule, match, exempt namespaces): sets `everywhere`, `patterns`, `excluded`, and the dict `namespaces`: those that
the rule names, and the tenants of its tiers.
*/}}
{{- define "lockstep.readNamespaces" }}
  {{- $c := first . }}
  {{- $rule := index . 1 }}
  {{- $match := index . 2 }}
  {{- $exempt := last . }}
  {{- $_ := set $rule "needsTier" (has "rule_tenants" $rule.policy.reads) }}
  {{- $_ := set $rule "needsDefaults" (has "rule_defaultsIn" $rule.policy.reads) }}
  {{- $_ := set $rule "needsPodDefaults" (and $c.hasPodDefaults (has "rule_podDefaults" $rule.policy.reads)) }}
  {{- $matched := dict }}
  {{- include "lockstep.sortNames" (list $match.namespaces $matched) }}
  {{- $namespaces := $matched.names }}
  {{- range $i, $namespace := $match.namespaces }}
    {{- $mayHaveTier := or (contains "*" $namespace) (hasKey ($c.values.tenants | default dict) $namespace) }}
    {{- range $c.tiers }}{{ $mayHaveTier = or $mayHaveTier .labels (and .namespaces (regexMatch (include "lockstep.regex" .namespaces) $namespace)) }}{{ end }}
    {{- if and $rule.needsTier (not $mayHaveTier) }}
      {{- include "lockstep.problem" (list $c (printf "%s.match.namespaces.%d" $rule.key $i) (printf "%s is no tenant, so %s has no quota for it; add it under tenants" $namespace $rule.policy.name)) }}
    {{- end }}
  {{- end }}
  {{- range $i, $name := $match.tiers }}
    {{- with get $c.tiers $name }}
      {{- range $namespace, $_ := .members }}{{ $_ := set $namespaces $namespace true }}{{ end }}
    {{- else }}
      {{- include "lockstep.unknownTier" (list $c (printf "%s.match.tiers.%d" $rule.key $i) $name) }}
    {{- end }}
  {{- end }}

  {{- $everywhere := not (or $match.tiers $match.namespaces) }}
  {{- if $everywhere }}
    {{- range list "tiers" "namespaces" }}
      {{- if hasKey $match . }}
        {{- include "lockstep.problem" (list $c (printf "%s.match.%s" $rule.key .) "an empty list could mean no namespace or all of them; list some, or remove the key to match all") }}
      {{- end }}
    {{- end }}
    {{- $exempt = concat (include "lockstep.system" . | splitList " ") $exempt }}
  {{- end }}
  {{- $_ := set $rule "everywhere" $everywhere }}
  {{- $_ := set $rule "patterns" $matched.patterns }}
  {{- $_ := set $rule "excluded" (uniq $exempt | sortAlpha) }}
  {{- $_ := set $rule "namespaces" $namespaces }}
{{- end }}

{{/*
(context, rule): once the exceptions are known, settles the rule's `namespaces` and its cells. `splitTiers` has the tiers
by pattern or label that the rule must tell from other namespaces.
*/}}
{{- define "lockstep.placeRule" }}
  {{- $c := first . }}
  {{- $rule := last . }}
  {{- $_ := set $rule "splitTiers" dict }}
  {{- range $name, $tier := $c.tiers }}
    {{- $supplies := or (and $rule.needsDefaults (ne $tier.certain "none")) (and $rule.needsPodDefaults (ne $tier.certainPod "none")) }}
    {{- if and $tier.open (or $rule.needsTier (hasKey $rule.exceptedTiers $name) $supplies) }}
      {{- $_ := set $rule.splitTiers $name true }}
    {{- end }}
  {{- end }}
  {{- if and (or $rule.needsTier $rule.splitTiers) (or $rule.everywhere $rule.patterns) }}
    {{- $matched := dict }}
    {{- include "lockstep.sortNames" (list $rule.patterns $matched) }}
    {{- range $namespace, $_ := $c.tenants }}
      {{- if or $rule.everywhere (include "lockstep.among" (list $matched $namespace)) }}{{ $_ := set $rule.namespaces $namespace true }}{{ end }}
    {{- end }}
  {{- end }}
  {{- $exempt := dict }}
  {{- include "lockstep.sortNames" (list $rule.excluded $exempt) }}
  {{- range $namespace, $_ := $exempt.patterns | empty | ternary $exempt.names $rule.namespaces }}
    {{- if include "lockstep.among" (list $exempt $namespace) }}{{ $_ := unset $rule.namespaces $namespace }}{{ end }}
  {{- end }}
  {{- include "lockstep.findCells" . }}
  {{- if not $rule.cells }}
    {{- include "lockstep.warning" (list $c $rule.key (print $rule.name " matches no namespace, so it is left out")) }}
  {{- end }}
{{- end }}
