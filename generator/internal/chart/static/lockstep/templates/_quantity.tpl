{{/*
Exact quantities. Helm's numbers are floats and int64s, and neither holds every quantity, so these work on strings of
digits. They mirror ParseQuantity and CanonicalizeBytes in k8s.io/apimachinery, v0.36.
*/}}

{{/* (digits, factor, carry): digits * factor + carry. */}}
{{- define "lockstep.multiply" }}
  {{- $factor := index . 1 }}
  {{- $carry := index . 2 }}
  {{- $out := "" }}
  {{- range index . 0 | splitList "" | reverse }}
    {{- $sum := mul (atoi .) $factor | add $carry }}
    {{- $out = print (mod $sum 10) $out }}
    {{- $carry = div $sum 10 }}
  {{- end }}
  {{- print $carry $out }}
{{- end }}

{{/* (digits, power): digits * 10^power, rounded up, with no leading zeros. Zero is empty. */}}
{{- define "lockstep.shift" }}
  {{- $digits := index . 0 }}
  {{- $power := index . 1 | int }}
  {{- if ge $power 0 }}
    {{- $digits = print $digits (repeat $power "0") }}
  {{- else }}
    {{- $kept := add (len $digits) $power | max 0 | int }}
    {{- $dropped := substr $kept (len $digits) $digits }}
    {{- $digits = trunc $kept $digits }}
    {{- if trimAll "0" $dropped }}
      {{- $digits = include "lockstep.multiply" (list $digits 1 1) }}
    {{- end }}
  {{- end }}
  {{- regexReplaceAll "^0+" $digits "" }}
{{- end }}

{{/* (thousandths, isBinary): the spelling that the API server stores unchanged. */}}
{{- define "lockstep.canonical" }}
  {{- $digits := index . 0 }}
  {{- $suffix := "" }}
  {{- if and (index . 1) (hasSuffix "000" $digits) }}
    {{- $units := trimSuffix "000" $digits | atoi }}
    {{- range list "Ki" "Mi" "Gi" "Ti" "Pi" "Ei" }}
      {{- if and $units (not (mod $units 1024)) }}
        {{- $units = div $units 1024 }}
        {{- $suffix = . }}
        {{- $digits = toString $units }}
      {{- end }}
    {{- end }}
  {{- end }}
  {{- if not $suffix }}
    {{- $suffix = "m" }}
    {{- range list "" "k" "M" "G" "T" "P" "E" }}
      {{- if hasSuffix "000" $digits }}
        {{- $digits = trimSuffix "000" $digits }}
        {{- $suffix = . }}
      {{- end }}
    {{- end }}
  {{- end }}
  {{- if $digits }}{{ print $digits $suffix }}{{ else }}0{{ end }}
{{- end }}

{{/*
(context, key, value, out): reads the quantity at a key of the values file into the dict `out`:
  key        as given
  text       as written; a bare number is printed in full
  order      a string that sorts as the quantity does
  canonical  as the API server stores it
  milli      the same quantity in thousandths, as in 1500m, which Rego reads fastest; in billionths if it is finer
  whole      whether it has no fraction
*/}}
{{- define "lockstep.quantity" }}
  {{- $c := index . 0 }}
  {{- $text := index . 2 }}
  {{- if not (kindIs "string" $text) }}{{ $text = toJson $text }}{{ end }}
  {{- if not (hasKey $c.quantities $text) }}
    {{- $number := regexFind "^[+]?[0-9.]*" $text }}
    {{- $suffix := trimPrefix $number $text }}
    {{- $fraction := regexFind "[.][0-9]*" $number | trimPrefix "." }}
    {{- $digits := regexReplaceAll "[+.]" $number "" }}
    {{- $binary := get (dict "Ki" 1 "Mi" 2 "Gi" 3 "Ti" 4 "Pi" 5 "Ei" 6) $suffix | default 0 }}
    {{- range until $binary }}{{ $digits = include "lockstep.multiply" (list $digits 1024 0) }}{{ end }}
    {{- $power := get (dict "n" -9 "u" -6 "m" -3 "k" 3 "M" 6 "G" 9 "T" 12 "P" 15 "E" 18) $suffix | default (regexFind "-?[0-9]+$" $suffix | atoi) }}
    {{- $nanos := include "lockstep.shift" (list $digits (sub (add $power 9) (len $fraction))) }}
    {{- $_ := set $c.quantities $text (dict
      "text" $text
      "order" (printf "%03d%s" (len $nanos) $nanos)
      "canonical" (include "lockstep.canonical" (list (include "lockstep.shift" (list $nanos -6)) $binary))
      "milli" (hasSuffix "000000" $nanos | ternary (print (trimSuffix "000000" $nanos) "m") (print ($nanos | default "0") (empty $nanos | ternary "m" "n")))
      "whole" (or (not $nanos) (hasSuffix "000000000" $nanos))) }}
  {{- end }}
  {{- $out := index . 3 }}
  {{- range $field, $value := get $c.quantities $text }}{{ $_ := set $out $field $value }}{{ end }}
  {{- $_ := set $out "key" (index . 1) }}
  {{- if gt $out.order "0289223372036854775807000000000" }}
    {{- include "lockstep.problem" (list $c $out.key (printf "%s is more than a quantity can hold; stay below 8Ei" $text)) }}
  {{- end }}
{{- end }}

{{/* (context, key, mapping, out): reads each quantity of a mapping into the dict `out`, over what that holds. */}}
{{- define "lockstep.quantities" }}
  {{- $in := . }}
  {{- range $name, $value := index . 2 }}
    {{- $quantity := dict }}
    {{- include "lockstep.quantity" (list (first $in) (printf "%s.%s" (index $in 1) $name) $value $quantity) }}
    {{- include "lockstep.checkBytes" (list (first $in) $name $quantity) }}
    {{- $_ := set (last $in) $name $quantity }}
  {{- end }}
{{- end }}
