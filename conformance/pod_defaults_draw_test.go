package conformance_test

import (
	"maps"
	"reflect"
	"slices"
	"strings"
)

type fields = map[string]any

// some keeps each of the fields with a chance of one in n.
func (d dice) some(n int, all fields) fields {
	kept := fields{}
	for _, key := range slices.Sorted(maps.Keys(all)) {
		if d.oneIn(n) {
			kept[key] = all[key]
		}
	}
	return kept
}

func (d dice) tolerations() []any {
	all := []any{
		fields{"key": "example.com/pool", "operator": "Equal", "value": "sandboxes", "effect": "NoSchedule"},
		fields{"key": "example.com/pool", "value": "sandboxes", "effect": "NoSchedule"},
		fields{"key": "example.com/pool", "operator": "Exists"},
		fields{"operator": "Exists"},
		fields{"key": "spot", "operator": "Exists", "effect": "NoExecute"},
		fields{"key": "spot", "operator": "Exists", "effect": "NoExecute", "tolerationSeconds": int64(0)},
		fields{"key": "spot", "operator": "Exists", "effect": "NoExecute", "tolerationSeconds": int64(86400000)},
	}
	d.Shuffle(len(all), func(i, j int) { all[i], all[j] = all[j], all[i] })
	return all[:1+d.IntN(3)]
}

func (d dice) security(own fields) fields {
	profile := func() fields {
		return oneOf(d, fields{"type": "RuntimeDefault"}, fields{"type": "Localhost", "localhostProfile": d.word(`a.json it's"<no_value>\é`)})
	}
	maps.Copy(own, fields{
		"runAsNonRoot": d.oneIn(2), "runAsUser": oneOf[int64](d, 1, 1000000, 2147483647), "runAsGroup": oneOf[int64](d, 0, 1000),
		"seccompProfile": profile(), "appArmorProfile": profile(),
		"seLinuxOptions": d.some(2, fields{"type": d.word("container_t true"), "level": d.word("s0:c1,c2 s0:c3")}),
	})
	return d.some(2, own)
}

func (d dice) containerSecurity() fields {
	return d.security(fields{
		"allowPrivilegeEscalation": d.oneIn(2), "readOnlyRootFilesystem": d.oneIn(2),
		"capabilities": d.some(2, fields{"drop": []any{d.word("ALL NET_RAW")}, "add": []any{"KILL", d.word("CHOWN NET_BIND_SERVICE")}}),
	})
}

// podFields draws what both a Pod's spec and podDefaults can hold.
func (d dice) podFields() fields {
	return d.some(2, fields{
		"nodeSelector":     d.some(2, fields{"example.com/pool": d.word("sandboxes games"), "in": "", "a_b.c": d.word("true 1")}),
		"tolerations":      d.tolerations(),
		"runtimeClassName": d.word("gvisor kata"),
		"hostUsers":        d.oneIn(2),
		"securityContext": d.security(fields{
			"fsGroup": oneOf[int64](d, 0, 2000), "supplementalGroups": []any{int64(0), int64(d.IntN(9000000))},
			"sysctls": []any{fields{"name": "net.ipv4.tcp_syncookies", "value": d.word("0 1")}},
		}),
	})
}

func (d dice) podDefaults() fields {
	defaults := d.podFields()
	defaults["containerSecurityContext"] = d.containerSecurity()
	return defaults
}

func (d dice) podSpec() fields {
	spec := d.podFields()
	for _, list := range []string{"containers", "initContainers"}[:1+d.IntN(2)] {
		var containers []any
		for _, name := range []string{"a", "b", "c"}[:1+d.IntN(3)] {
			container := d.some(2, fields{"securityContext": d.containerSecurity()})
			container["name"], container["image"] = list[:4]+name, "example.com/app:1"
			containers = append(containers, container)
		}
		spec[list] = containers
	}
	return spec
}

// fill is the manual's account of the defaults: it gives `into` each value that it lacks.
func fill(into, defaults fields) {
	for key, value := range defaults {
		inner, isMap := value.(fields)
		own, stated := into[key]
		switch {
		case isMap && !strings.HasSuffix(key, "Profile"):
			merged := fields{}
			if stated {
				merged = own.(fields)
			}
			if fill(merged, inner); len(merged) > 0 {
				into[key] = merged
			}
		case !stated:
			into[key] = value
		}
	}
}

func fillPod(spec, defaults fields) {
	own := maps.Clone(defaults)
	delete(own, "containerSecurityContext")
	fill(spec, own)
	wanted, _ := defaults["tolerations"].([]any)
	for _, toleration := range wanted {
		if has := spec["tolerations"].([]any); !slices.ContainsFunc(has, func(t any) bool { return reflect.DeepEqual(t, toleration) }) {
			spec["tolerations"] = append(slices.Clip(has), toleration)
		}
	}
	for _, list := range []string{"containers", "initContainers"} {
		containers, _ := spec[list].([]any)
		for _, container := range containers {
			if context, has := defaults["containerSecurityContext"]; has {
				fill(container.(fields), fields{"securityContext": context})
			}
		}
	}
}
