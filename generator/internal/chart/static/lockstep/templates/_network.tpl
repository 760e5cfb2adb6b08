{{/*
(context, list of (key, tier or tenant), out): sets `networkPolicy` in the dict `out` to a NetworkPolicy's spec as YAML, or
to nothing. Each key of a tenant's spec replaces its tier's. The spec is completed as the API server would complete it.
*/}}
{{- define "lockstep.readNetworkPolicy" }}
  {{- $c := first . }}
  {{- $key := "" }}
  {{- $spec := dict "podSelector" dict }}
  {{- range $owner := index . 1 }}
    {{- if hasKey (last $owner) "networkPolicy" }}
      {{- $key = print (first $owner) ".networkPolicy" }}
      {{- range $field, $value := deepCopy (last $owner).networkPolicy }}{{ $_ := set $spec $field $value }}{{ end }}
    {{- end }}
  {{- end }}
  {{- $_ := set (last .) "networkPolicy" "" }}
  {{- if $key }}
    {{- $_ := set $spec "policyTypes" ($spec.policyTypes | default (empty $spec.egress | ternary (list "Ingress") (list "Ingress" "Egress"))) }}
    {{- range $direction, $peers := dict "ingress" "from" "egress" "to" }}
      {{- if and (hasKey $spec $direction) (not (has (title $direction) $spec.policyTypes)) }}
        {{- include "lockstep.mistake" (list $c (print $key "." $direction) (printf "Kubernetes ignores this, and allows all %s; add %s to policyTypes" $direction (title $direction))) }}
      {{- end }}
      {{- range $i, $rule := get $spec $direction | default list }}
        {{- range .ports }}{{ $_ := set . "protocol" (.protocol | default "TCP") }}{{ end }}
        {{- range $j, $peer := get $rule $peers | default list }}
          {{- include "lockstep.checkPeer" (list $c (printf "%s.%s.%d.%s.%d" $key $direction $i $peers $j) $peer) }}
        {{- end }}
        {{- range list $peers "ports" }}{{ if not (get $rule .) }}{{ $_ := unset $rule . }}{{ end }}{{ end }}
      {{- end }}
      {{- if not (get $spec $direction) }}{{ $_ := unset $spec $direction }}{{ end }}
    {{- end }}
    {{- $_ := set (last .) "networkPolicy" (toYaml $spec) }}
  {{- end }}
{{- end }}

{{/* (context, key, peer): what the API server would refuse, and with it the whole NetworkPolicy. */}}
{{- define "lockstep.checkPeer" }}
  {{- $peer := last . }}
  {{- if not $peer }}
    {{- include "lockstep.problem" (list (first .) (index . 1) "names no peer; give it a podSelector, a namespaceSelector or an ipBlock") }}
  {{- else if and (hasKey $peer "ipBlock") (gt (len $peer) 1) }}
    {{- include "lockstep.problem" (list (first .) (index . 1) "an ipBlock cannot share an entry with a selector; make it an entry of its own") }}
  {{- else if hasKey $peer "ipBlock" }}
    {{- $_ := include "lockstep.lacks" (list (first .) (print (index . 1) ".ipBlock") $peer.ipBlock "cidr") }}
  {{- end }}
{{- end }}

{{/* (context): writes something if a tier or a tenant has a networkPolicy. Only then does Helm need the right to list them. */}}
{{- define "lockstep.hasNetworkPolicies" }}
  {{- if list .values.tiers .values.tenants | toJson | contains "\"networkPolicy\":" }}yes{{ end }}
{{- end }}

{{/* (metadata, spec as YAML) */}}
{{- define "lockstep.networkPolicy" -}}
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
{{ first . }}
spec:
{{ last . | indent 2 }}
{{- end }}
