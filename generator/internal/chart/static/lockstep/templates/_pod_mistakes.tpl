{{/* Pod defaults with which no Pod would be admitted. values.schema.json has checked each field by itself. */}}

{{/* (context, set): mirrors ValidatePodSpec in k8s.io/kubernetes, v1.34. */}}
{{- define "lockstep.checkPodSet" }}
  {{- $c := first . }}
  {{- $leaves := (last .).leaves }}
  {{- $tree := (last .).tree }}
  {{- range $id, $leaf := $leaves }}
    {{- if eq $id "tolerations" }}
      {{- range $i, $_ := $leaf.value }}{{ include "lockstep.checkToleration" (list $c $leaf $i) }}{{ end }}
    {{- else if eq $id "securityContext.sysctls" }}
      {{- $names := list }}
      {{- range $i, $sysctl := $leaf.value }}
        {{- $key := printf "%s.%d" $leaf.key $i }}
        {{- $_ := include "lockstep.lacks" (list $c $key $sysctl "name" "value") }}
        {{- if has $sysctl.name $names }}{{ include "lockstep.problem" (list $c $key "this sysctl is listed twice; remove one") }}{{ end }}
        {{- $names = append $names $sysctl.name }}
      {{- end }}
    {{- else if kindIs "map" $leaf.value }}
      {{- include "lockstep.checkProfile" (list $c $leaf) }}
    {{- end }}
  {{- end }}

  {{- $pod := $tree.securityContext | default dict }}
  {{- $container := $tree.containerSecurityContext | default dict }}
  {{- $faults := dict }}
  {{- if not (dig "allowPrivilegeEscalation" true $container) }}
    {{- $fix := "Kubernetes refuses %s together with allowPrivilegeEscalation: false; remove one" }}
    {{- if $container.privileged }}{{ $_ := set $faults "containerSecurityContext.privileged" (printf $fix "this") }}{{ end }}
    {{- if dig "capabilities" "add" list $container | has "CAP_SYS_ADMIN" }}
      {{- $_ := set $faults "containerSecurityContext.capabilities.add" (printf $fix "CAP_SYS_ADMIN") }}
    {{- end }}
  {{- end }}
  {{- if and (eq ($container.procMount | default "") "Unmasked") (dig "hostUsers" true $tree) }}
    {{- $_ := set $faults "containerSecurityContext.procMount" "Kubernetes takes Unmasked only with hostUsers: false; set that too" }}
  {{- end }}
  {{- if and (dig "runAsNonRoot" $pod.runAsNonRoot $container) (eq (dig "runAsUser" $pod.runAsUser $container | toJson) "0") }}
    {{- $id := hasKey $container "runAsUser" | ternary "containerSecurityContext.runAsUser" "securityContext.runAsUser" }}
    {{- $_ := set $faults $id "no container starts as user 0 with runAsNonRoot: true; use another user" }}
  {{- end }}
  {{- range $id, $fault := $faults }}{{ include "lockstep.problem" (list $c (get $leaves $id).key $fault) }}{{ end }}
{{- end }}

{{/* (context, leaf, index) */}}
{{- define "lockstep.checkToleration" }}
  {{- $leaf := index . 1 }}
  {{- $t := index $leaf.value (last .) }}
  {{- $key := printf "%s.%d" $leaf.key (last .) }}
  {{- $exists := eq ($t.operator | default "") "Exists" }}
  {{- if and (not $t.key) (not $exists) }}
    {{- include "lockstep.problem" (list (first .) (print $key ".key") "missing; add it, or tolerate every taint with operator: Exists") }}
  {{- end }}
  {{- if and $exists $t.value }}
    {{- include "lockstep.problem" (list (first .) (print $key ".value") "the operator Exists takes no value; remove it, or use Equal") }}
  {{- end }}
  {{- if and (hasKey $t "tolerationSeconds") (ne ($t.effect | default "") "NoExecute") }}
    {{- include "lockstep.problem" (list (first .) (print $key ".tolerationSeconds") "this needs effect: NoExecute; set that, or remove this") }}
  {{- end }}
  {{- if slice $leaf.value 0 (last .) | has $t }}
    {{- include "lockstep.problem" (list (first .) $key "this toleration is listed twice; remove one") }}
  {{- end }}
{{- end }}

{{/* (context, leaf of a seccomp or AppArmor profile) */}}
{{- define "lockstep.checkProfile" }}
  {{- $c := first . }}
  {{- $leaf := last . }}
  {{- $key := print $leaf.key ".localhostProfile" }}
  {{- if include "lockstep.lacks" (list $c $leaf.key $leaf.value "type") }}
  {{- else if eq $leaf.value.type "Localhost" }}
    {{- $_ := include "lockstep.lacks" (list $c $leaf.key $leaf.value "localhostProfile") }}
    {{- if and (eq (last $leaf.path) "seccompProfile") (regexMatch "^/|(^|/)[.][.](/|$)" ($leaf.value.localhostProfile | default "")) }}
      {{- include "lockstep.problem" (list $c $key "write a path below the kubelet's seccomp folder, with no / at its start and no ..") }}
    {{- end }}
  {{- else if hasKey $leaf.value "localhostProfile" }}
    {{- include "lockstep.problem" (list $c $key "this needs type: Localhost; set that, or remove this") }}
  {{- end }}
{{- end }}
