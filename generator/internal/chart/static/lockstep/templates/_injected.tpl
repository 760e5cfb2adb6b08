{{/*
A container that a controller injects is in no template, so a rule that it breaks admits the workload and refuses every
Pod. Helm cannot evaluate a policy, so this file knows how each shipped one judges such a container. A test holds its
warnings to the engines' verdicts.
*/}}

{{/* (context, rule): warns once for each injected container that the rule is sure to refuse. */}}
{{- define "lockstep.checkInjected" }}
  {{- $c := first . }}
  {{- $rule := last . }}
  {{- $containers := dict }}
  {{- range $kind := $rule.listedKinds }}
    {{- range $kind.injected }}{{ $_ := set $containers .name (list $kind.kind .) }}{{ end }}
  {{- end }}
  {{- range $name, $found := and (not (empty $rule.cells)) (has $rule.policy.name (list "worker-bounds" "tenant-quota" "pod-security" "allowed-images")) | ternary $containers dict }}
    {{- /* By validation: what is wrong. */}}
    {{- $faults := dict }}
    {{- include (print "lockstep.injected." $rule.policy.name) (list $c $rule (last $found) $faults) }}
    {{- range $rule.exceptions }}
      {{- if has $name (.exception.containers | default list) }}{{ range .ids }}{{ $_ := unset $faults . }}{{ end }}{{ end }}
    {{- end }}
    {{- with keys $faults | sortAlpha }}
      {{- include "lockstep.warning" (list $c $rule.key (printf
        "%s will refuse the Pod of every %s, because its controller injects the container %q, which %s; add an exception with containers: [%s], or change the container and state it under injected in workloads"
        $rule.name (first $found) $name (get $faults (first .)) $name)) }}
    {{- end }}
  {{- end }}
{{- end }}

{{/* (context, rule, out): puts into the dict `out` each different pair of a quota and container defaults in the rule's namespaces. */}}
{{- define "lockstep.placesOf" }}
  {{- $c := first . }}
  {{- $rule := index . 1 }}
  {{- $out := last . }}
  {{- $owners := dict }}
  {{- $isWide := or $rule.everywhere $rule.patterns }}
  {{- range $namespace, $tenant := $c.tenants }}
    {{- if or $rule.everywhere (hasKey $rule.namespaces $namespace) }}
      {{- $_ := set $owners (print $tenant.tier $tenant.certain (keys $tenant.quota)) (list (merge dict $tenant.quota (get $c.tiers $tenant.tier).quota) $tenant.certain) }}
    {{- end }}
  {{- end }}
  {{- range $name, $tier := $c.tiers }}
    {{- if and $tier.open (or $isWide (has $name $rule.tiers)) }}{{ $_ := set $owners $name (list $tier.quota $tier.certain) }}{{ end }}
  {{- end }}
  {{- range $name, $owner := $owners | default (dict "" (list dict "none")) }}
    {{- $_ := set $out $name (dict "quota" (first $owner) "defaults" (get $c.defaultSets (last $owner))) }}
  {{- end }}
{{- end }}

{{/* (context, container, defaults, out): sets `requests` and `limits` in the dict `out`, as the container has them in its Pod. */}}
{{- define "lockstep.finalResources" }}
  {{- $c := first . }}
  {{- $stated := (index . 1).resources | default dict }}
  {{- $defaults := index . 2 }}
  {{- $out := merge (last .) (dict "requests" dict "limits" dict) }}
  {{- range list $defaults.limits $stated.limits }}{{ include "lockstep.quantities" (list $c "workloads" . $out.limits) }}{{ end }}
  {{- range list $defaults.requests $stated.limits $stated.requests }}{{ include "lockstep.quantities" (list $c "workloads" . $out.requests) }}{{ end }}
{{- end }}

{{/* Each of the rest takes (context, rule, container, faults), and adds to the dict `faults`. */}}
{{- define "lockstep.injected.worker-bounds" }}
  {{- $c := first . }}
  {{- $rule := index . 1 }}
  {{- $container := index . 2 }}
  {{- $faults := last . }}
  {{- $places := dict }}
  {{- if has $container.name ($rule.params.containers | default (list $container.name)) }}{{ include "lockstep.placesOf" (list $c $rule $places) }}{{ end }}
  {{- range $places }}
    {{- $final := dict }}
    {{- include "lockstep.finalResources" (list $c $container .defaults $final) }}
    {{- range $resource, $max := get $rule.ordered "limits.max" }}
      {{- with get $final.limits $resource }}
        {{- if gt .order $max.order }}{{ $_ := set $faults "limit-max" (printf "has a %s limit of %s, above %s" $resource .text $max.text) }}{{ end }}
      {{- else }}
        {{- $_ := set $faults "limit-max" (printf "has no %s limit" $resource) }}
      {{- end }}
    {{- end }}
    {{- range $rule.params.limits_maxRatio }}
      {{- if not (hasKey $final.limits .key) }}{{ $_ := set $faults "limit-ratio" (printf "has no %s limit" .key) }}{{ end }}
    {{- end }}
    {{- range $resource, $min := get $rule.ordered "requests.min" }}
      {{- with get $final.requests $resource }}
        {{- if lt .order $min.order }}{{ $_ := set $faults "request-min" (printf "requests %s of %s, below %s" .text $resource $min.text) }}{{ end }}
      {{- else }}
        {{- $_ := set $faults "request-min" (printf "has no %s request" $resource) }}
      {{- end }}
    {{- end }}
    {{- range $resource, $max := get $rule.ordered "requests.max" }}
      {{- with get $final.requests $resource }}
        {{- if gt .order $max.order }}{{ $_ := set $faults "request-max" (printf "requests %s of %s, above %s" .text $resource $max.text) }}{{ end }}
      {{- end }}
    {{- end }}
  {{- end }}
{{- end }}

