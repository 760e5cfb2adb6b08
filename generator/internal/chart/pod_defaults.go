package chart

import "github.com/lockstep/lockstep/generator/internal/source/policy"

// podDefaultsSchema has the fields of a Pod that can be defaulted, each with the values that the API server takes.
// The chart's _pod_mistakes.tpl has the checks that concern several fields.
func podDefaultsSchema() *schema {
	pod := securityFields()
	pod["fsGroup"] = unixID()
	pod["fsGroupChangePolicy"] = choice("", "OnRootMismatch", "Always")
	pod["supplementalGroups"] = listOf("", unixID())
	pod["supplementalGroupsPolicy"] = choice("", "Merge", "Strict")
	pod["seLinuxChangePolicy"] = choice("", "MountOption", "Recursive")
	const sysctlWord = `[a-z0-9]([-_a-z0-9]*[a-z0-9])?`
	pod["sysctls"] = listOf("", record("", map[string]*schema{
		"name":  text(`(`+sysctlWord+`[./])*`+sysctlWord, 253, "write a name such as net.ipv4.tcp_syncookies"),
		"value": {Type: one("string")},
	}))

	capabilities := func() *schema { return listOf("", text(`[A-Za-z_]+`, 64, "write a capability such as ALL or NET_RAW")) }
	container := securityFields()
	container["allowPrivilegeEscalation"], container["privileged"], container["readOnlyRootFilesystem"] = flag(), flag(), flag()
	container["procMount"] = choice("", "Default", "Unmasked")
	container["capabilities"] = record("", map[string]*schema{"add": capabilities(), "drop": capabilities()})

	return record("What a new Pod gets where it states nothing.", map[string]*schema{
		"nodeSelector": labels("A Pod gets each key that it lacks."),
		"tolerations": listOf("A Pod gets each one that it lacks.", record("", map[string]*schema{
			"key":               text(`((`+dnsName+`/)?`+labelWord+`)?`, 317, "write a taint's key, such as example.com/pool"),
			"operator":          choice("", "", "Equal", "Exists"),
			"value":             ref(string(policy.LabelValue)),
			"effect":            choice("", "", "NoSchedule", "PreferNoSchedule", "NoExecute"),
			"tolerationSeconds": {Type: one("integer"), Minimum: "-" + maxExact, Maximum: maxExact},
		})),
		"runtimeClassName":         text(`(`+dnsName+`)?`, 253, "write a RuntimeClass's exact name"),
		"hostUsers":                flag(),
		"securityContext":          record("The Pod's own securityContext.", pod),
		"containerSecurityContext": record("The securityContext of each container and init container.", container),
	})
}

// securityFields has what both a Pod's and a container's securityContext can hold.
func securityFields() map[string]*schema {
	profile := func() *schema {
		return record("", map[string]*schema{
			"type":             choice("", "RuntimeDefault", "Localhost", "Unconfined"),
			"localhostProfile": text(`\S(.*\S)?`, 4095, "write the profile's name, with no space at either end"),
		})
	}
	seLinux := map[string]*schema{}
	for _, key := range []string{"user", "role", "type", "level"} {
		seLinux[key] = &schema{Type: one("string")}
	}
	return map[string]*schema{
		"runAsUser": unixID(), "runAsGroup": unixID(), "runAsNonRoot": flag(),
		"seccompProfile": profile(), "appArmorProfile": profile(), "seLinuxOptions": record("", seLinux),
	}
}

func flag() *schema { return &schema{Type: one("boolean")} }

func unixID() *schema { return &schema{Type: one("integer"), Minimum: "0", Maximum: "2147483647"} }

// podDefaultsMode is create.podDefaults.
func podDefaultsMode() *schema {
	mode := text("external", 0, "write true, false or external")
	mode.Type = typeNames{"boolean", "string"}
	mode.Description = "false: nobody sets podDefaults. external: your own webhook does, and the rules count on it."
	return mode
}
