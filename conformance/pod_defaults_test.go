package conformance_test

import (
	"encoding/json"
	"flag"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"sigs.k8s.io/yaml"

	"github.com/lockstep/lockstep/internal/engine"
)

var defaultedPods = flag.Int("defaulted-pods", 400, "how many random Pods get random defaults")

func objectOf(apiVersion, kind string, metadata, spec fields) *unstructured.Unstructured {
	return (&unstructured.Unstructured{Object: fields{"apiVersion": apiVersion, "kind": kind, "metadata": metadata, "spec": spec}}).DeepCopy()
}

func podIn(namespace string, labels, spec fields) *unstructured.Unstructured {
	return objectOf("v1", "Pod", fields{"name": "p", "namespace": namespace, "labels": labels}, spec)
}

func deploymentIn(namespace string, labels, spec fields) *unstructured.Unstructured {
	return objectOf("apps/v1", "Deployment", fields{"name": "d", "namespace": namespace}, fields{"template": fields{"metadata": fields{"labels": labels}, "spec": spec}})
}

// mutatorsFor gives both engines, in a cluster where the namespaces whose names end in gold have that label.
func mutatorsFor(t *testing.T, values string) ([]engine.Mutator, engine.Namespaces) {
	t.Helper()
	objects, err := renderBoth(shipped(t).charts, []byte(values))
	require.NoError(t, err, values)
	known := engine.Namespaces{}
	for _, name := range []string{"gold", "sb-gold", "listed-gold", "kube-system"} {
		require.NoError(t, known.Add(objectOf("v1", "Namespace", fields{"name": name, "labels": fields{"plan": "gold"}}, fields{})))
	}
	mutators, err := engine.NewMutators(objects, engine.WithNamespaces(known))
	require.NoError(t, err, values)
	require.Len(t, mutators, 2)
	return mutators, known
}

func TestBothEnginesGiveTheSameDefaults(t *testing.T) {
	const podsPerValues = 100
	changed := 0
	for round := range *defaultedPods / podsPerValues {
		d := newDice(round)
		first, second, gold, own := d.podDefaults(), d.podDefaults(), d.podDefaults(), d.podDefaults()
		values, err := json.Marshal(fields{
			"tiers": fields{
				"first":  fields{"podDefaults": first, "namespaces": []string{"sb-*", "*-system"}},
				"none":   fields{"namespaces": []string{"*-bare"}},
				"second": fields{"podDefaults": second, "namespaces": []string{"s*", "exact"}},
				"gold":   fields{"podDefaults": gold, "namespaceLabels": fields{"plan": "gold"}},
			},
			"tenants": fields{
				"listed-gold": fields{"tier": "first"}, "sb-listed": fields{"tier": "second"}, "sb-plain": fields{"tier": "none"},
				"own": fields{"tier": "first", "podDefaults": own},
			},
		})
		require.NoError(t, err)
		mutators, _ := mutatorsFor(t, string(values))
		merged := runtime.DeepCopyJSON(own)
		fill(merged, first)
		wanted := map[string]fields{
			"sb-1": first, "sb-gold": first, "a-system": first, "listed-gold": first, "own": merged, "s1": second, "exact": second, "sb-listed": second,
			"gold": gold, "kube-system": gold, "s-bare": nil, "sb-plain": nil, "elsewhere": nil, "gatekeeper-system": nil,
		}
		for range podsPerValues {
			namespace := d.word("sb-1 sb-gold a-system listed-gold own own s1 exact sb-listed gold kube-system s-bare sb-plain elsewhere gatekeeper-system")
			labels := fields{"lockstep/pod-defaults": d.word("off on on on on on on on")}
			if d.oneIn(2) {
				labels = fields{"app": "a"}
			}
			pod := podIn(namespace, labels, d.podSpec())
			want := pod.DeepCopy()
			if labels["lockstep/pod-defaults"] != "off" {
				fillPod(want.Object["spec"].(fields), runtime.DeepCopyJSON(wanted[namespace]))
			}
			if !assert.ObjectsAreEqual(pod, want) {
				changed++
			}
			for i, mutator := range mutators {
				for what, c := range map[string]struct {
					request engine.Request
					want    *unstructured.Unstructured
				}{
					"a new Pod":     {engine.Request{Object: pod}, want},
					"a second pass": {engine.Request{Object: want}, want},
					"an update":     {engine.Request{Object: pod, OldObject: pod}, pod},
				} {
					got, err := mutator.Mutate(t.Context(), c.request)
					require.NoError(t, err)
					require.Equal(t, c.want, got, "%s in %s on engine %d, with %s", what, namespace, i, values)
				}
			}
		}
	}
	assert.Greater(t, changed, *defaultedPods/2)
}

