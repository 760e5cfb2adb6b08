//go:build live

package live

import (
	"errors"
	"flag"
	"fmt"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/lockstep/lockstep/internal/testrig/controlplane"
)

var everyPair = flag.Bool("every-pair", false, "try each workload policy alone on each kind, and not a sample")

// workloadRule is a policy with its parameters, and what turns goodTemplate into a violator.
type workloadRule struct {
	policy, params string
	breaking       []string
}

var workloadRules = []workloadRule{
	{"worker-bounds", "{limits: {max: {memory: 2Gi}}, templates: true}", []string{", limits: {memory: 1Gi}", ""}},
	{"worker-placement", "{label: example.com/pool, value: games}", []string{"  containers:", "  tolerations: [{operator: Exists}]\n  containers:"}},
	{"priority-class", "{allowed: []}", []string{"  containers:", "  priorityClassName: high\n  containers:"}},
	{"single-writer-claims", "{}", []string{"  containers:", `  volumes: [{name: v, ephemeral: {volumeClaimTemplate: {spec: {accessModes: [ReadWriteMany], resources: {requests: {storage: 1}}}}}}]
  containers:`}},
	{"topology-spread", "{topologyKey: zone}", []string{"topologyKey: zone", "topologyKey: rack"}},
	{"tenant-quota", "{}", []string{`cpu: "2"`, `cpu: "13"`}},
	{"pod-security", "{level: baseline}", []string{"  containers:", "  hostPID: true\n  containers:"}},
	{"allowed-images", "{registries: [example.com], tags: no-latest}", []string{"example.com/game", "example.net/game"}},
	{"required-labels", "{labels: {team: blue|green}}", []string{"team: blue", "team: red"}},
	{"runtime-class", "{allowed: [gvisor], required: false}", []string{"  containers:", "  runtimeClassName: runc\n  containers:"}},
}

// life is a workload in a namespace of its own, under some rules. With none, it is the oracle for the others of its kind.
type life struct {
	workload
	rules []workloadRule
	// violates says that it was there before its one rule, and breaks it.
	violates bool
}

// TestControllers holds that a change which is admitted ends as it does with no rule, and that no other takes a Pod.
func TestControllers(t *testing.T) {
	s := start(t, controlplane.Options{})
	s.StartWorkloads(t)
	s.Create(t, object(t, "{apiVersion: scheduling.k8s.io/v1, kind: PriorityClass, metadata: {name: high}, value: 10}"))
	s.Create(t, object(t, "{apiVersion: node.k8s.io/v1, kind: RuntimeClass, metadata: {name: runc}, handler: runc}"))
	for _, engine := range s.engines() {
		s.provide(engine)
		t.Run(engine, func(t *testing.T) {
			lives := s.lives(engine)
			each(t, lives, func(l life, t *testing.T) {
				if s.CreateNamespaces(t, l.namespace); l.violates {
					require.NoError(t, l.create(t, template(l.rules[0].breaking...), count(2)))
					l.await(t, 2, "first")
				}
			})
			installer := s.helm(t, controlplane.Programs(t, "helm")[0], engine)
			installer.install(t, tempFile(t, valuesFor(lives)))
			each(t, lives, func(l life, t *testing.T) {
				if l.violates {
					l.asViolator(t)
				} else {
					l.asGoodWorkload(t)
				}
			})
			installer.uninstall(t)
		})
	}
}

func (s *site) lives(engine string) []life {
	var all []life
	add := func(k workloadKind, name string, violates bool, rules ...workloadRule) {
		all = append(all, life{workload{s, k, strings.ToLower(engine + "-" + k.kind + "-" + name)}, rules, violates})
	}
	for i, k := range workloadKinds {
		add(k, "oracle", false)
		add(k, "all", false, workloadRules...)
		for j, rule := range workloadRules {
			if *everyPair {
				add(k, rule.policy, false, rule)
			}
			spreads := rule.policy != "topology-spread" || k.hasReplicas()
			if spreads && k.kind != "Job" && (*everyPair || i == 0 || j == 0) {
				add(k, "old-"+rule.policy, true, rule)
			}
		}
	}
	return all
}

