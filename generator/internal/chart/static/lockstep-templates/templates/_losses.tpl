{{/*
(root): fails if the upgrade would take away a template that Constraints still use, or put a shipped policy in the place
of a user's own. Helm would succeed, and those rules would be off.
*/}}
{{- define "lockstep-templates.refuseLosses" }}
  {{- $losses := list }}
  {{- range (lookup "templates.gatekeeper.sh/v1" "ConstraintTemplate" "" "").items }}
    {{- $notes := .metadata.annotations | default dict }}
    {{- $kind := .spec.crd.spec.names.kind }}
    {{- $ours := and (eq (get $notes "meta.helm.sh/release-name") $.Release.Name) (eq (get $notes "meta.helm.sh/release-namespace") $.Release.Namespace) }}
    {{- if and $ours (not (hasKey $notes "lockstep/origin")) }}
      {{- fail "this release is from lockstep 0.1. Upgrade it and the rules to lockstep 0.2 first, and then to this version" }}
    {{- end }}
    {{- if and $ours ($.Capabilities.APIVersions.Has (print "constraints.gatekeeper.sh/v1beta1/" $kind)) }}
      {{- $policy := dig "metadata" "labels" "lockstep/policy" .metadata.name . }}
      {{- $next := $.Subcharts.compiled.Files.Get (printf "policies/%s.yaml" $policy) }}
      {{- $shipped := eq (get $notes "lockstep/origin") "shipped" }}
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
