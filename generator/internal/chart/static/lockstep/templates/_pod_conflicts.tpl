{{/*
Pod defaults that break a rule of their own namespaces. Helm cannot evaluate CEL, so these templates know what the four
shipped policies that read such fields refuse. TestDefaultsThatBreakARule holds them to the real engine's verdicts.
*/}}

{{/* (context, rule), once the rule has its cells. */}}
{{- define "lockstep.checkPodDefaultsFit" }}
  {{- $c := first . }}
  {{- $rule := last . }}
  {{- if has $rule.policy.name (list "worker-placement" "runtime-class" "pod-security" "pod-isolation") }}
    {{- /* A rule for certain labels judges the defaults that a template leaves in force, so its Pods can state their own. */}}
    {{- $sure := and (eq $rule.statedAction "deny") (or (not $rule.labels) (eq $rule.policy.name "pod-security")) }}
    {{- $seen := dict }}
    {{- range $namespace, $tenant := $c.tenants }}
      {{- $likeness := print $tenant.podDefaults.key " " (hasKey $rule.exceptionsIn $namespace) }}
      {{- range $cell := hasKey $seen $likeness | ternary list $rule.cells }}
        {{- if include "lockstep.mayHold" (list $cell $namespace) }}
          {{- $_ := set $seen $likeness true }}
          {{- include "lockstep.reportConflicts" (list $c $rule $tenant.podDefaults $sure $tenant.tier $namespace) }}
        {{- end }}
      {{- end }}
    {{- end }}
    {{- range $name, $tier := $c.tiers }}
      {{- if and $tier.open (or $rule.everywhere (has $name $rule.tiers)) }}
        {{- include "lockstep.reportConflicts" (list $c $rule $tier.podDefaults $sure $name "") }}
      {{- end }}
    {{- end }}
  {{- end }}
{{- end }}

{{/* (context, rule, set, whether the rule refuses every Pod that breaks it, tier, tenant or "") */}}
{{- define "lockstep.reportConflicts" }}
  {{- $c := first . }}
  {{- $rule := index . 1 }}
  {{- $set := index . 2 }}
  {{- $namespace := last . }}
  {{- /* Under an exception for whole namespaces, the rule's own parameters may not be what judges these Pods. */}}
  {{- $excepted := false }}
  {{- range $rule.exceptions }}
    {{- $e := .exception }}
    {{- $reaches := or (not $e.namespaces) (not $namespace) (include "lockstep.among" (list $e.where $namespace)) }}
    {{- if and $reaches (or (not $e.tiers) (has (index $ 4) $e.tiers)) (not (or $e.names $e.labels $e.containers $e.asIs)) }}{{ $excepted = true }}{{ end }}
  {{- end }}
  {{- range $id, $leaf := $set.leaves }}
    {{- with include (print "lockstep.breaks." $rule.policy.name) (list $rule.nested $leaf $set.tree) }}
      {{- $text := printf "this default breaks the rule %s, which %s; change one of them" $rule.name . }}
      {{- include (and (index $ 3) (not $excepted) | ternary "lockstep.mistake" "lockstep.warning") (list $c $leaf.key $text) }}
    {{- end }}
  {{- end }}
{{- end }}

{{/* Each of these takes (params, leaf, tree), and writes what the rule asks for if the leaf breaks it. */}}

{{- define "lockstep.breaks.worker-placement" }}
  {{- $params := first . }}
  {{- $leaf := index . 1 }}
  {{- if eq (join "." $leaf.path) (print "nodeSelector." $params.label) }}
    {{- if ne $leaf.value $params.value }}needs the value {{ quote $params.value }}{{ end }}
  {{- else if eq (first $leaf.path) "tolerations" }}
    {{- $refused := list }}
    {{- range $leaf.value }}
      {{- $key := get . "key" }}
      {{- $own := and (ne (get . "operator") "Exists") (eq (get . "value") $params.value) (eq (get . "effect") "NoSchedule") }}
      {{- $listed := or (hasPrefix "node.kubernetes.io/" $key) (has $key ($params.tolerations | default list)) }}
      {{- if not (eq $key $params.label | ternary $own $listed) }}{{ $refused = append $refused (toJson .) }}{{ end }}
    {{- end }}
    {{- with $refused }}does not allow {{ join " or " . }}{{ end }}
  {{- end }}
{{- end }}

