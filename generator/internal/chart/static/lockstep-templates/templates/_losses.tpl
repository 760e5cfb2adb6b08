{{/*
(root): fails if the upgrade would take away a template that Constraints still use, or put a shipped policy in the place
of a user's own. Helm would succeed, and those rules would be off.
*/}}
{{- define "lockstep-templates.refuseLosses" }}
  {{- /* The templates of chart 0.1.0 do not give their origin. These are the digests of those that it shipped. */}}
  {{- $shippedIn010 := list
    "7dca482bbede234d" "75def9619e41b5bf" "72f2700cbd7b074b" "aab90b6fe8ecea63" "94b0e01bdf0e52c9"
    "658e939707780ba8" "dc122534f66b8ee0" "328a3610a5bae910" "da42a26cac0978dd" "3a2556103984430d" }}
  {{- $losses := list }}
  {{- range (lookup "templates.gatekeeper.sh/v1" "ConstraintTemplate" "" "").items }}
    {{- $notes := .metadata.annotations | default dict }}
    {{- $kind := .spec.crd.spec.names.kind }}
    {{- $ours := and (eq (get $notes "meta.helm.sh/release-name") $.Release.Name) (eq (get $notes "meta.helm.sh/release-namespace") $.Release.Namespace) }}
    {{- if and $ours ($.Capabilities.APIVersions.Has (print "constraints.gatekeeper.sh/v1beta1/" $kind)) }}
      {{- $policy := dig "metadata" "labels" "lockstep/policy" .metadata.name . }}
      {{- $next := $.Files.Get (printf "policies/%s.yaml" $policy) }}
      {{- $shipped := or (eq (get $notes "lockstep/origin") "shipped") (has (get $notes "lockstep/digest") $shippedIn010) }}
      {{- if or (not $next) (and (not $shipped) (contains "\n    lockstep/origin: shipped\n" $next)) }}
        {{- $users := list }}
        {{- range (lookup "constraints.gatekeeper.sh/v1beta1" $kind "" "").items }}{{ $users = append $users .metadata.name }}{{ end }}
        {{- if $users }}
          {{- $fate := empty $next | ternary "is not in this chart" "is your own, and this chart has a shipped policy of that name" }}
          {{- $losses = append $losses (printf "the installed policy %s %s, but is in use by %s" $policy $fate (join ", " $users)) }}
        {{- end }}
      {{- end }}
    {{- end }}
  {{- end }}
  {{- if $losses }}
    {{- fail (printf "%s. Upgrade to a chart that has your policies, from `lockstep generate --policies DIR -o OUT`, or first remove those rules from the lockstep release" (join "; " $losses)) }}
  {{- end }}
{{- end }}
