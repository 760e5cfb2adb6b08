{{/*
An exception with params or an action has parts of its own, and the rule's parts waive whatever it covers.
*/}}

{{/*
(own exception, other): what the other is to a part that judges for the first. It writes nothing if it is of no concern.

  own      the same exception
  waiver   it waives, or has a weaker action, and so a part of its own that says less than this one
  rival    it has params, and may admit an object that this one does not
*/}}
{{- define "lockstep.role" }}
  {{- $own := first . }}
  {{- $other := last . }}
  {{- if eq $own.exception.name $other.exception.name -}}
    own
  {{- else if or (not $other.rule) (lt $other.exception.name $own.exception.name) -}}
    waiver
  {{- end }}
{{- end }}

{{/* (rule, part, own exception): limits the part to what the exception covers. */}}
{{- define "lockstep.setOverride" }}
  {{- include "lockstep.cover" (list (index . 1).params (last .)) }}
{{- end }}

{{/* (params, exception): sets the params that leave out the validations and containers which the exception is not for. */}}
{{- define "lockstep.cover" }}
  {{- $excepted := last . }}
  {{- $leftOut := list }}
  {{- range $excepted.rule.policy.validations }}{{ if not (has .id $excepted.ids) }}{{ $leftOut = append $leftOut .id }}{{ end }}{{ end }}
  {{- $_ := set (first .) "rule_leftOut" $leftOut }}
  {{- $_ := set (first .) "rule_onlyContainers" ($excepted.exception.containers | default list) }}
{{- end }}
