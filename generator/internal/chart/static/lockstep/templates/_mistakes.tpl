{{/* Values that Kubernetes would store and then ignore, or take for something that nobody means. */}}

{{/* (context, key, text): a problem, but only a warning under an actionOverride: breaking glass must always work. */}}
{{- define "lockstep.mistake" }}
  {{- include ((first .).values.actionOverride | empty | ternary "lockstep.problem" "lockstep.warning") . }}
{{- end }}

{{/* (context, name, quantity): 800m of memory is 0.8 bytes. Past a megabyte it is how the server itself writes 0.1Gi. */}}
{{- define "lockstep.checkBytes" }}
  {{- $quantity := last . }}
  {{- if regexMatch "^((requests|limits)[.])?(memory|ephemeral-storage|hugepages-.*)$|(^|/)requests[.]storage$" (index . 1) }}
    {{- $small := and (ne $quantity.canonical "0") (lt $quantity.order "0161") }}
    {{- if and $small (or (regexMatch "[num]$" $quantity.text) (and (not $quantity.whole) (not (hasSuffix "i" $quantity.text)))) }}
      {{- $meant := print (regexFind "[0-9.]+" $quantity.text) (hasSuffix "m" $quantity.text | ternary "Mi" "Gi") }}
      {{- include "lockstep.mistake" (list (first .) $quantity.key (printf "%s counts in fractions of a byte; did you mean %s?" $quantity.text $meant)) }}
    {{- end }}
  {{- end }}
{{- end }}

{{/* (context, name, quantity): a key of a quota must be one that an evaluator in k8s.io/kubernetes/pkg/quota, v1.34, counts. */}}
{{- define "lockstep.checkQuotaKey" }}
  {{- $c := first . }}
  {{- $name := index . 1 }}
  {{- $fix := "" }}
  {{- $class := regexFind "^.+[.]storageclass[.]storage[.]k8s[.]io/" $name }}
  {{- if not (contains "/" $name) }}
  {{- else if hasPrefix "count/" $name }}
    {{- $fix = include "lockstep.mendCount" (list $c (trimPrefix "count/" $name)) }}
  {{- else if $class }}
    {{- if not (has (trimPrefix $class $name) (list "requests.storage" "persistentvolumeclaims")) }}
      {{- $fix = printf "did you mean %s%s?" $class (contains "storage" (trimPrefix $class $name) | ternary "requests.storage" "persistentvolumeclaims") }}
    {{- end }}
  {{- else if regexMatch "[.]deviceclass[.]resource[.]k8s[.]io/devices$|^requests[.]deviceclass[.]resource[.]kubernetes[.]io/" $name }}
  {{- else if contains "kubernetes.io/" $name }}
    {{- $fix = "a resource under kubernetes.io is no extended resource" }}
  {{- else if contains ".storageclass." $name }}
    {{- $fix = printf "did you mean %s.storageclass.storage.k8s.io/%s?" (regexSplit "[.]storageclass[.]" $name 2 | first) (base $name) }}
  {{- else if or (not (hasPrefix "requests." $name)) (hasPrefix "requests.requests." $name) }}
    {{- $fix = printf "did you mean requests.%s?" (regexReplaceAll "^((requests?|limit)[.])+" $name "") }}
  {{- end }}
  {{- with $fix }}{{ include "lockstep.mistake" (list $c (last $).key (print "Kubernetes never counts this key; " .)) }}{{ end }}
{{- end }}

{{/* (context, RESOURCE.GROUP): writes how to mend the key, unless it names a built-in resource or could name a custom one. */}}
{{- define "lockstep.mendCount" }}
  {{- $c := first . }}
  {{- $written := last . }}
  {{- $word := lower $written | splitList "." | first }}
  {{- $group := regexReplaceAll "^[^.]*[.]?(v[0-9]+((alpha|beta)[0-9]+)?([.]|$))?" (lower $written) "" }}
  {{- $custom := contains "." $group }}
  {{- $meant := list }}
  {{- range $builtIn, $resources := $c.cluster.resources }}
    {{- range $kind, $resource := $resources }}
      {{- if and (has $word (list $resource (lower $kind))) (or (not $custom) (eq $builtIn $group)) }}
        {{- $key := print $resource "." $builtIn | trimSuffix "." }}
        {{- $meant = or (eq $builtIn $group) (and (not $meant) (ne $builtIn "extensions")) | ternary (prepend $meant $key) (append $meant $key) }}
      {{- end }}
    {{- end }}
  {{- end }}
  {{- $meant = concat (without $meant (print $word ".extensions")) $meant }}
  {{- if and $meant (has (first $meant) $c.cluster.clusterScoped) -}}
    a quota counts only what is in its namespace
  {{- else if has $written $meant }}
  {{- else if $meant -}}
    did you mean count/{{ first $meant }}?
  {{- else if not $custom -}}
    write count/RESOURCE.GROUP, with the plural that `kubectl api-resources` shows
  {{- else if ne $written (lower $written) -}}
    write the resource's plural in lower case, as `kubectl api-resources` shows it
  {{- end }}
{{- end }}

{{/*
(context, defaults): the API server refuses a LimitRange whose default request and limit differ for a resource that
cannot be overcommitted, and a Pod that asks for one without a limit, or for a fraction of a device. A pair that it
would refuse is taken out, so that a warning is enough.
*/}}
{{- define "lockstep.checkDefaults" }}
  {{- $c := first . }}
  {{- $defaults := last . }}
  {{- range $name, $request := $defaults.requests }}
    {{- $limit := get $defaults.limits $name }}
    {{- $device := and (contains "/" $name) (not (contains "kubernetes.io/" $name)) }}
    {{- $problem := "" }}
    {{- if not (or $device (hasPrefix "hugepages-" $name)) }}
    {{- else if hasPrefix "requests." $name }}
      {{- $problem = printf "this is a quota's key; did you mean %s?" (trimPrefix "requests." $name) }}
    {{- else if not $limit }}
      {{- $problem = printf "Kubernetes refuses a request for %s that has no limit; set it under limits, which sets both" $name }}
    {{- else if ne $limit.order $request.order }}
      {{- $problem = printf "Kubernetes needs the request for %s to equal its limit of %s; remove the request" $name $limit.text }}
    {{- else if and $device (not $request.whole) }}
      {{- $problem = printf "%s is not a whole number" $request.text }}
    {{- end }}
    {{- with $problem }}
      {{- include "lockstep.mistake" (list $c $request.key .) }}
      {{- if or (hasPrefix "requests." $name) (and $limit (ne $limit.order $request.order)) }}
        {{- $_ := unset $defaults.requests $name }}
        {{- $_ := unset $defaults.limits $name }}
      {{- end }}
    {{- end }}
  {{- end }}
{{- end }}