const sandboxDefaults = `
tiers:
  sandbox:
    namespaces: ["sb-*"]
    podDefaults: &defaults
      nodeSelector: {example.com/pool: sandboxes}
      tolerations: [{key: example.com/pool, operator: Equal, value: sandboxes, effect: NoSchedule}]
      runtimeClassName: gvisor
      securityContext: {runAsNonRoot: true, seccompProfile: {type: RuntimeDefault}}
      containerSecurityContext: {allowPrivilegeEscalation: false, capabilities: {drop: [ALL]}}
  gold: {namespaceLabels: {plan: gold}, podDefaults: *defaults}
  bare: {}
tenants:
  listed: {tier: sandbox}
  own-users: {tier: sandbox, podDefaults: {hostUsers: false}}
  no-class: {tier: sandbox, podDefaults: {runtimeClassName: ""}}
  containers: {tier: bare, podDefaults: {containerSecurityContext: {runAsNonRoot: true, seccompProfile: {type: RuntimeDefault}}}}
  sb-bare: {tier: bare}
rules:
  pool: {policy: worker-placement, params: {label: example.com/pool, value: sandboxes}}
  class: {policy: runtime-class, params: {allowed: [gvisor]}}
  safe: {policy: pod-security, params: {level: restricted}}
`

func failed(violations []engine.Violation) []string {
	var ids []string
	for _, v := range violations {
		ids = append(ids, v.Rule+"/"+v.Validation)
	}
	return slices.Compact(ids)
}

func TestATemplateFailsWhatItsPodFails(t *testing.T) {
	mutators, known := mutatorsFor(t, sandboxDefaults)
	e := newEngines(t, engine.WithNamespaces(known))
	e.load(t, sandboxDefaults)
	bare := fields{"containers": []any{fields{"name": "app", "image": "example.com/app:1"}}}
	for _, namespace := range []string{"sb-1", "gold", "listed", "own-users"} {
		assert.Empty(t, e.review(t, engine.Request{Object: deploymentIn(namespace, fields{}, bare)}), namespace)
		assert.Len(t, e.review(t, engine.Request{Object: deploymentIn(namespace, fields{"lockstep/pod-defaults": "off"}, bare)}), 6, namespace)
		// A mutating webhook that is down must not let such a Pod in.
		assert.Len(t, e.review(t, engine.Request{Object: podIn(namespace, fields{}, bare)}), 6, namespace)
	}

	d := newDice(0)
	for range *defaultedPods / 4 {
		namespace := d.word("sb-1 gold listed own-users no-class containers sb-bare elsewhere")
		labels, spec := fields{"lockstep/pod-defaults": d.word("off on on on")}, d.podSpec()
		pod, err := mutators[0].Mutate(t.Context(), engine.Request{Object: podIn(namespace, labels, spec)})
		require.NoError(t, err)
		require.Equal(t, failed(e.review(t, engine.Request{Object: pod})), failed(e.review(t, engine.Request{Object: deploymentIn(namespace, labels, spec)})), "%v", pod)
	}

	e.load(t, sandboxDefaults+"create: {podDefaults: false}")
	assert.Len(t, e.review(t, engine.Request{Object: deploymentIn("listed", fields{}, bare)}), 6)
}

