{{/*
An exception with params or an action has parts of its own, and the rule's parts waive whatever it covers. Its parts judge
that by its params, so a refusal names the exception's bound.

An exception only loosens. So its parts also pass an object that is *admitted otherwise*: one that passes by the rule's own
params, where a *rival*, another exception with params, waives what it covers if the object passes by the rival's.
*/}}

{{/* (context, rule, excepted): sets the `rule` that judges for an exception, and a `digest` of what that admits. */}}
{{- define "lockstep.override" }}
  {{- $c := first . }}
  {{- $rule := index . 1 }}
  {{- $excepted := last . }}
  {{- $e := $excepted.exception }}
  {{- $other := pick $rule "name" "policy" "help" "resources" "judgesNamespaces" "judgesOthers" "namesake" }}
  {{- range $key, $value := dict "key" $e.key "ordered" dict "nested" dict "params" (omit $rule.params) }}{{ $_ := set $other $key $value }}{{ end }}
  {{- $_ := set $other "statedAction" (include "lockstep.weakest" (list $rule.statedAction $e.action)) }}
  {{- $_ := set $other "action" (include "lockstep.weakest" (list $rule.action $e.action)) }}
  {{- if and $e.action (ne $e.action $other.statedAction) }}
    {{- include "lockstep.warning" (list $c (print $e.key ".action") (printf "an exception only loosens, so %s stays at %s; to %s here, add a rule" $rule.name $rule.statedAction $e.action)) }}
  {{- end }}
  {{- include "lockstep.checkKeys" (list $c $rule (print $e.key ".params") ($e.params | default dict) list) }}
  {{- include "lockstep.failOnProblems" $c }}
  {{- $params := deepCopy $rule.nested }}
  {{- include "lockstep.overlay" (list $params ($e.params | default dict)) }}
  {{- include "lockstep.configure" (list $c $other $params) }}
  {{- if $other.policy.ascending }}{{ include "lockstep.checkChains" (list $c $other dict) }}{{ end }}

  {{- $leftOut := list }}
  {{- range $rule.policy.validations }}{{ if not (has .id $excepted.ids) }}{{ $leftOut = append $leftOut .id }}{{ end }}{{ end }}
  {{- $_ := set $other.params "rule_leftOut" $leftOut }}
  {{- $_ := set $other.params "rule_onlyContainers" ($e.containers | default list) }}
  {{- $_ := set $excepted "rule" $other }}
  {{- $_ := set $excepted "digest" (list $other.nested $leftOut $e.containers | toJson | sha256sum | trunc 8) }}
  {{- $_ := set $rule.byDigest $excepted.digest $other }}
{{- end }}

{{/*
(own exception, other, whether they are among many): what the other is to a part that judges for the first. It writes
nothing if the other is of no concern.

  own      It is the same exception.
  waiver   It waives, or it has a weaker action, with which its own parts say what there is to say.
  rival    It has other params for some of the same validations.
*/}}
{{- define "lockstep.role" }}
  {{- $own := first . }}
  {{- $other := index . 1 }}
  {{- if eq $own.exception.name $other.exception.name -}}
    own
  {{- else if or (not $other.rule) (ne $own.rule.statedAction (include "lockstep.weakest" (list $own.rule.statedAction $other.rule.statedAction))) -}}
    waiver
  {{- else if and $other.exception.params (ne $own.digest $other.digest) (not (and (last .) (include "lockstep.apart" (list $own.exception $other.exception)))) }}
    {{- if lt (concat $own.ids $other.ids | uniq | len) (add (len $own.ids) (len $other.ids)) }}rival{{ end }}
  {{- end }}
{{- end }}

{{/*
(exception, exception): writes something if no workload is for both. Their labels contradict each other, or no name of one
starts a name of the other, as a workload's starts those of its Pods.
*/}}
{{- define "lockstep.apart" }}
  {{- $other := last . }}
  {{- $apart := and (first .).names $other.names }}
  {{- range $a := (first .).names }}
    {{- range $b := $other.names }}
      {{- if or (hasPrefix (print $a "-" | trunc 58) (print $b "-")) (hasPrefix (print $b "-" | trunc 58) $a) }}{{ $apart = false }}{{ end }}
    {{- end }}
  {{- end }}
  {{- range $key, $value := (first .).labels }}
    {{- if ne (dig $key $value ($other.labels | default dict)) $value }}{{ $apart = true }}{{ end }}
  {{- end }}
  {{- if $apart }}yes{{ end }}
{{- end }}

{{/*
(context, rule, part, own exception): sets the part's `otherwise`, unless the part is all that could admit an object. It
has the params in which the `rule`, and each of the `rivals`, differ from the part.
*/}}
{{- define "lockstep.setOtherwise" }}
  {{- $rule := index . 1 }}
  {{- $part := index . 2 }}
  {{- $own := last . }}
  {{- $rivals := dict }}
  {{- range $part.params.rule_exceptions }}
    {{- range $digest := .when }}
      {{- if or (hasKey $rivals $digest) (lt (len $rivals) 20) }}
        {{- $_ := set $rivals $digest (include "lockstep.changes" (list $own.rule.params (get $rule.byDigest $digest).params) | fromJson) }}
      {{- else }}
        {{- include "lockstep.warning" (list (first $) $own.exception.key "more than 20 other sets of params can apply to the same objects, and those past 20 cannot admit what this one refuses; narrow the exceptions by names or labels") }}
      {{- end }}
    {{- end }}
  {{- end }}
  {{- $changes := omit (include "lockstep.changes" (list $own.rule.params $rule.params) | fromJson) "rule_leftOut" "rule_onlyContainers" }}
  {{- if or $changes $rivals }}
    {{- $_ := set $part "otherwise" (dict "rule" $changes "rivals" $rivals) }}
    {{- $_ := set $part.params "rule_otherwise" (toJson $part.otherwise) }}
  {{- end }}
{{- end }}

{{/* (params, other params): JSON of those of the second that differ from the first. */}}
{{- define "lockstep.changes" }}
  {{- $changes := dict }}
  {{- range $name, $value := last . }}
    {{- if not (deepEqual $value (get (first $) $name)) }}{{ $_ := set $changes $name $value }}{{ end }}
  {{- end }}
  {{- toJson $changes }}
{{- end }}