// each runs the lives side by side, whatever the number of cores: they wait for controllers.
func each(t *testing.T, lives []life, run func(life, *testing.T)) {
	var group sync.WaitGroup
	slots := make(chan struct{}, 16)
	for _, l := range lives {
		group.Go(func() {
			slots <- struct{}{}
			defer func() { <-slots }()
			t.Run(l.namespace, func(t *testing.T) { run(l, t) })
		})
	}
	group.Wait()
}

func valuesFor(lives []life) string {
	values := "tiers: {team: {quota: {requests.cpu: 12}}}\ntenants:\n"
	covered := map[string][]string{}
	for _, l := range lives {
		values += fmt.Sprintf("  %s: {tier: team}\n", l.namespace)
		for _, rule := range l.rules {
			covered[rule.policy] = append(covered[rule.policy], l.namespace)
		}
	}
	values += "rules:\n"
	for _, rule := range workloadRules {
		values += fmt.Sprintf("  %s: {policy: %[1]s, params: %s, match: {namespaces: [%s]}}\n", rule.policy, rule.params, strings.Join(covered[rule.policy], ", "))
	}
	return values
}

func (l life) asGoodWorkload(t *testing.T) {
	require.NoError(t, l.create(t, template(), count(1)))
	l.await(t, 1, "first")
	pods := 2
	require.NoError(t, l.update(t, count(2)), "scale")
	l.await(t, pods, "first")
	if l.hasReplicas() {
		require.NoError(t, l.scale(t, 3), "/scale")
		pods = 3
		l.await(t, pods, "first")
	}
	if l.kind == "Job" {
		return // its template is immutable
	}
	small := func(revision, image string) change {
		return template("first", revision, `"2"`, "500m", "game:1", image)
	}
	for _, step := range []struct {
		revision string
		apply    change
	}{
		{"reshaped", small("reshaped", "game:1")}, {"rolled-out", small("rolled-out", "game:2")},
		{"reshaped", small("reshaped", "game:1")}, {"restarted", restart},
	} {
		require.NoError(t, l.update(t, step.apply), step.revision)
		l.await(t, pods, step.revision)
	}
}

func (l life) asViolator(t *testing.T) {
	running := l.podIDs(t, l.namespace)
	assert.ErrorContains(t, l.update(t, restart), l.rules[0].policy+": ")
	if l.kind != "CronJob" {
		require.NoError(t, l.update(t, func(_ workloadKind, o *unstructured.Unstructured) {
			o.SetLabels(map[string]string{"team": "blue", "state": "draining"})
		}))
	}
	assert.Equal(t, running, l.podIDs(t, l.namespace))
	if l.hasReplicas() {
		require.NoError(t, l.update(t, count(0)), "stop")
		l.await(t, 0, "")
	}
	require.NoError(t, l.update(t, template("first", "mended"), count(2)))
	if l.kind == "DaemonSet" && l.rules[0].policy == "tenant-quota" {
		l.leaveFullQuota(t)
	}
	l.await(t, 2, "mended")
}

// leaveFullQuota ends a rollout that Kubernetes' own ResourceQuota holds up, as it would with no rule: a DaemonSet cannot
// stop first, and one old Pod alone is over the quota. This is why `check --cluster` reports such a tenant.
func (l life) leaveFullQuota(t *testing.T) {
	l.Eventually(t, "the ResourceQuota to refuse the mended Pod", func() error {
		events, err := l.Typed.CoreV1().Events(l.namespace).List(t.Context(), metav1.ListOptions{FieldSelector: "reason=FailedCreate"})
		if err == nil && !strings.Contains(events.String(), "exceeded quota") {
			return errors.New("it has refused none")
		}
		return err
	})
	require.NoError(t, l.Typed.CoreV1().Pods(l.namespace).DeleteCollection(t.Context(), metav1.DeleteOptions{}, metav1.ListOptions{}))
}