// The chart cannot evaluate CEL, and so has its own account of what three policies refuse.
func TestDefaultsThatBreakARule(t *testing.T) {
	security := []string{
		"securityContext: {runAsNonRoot: false}", "securityContext: {runAsUser: 0}", "securityContext: {runAsUser: 1, fsGroup: 0}",
		"hostUsers: false, securityContext: {runAsUser: 0, runAsNonRoot: false}", "securityContext: {seccompProfile: {type: Unconfined}}",
		"containerSecurityContext: {appArmorProfile: {type: Unconfined}}", "containerSecurityContext: {seccompProfile: {type: Localhost, localhostProfile: a}}",
		"containerSecurityContext: {privileged: true}", "containerSecurityContext: {allowPrivilegeEscalation: true}",
		"hostUsers: false, containerSecurityContext: {procMount: Unmasked}", "containerSecurityContext: {capabilities: {drop: [NET_RAW]}}",
		"containerSecurityContext: {capabilities: {add: [NET_RAW]}}", "containerSecurityContext: {capabilities: {add: [NET_BIND_SERVICE]}}",
		"containerSecurityContext: {capabilities: {add: [AUDIT_WRITE, CHOWN, DAC_OVERRIDE, FOWNER, FSETID, KILL, MKNOD, SETFCAP, SETGID, SETPCAP, SETUID, SYS_CHROOT]}}",
		"securityContext: {seLinuxOptions: {user: a}}", "securityContext: {seLinuxOptions: {role: a}}", "securityContext: {seLinuxOptions: {type: spc_t}}",
		"securityContext: {seLinuxOptions: {type: container_engine_t, level: s0}}",
	}
	for _, name := range strings.Fields("ip_forward tcp_syncookies ip_local_reserved_ports tcp_keepalive_probes tcp_wmem tcp_notsent_lowat") {
		security = append(security, "securityContext: {sysctls: [{name: net.ipv4."+name+", value: '1'}]}")
	}
	placement := []string{"nodeSelector: {pool: a}", "nodeSelector: {pool: b}", "nodeSelector: {zone: b}"}
	for _, toleration := range []string{
		"key: pool, value: a, effect: NoSchedule", "key: pool, value: a", "key: pool, value: b, effect: NoSchedule", "key: pool, operator: Exists, effect: NoSchedule",
		"operator: Exists", "key: gpu", "key: spot", "key: node.kubernetes.io/not-ready",
	} {
		placement = append(placement, "tolerations: [{"+toleration+"}]")
	}
	classes := []string{"runtimeClassName: gvisor", "runtimeClassName: runc"}

	// With its other fields, this Pod passes every rule below.
	var good fields
	require.NoError(t, yaml.Unmarshal([]byte(`{nodeSelector: {pool: a}, securityContext: {runAsNonRoot: true, seccompProfile: {type: RuntimeDefault}},
		containerSecurityContext: {allowPrivilegeEscalation: false, capabilities: {drop: [ALL]}}}`), &good))
	e := newEngines(t)
	for rule, samples := range map[string][]string{
		"pod-security, params: {level: restricted}":                             security,
		"pod-security, params: {level: baseline}":                               security,
		"pod-security, params: {level: baseline, version: v1.29}":               security,
		"worker-placement, params: {label: pool, value: a, tolerations: [gpu]}": placement,
		"runtime-class, params: {allowed: [gvisor], required: false}":           classes,
		"runtime-class, params: {allowed: []}":                                  classes,
	} {
		e.load(t, "rules: {r: {policy: "+rule+"}}")
		var tiers, tenants string
		var want []string
		for i, sample := range samples {
			var defaults fields
			require.NoError(t, yaml.Unmarshal([]byte("{"+sample+"}"), &defaults))
			fill(defaults, good)
			spec := fields{"containers": []any{fields{"name": "app"}}}
			fillPod(spec, defaults)
			if len(e.review(t, engine.Request{Object: podIn("a", fields{}, spec)})) > 0 {
				want = append(want, sample)
			}
			tiers, tenants = tiers+fmt.Sprintf("  t%d: {podDefaults: {%s}}\n", i, sample), tenants+fmt.Sprintf("  n%d: {tier: t%d}\n", i, i)
		}
		_, err := renderBoth(shipped(t).charts, []byte("rules: {r: {policy: "+rule+"}}\ntiers:\n"+tiers+"tenants:\n"+tenants))
		require.ErrorContains(t, err, "this default breaks the rule r", rule)
		var got []string
		for i, sample := range samples {
			if strings.Contains(err.Error(), fmt.Sprintf("tiers.t%d.podDefaults.", i)) {
				got = append(got, sample)
			}
		}
		assert.Equal(t, want, got, rule)
	}
}