{{- define "lockstep.breaks.runtime-class" }}
  {{- $allowed := (first .).allowed | default list }}
  {{- $leaf := index . 1 }}
  {{- if and (eq (first $leaf.path) "runtimeClassName") (not (has $leaf.value $allowed)) -}}
    allows {{ empty $allowed | ternary "no class" (join ", " $allowed | print "only ") }}
  {{- end }}
{{- end }}

{{- define "lockstep.breaks.pod-isolation" }}
  {{- $leaf := index . 1 }}
  {{- if and (first .).userNamespace (eq (first $leaf.path) "hostUsers") $leaf.value }}needs it to be false{{ end }}
  {{- if and (first .).denySysctls (eq (last $leaf.path) "sysctls") $leaf.value }}allows no sysctl{{ end }}
  {{- if and (first .).denyCapabilities (eq (rest $leaf.path | join ".") "capabilities.add") $leaf.value }}allows no added capability{{ end }}
{{- end }}

{{- define "lockstep.breaks.pod-security" }}
  {{- $params := first . }}
  {{- $leaf := index . 1 }}
  {{- $field := rest $leaf.path | join "." }}
  {{- $restricted := eq $params.level "restricted" }}
  {{- $minor := regexFind "[0-9]+$" ($params.version | default "") | default "999" | atoi }}
  {{- $ownUsers := and (ge $minor 35) (not (dig "hostUsers" true (last .))) }}

  {{- /* By field, all that may stand there. */}}
  {{- $allowed := dict "privileged" (list false) "seLinuxOptions.user" list "seLinuxOptions.role" list }}
  {{- range list "seccompProfile" "appArmorProfile" }}{{ $_ := set $allowed . (list "RuntimeDefault" "Localhost") }}{{ end }}
  {{- $_ := set $allowed "seLinuxOptions.type" (list "container_t" "container_init_t" "container_kvm_t" (ge $minor 31 | ternary "container_engine_t" "") | compact) }}
  {{- $_ := set $allowed "capabilities.add" ($restricted | ternary "NET_BIND_SERVICE" "AUDIT_WRITE CHOWN DAC_OVERRIDE FOWNER FSETID KILL MKNOD NET_BIND_SERVICE SETFCAP SETGID SETPCAP SETUID SYS_CHROOT" | splitList " ") }}
  {{- $sysctls := "kernel.shm_rmid_forced net.ipv4.ip_local_port_range net.ipv4.tcp_syncookies net.ipv4.ping_group_range net.ipv4.ip_unprivileged_port_start" }}
  {{- range $since, $names := dict "27" "ip_local_reserved_ports" "29" "tcp_keepalive_time tcp_fin_timeout tcp_keepalive_intvl tcp_keepalive_probes" "32" "tcp_rmem tcp_wmem" "37" "tcp_slow_start_after_idle tcp_notsent_lowat" }}
    {{- if ge $minor (atoi $since) }}{{ $sysctls = print $sysctls (print " " $names | replace " " " net.ipv4.") }}{{ end }}
  {{- end }}
  {{- $_ := set $allowed "sysctls" (splitList " " $sysctls) }}
  {{- if or $restricted (not $ownUsers) }}{{ $_ := set $allowed "procMount" (list "Default") }}{{ end }}
  {{- if $restricted }}{{ $_ := set $allowed "allowPrivilegeEscalation" (list false) }}{{ end }}
  {{- if and $restricted (not $ownUsers) }}{{ $_ := set $allowed "runAsNonRoot" (list true) }}{{ end }}

  {{- $refused := list }}
  {{- if not (hasSuffix "Context" (first $leaf.path)) }}
  {{- else if hasKey $allowed $field }}
    {{- range kindIs "slice" $leaf.value | ternary $leaf.value (list $leaf.value) }}
      {{- $word := . }}
      {{- if kindIs "map" . }}{{ $word = .type | default .name }}{{ end }}
      {{- if not (has $word (get $allowed $field)) }}{{ $refused = append $refused $word }}{{ end }}
    {{- end }}
  {{- else if and $restricted (not $ownUsers) (eq $field "runAsUser") (eq (toJson $leaf.value) "0") }}
    {{- $refused = list 0 }}
  {{- else if and $restricted (eq $field "capabilities.drop") (not (has "ALL" $leaf.value)) }}
    {{- $refused = list "a list without ALL" }}
  {{- end }}
  {{- with $refused }}does not allow {{ join " or " . }} at the level {{ $params.level }}{{ end }}
{{- end }}