{{/* Here the ResourceQuota refuses the Pod, so no exception helps. */}}
{{- define "lockstep.injected.tenant-quota" }}
  {{- $c := first . }}
  {{- $rule := index . 1 }}
  {{- $container := index . 2 }}
  {{- $places := dict }}
  {{- include "lockstep.placesOf" (list $c $rule $places) }}
  {{- $lacking := list }}
  {{- range $places }}
    {{- $final := dict }}
    {{- include "lockstep.finalResources" (list $c $container .defaults $final) }}
    {{- range $key, $_ := pick .quota "cpu" "memory" "requests.cpu" "requests.memory" "limits.cpu" "limits.memory" }}
      {{- if not (hasKey (hasPrefix "limits." $key | ternary $final.limits $final.requests) (splitList "." $key | last)) }}{{ $lacking = append $lacking $key }}{{ end }}
    {{- end }}
  {{- end }}
  {{- if and $lacking $rule.params.templates }}
    {{- include "lockstep.warning" (list $c $rule.key (printf
      "the quota will refuse every Pod with the injected container %q, which has no %s; add containerDefaults to the tier, or change the container and state it under injected in workloads"
      $container.name (uniq $lacking | sortAlpha | join " and no "))) }}
  {{- end }}
{{- end }}

{{/* What a Pod's own securityContext can supply is left to the template. */}}
{{- define "lockstep.injected.pod-security" }}
  {{- $context := deepCopy ((index . 2).securityContext | default dict) }}
  {{- $faults := last . }}
  {{- if $context.privileged }}{{ $_ := set $faults "privileged" "is privileged" }}{{ end }}
  {{- if eq (index . 1).params.level "restricted" }}
    {{- $supplied := dict }}
    {{- range (first .).values.tiers }}{{ $_ := merge $supplied (dig "podDefaults" "containerSecurityContext" dict . | deepCopy) }}{{ end }}
    {{- if dig "allowPrivilegeEscalation" (dig "allowPrivilegeEscalation" true $supplied) $context }}
      {{- $_ := set $faults "privilege-escalation" "does not set allowPrivilegeEscalation to false" }}
    {{- end }}
    {{- if not (has "ALL" (dig "capabilities" "drop" (dig "capabilities" "drop" list $supplied) $context)) }}
      {{- $_ := set $faults "drop-capabilities" "does not drop ALL capabilities" }}
    {{- end }}
    {{- if eq (toJson $context.runAsUser) "0" }}{{ $_ := set $faults "run-as-user" "runs as root" }}{{ end }}
  {{- end }}
{{- end }}

{{/* Docker Hub's names have several spellings, so only an image that names another registry is held to the prefixes. */}}
{{- define "lockstep.injected.allowed-images" }}
  {{- $params := (index . 1).params }}
  {{- $image := (index . 2).image }}
  {{- $faults := last . }}
  {{- $isAllowed := or (not $params.registries) (not (regexMatch "^[^/]*[.:][^/]*/" $image)) (regexMatch "^(index[.])?docker[.]io/" $image) }}
  {{- range $params.registries }}
    {{- $isAllowed = or $isAllowed (regexMatch (print "(?i)^" (regexQuoteMeta .) (regexMatch "[/:]$" . | ternary "" "([/:@]|$)")) (print $image ":")) }}
  {{- end }}
  {{- if not $isAllowed }}{{ $_ := set $faults "registry" (printf "has the image %s, from a registry that is not listed" $image) }}{{ end }}
  {{- if and (ne $params.tags "any") (not (contains "@" $image)) (or (eq $params.tags "digest") (hasSuffix ":latest" $image) (not (regexMatch ":[^/]*$" $image))) }}
    {{- $_ := set $faults "tag" (printf "has the image %s, with no %s" $image (eq $params.tags "digest" | ternary "digest" "version")) }}
  {{- end }}
{{- end }}
