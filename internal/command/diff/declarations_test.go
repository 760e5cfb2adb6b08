package diff

import (
	"flag"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/lockstep/lockstep/internal/engine"
	"github.com/lockstep/lockstep/internal/render"
)

var seed = flag.Int("seed", 1, "the seed of the random values and requests")

// choices has values for each parameter of each shipped policy. Under the first values, each parameter has an effect.
var choices = parse[map[string]map[string][]any](`
allowed-images:
  registries: [[example.com, nginx], null, [example.com], [example.com/], [example.com/games], ["example.com/games:"], [example.com/games/],
    [example.com, example.com/games], [index.docker.io/library/nginx, Example.com], [docker.io], [docker.io/library, docker.io/redis]]
  tags: [no-latest, any, digest]
annotation-range:
  key: [cnrm.cloud.google.com/backoff-max-delay-in-seconds, cnrm.cloud.google.com/project-id]
  min: [0, 1, 5, null]
  max: [600, 5, 2147483647, null]
debug-containers:
  images: [[example.com/debug/], [], [example.com], [example.com/debug, "busybox:"], ["busybox:1"], ["busybox:latest"], ["busybox@"], [busybox]]
device-classes:
  allowed: [[gpu], [], [fpga], [gpu, fpga]]
  maxCount: [2, 1, 4, null]
disruption-budget:
  requireUnhealthyEviction: [true, false]
lifetime:
  max: [24h, 1h, 60m, 1h30m, 90s, 48h]
pod-isolation:
  denyTokens: [true, false]
  userNamespace: [false, true]
  serviceAccounts: [[], [runner], [default, runner], [admin]]
  denyTrustBundles: [false, true]
  denyCapabilities: [false, true]
  denySysctls: [true, false]
  closedTemplates: [false, true]
  templates: [true, false]
pod-security:
  level: [baseline, restricted]
  version: [latest, v1.24, v1.33]
  allow.hostPorts: [[], ["7000-8000"], ["7000-7500", "7501-8000"], ["7000-7500", 9000], [22]]
  allow.hostPaths: [[], [/srv], [/srv/maps], [/srv/maps/, /srv/maps/a]]
priority-class:
  allowed: [[game-live], [], [game-batch], [game-batch, game-live, urgent]]
  required: [true, false]
  templates: [true, false]
required-labels:
  labels: [{example.com/title: "[a-z][-a-z0-9]*"}, {example.com/title: "[a-z][-a-z0-9]*", stage: ""}, {stage: ""}, {example.com/title: "[A-Za-z0-9]+"}]
route-hosts:
  domains: [[games.example.com], [example.com], [example.com, games.example.com], ["{namespace}.example.com"], [example.net, "{namespace}.games.example.com"]]
runtime-class:
  allowed: [[gvisor], [], [kata], [kata, gvisor, runc]]
  required: [null, true, false]
  templates: [true, false]
service-exposure:
  types: [[ClusterIP, LoadBalancer], [], [ClusterIP], [NodePort, ClusterIP]]
  externalIPs: [[], [192.0.2.1], [192.0.2.1, 192.0.2.2]]
  loadBalancerIPs: [[], [192.0.2.1], ["*"], ["*", 192.0.2.2]]
tenant-quota:
  templates: [true, false]
topology-spread:
  topologyKey: [zone, host]
  maxSkew: [1, 2, 3]
  minReplicas: [2, 1, 8]
transition-guard:
  path: [[spec, poolRef], [poolRef, spec], [metadata, annotations, cnrm.cloud.google.com/project-id]]
  from: [[""], [], ["", "*"], [a]]
  to: [[], [""], [a, b]]
worker-bounds:
  limits.max: [{memory: 8Gi}, {memory: 8192Mi}, {memory: 4Gi}, {memory: 80Gi}, {memory: 8Gi, cpu: 8}, {cpu: 2}, {}]
  requests.min: [{}, {cpu: 0}, {cpu: 50m}, {cpu: 0.1, memory: 128Mi}]
  requests.max: [{}, {cpu: 1}, {cpu: 1500m}, {cpu: 6, memory: 2Gi}]
  limits.maxRatio: [{}, {memory: 2}, {memory: 4.5}, {cpu: 8}]
  podRequests.max: [{}, {cpu: 1}, {cpu: 16}, {memory: 4Gi}]
  containers: [[], [game], [agent, game], [proxy]]
  templates: [true, false]
worker-placement:
  label: [example.com/pool, example.com/zone]
  value: [games, sandboxes]
  tolerations: [[], [nvidia.com/gpu], [example.com/spot, nvidia.com/gpu]]
  templates: [true, false]
`)

// Each policy gets a rule for each choice of each parameter, and some with all parameters at random. For every two of
// those, no request may go a way that the declarations rule out.
func TestDeclaredDirectionsHoldOnTheEngine(t *testing.T) {
	set, err := shipped()
	require.NoError(t, err)
	for _, source := range set.Policies() {
		t.Run(source.Name, func(t *testing.T) {
			d := newDice(*seed)
			side := sideWithChoices(t, d, source.Name)
			p := side.policies[source.Name]
			requests := requestsFor(t, d, side)
			e := newEngine(t, side, engine.Namespaces{})
			all := each(requests, func(r engine.Request) verdicts { return judgeAll(t, e, r, today) })

			shows := map[string]bool{}
			for i, before := range side.Rules {
				for _, after := range side.Rules[:i] {
					found := &findings{}
					found.add(nil, p.compareParams(before.Params, after.Params)...)
					for n, v := range all {
						way := moved(v, before.Name, v, after.Name)
						require.Zero(t, way&^found.ways(), "from %s to %s, this %s:\n%v", before.Params, after.Params, way.direction(), requests[n].Object)
						if way != 0 && len(found.list) == 1 {
							shows[found.list[0].text] = true
						}
					}
				}
			}
			for _, parameter := range p.Parameters {
				name := strings.Join(parameter.Path, ".")
				assert.NotZero(t, parameter.Direction, "%s declares no direction", name)
				assert.True(t, slices.ContainsFunc(slices.Collect(maps.Keys(shows)), func(text string) bool { return strings.HasPrefix(text, name) }),
					"no request shows a change to %s, so its direction is not tested", name)
			}
		})
	}
}

func sideWithChoices(t *testing.T, d dice, policy string) *Side {
	rules := tree{}
	add := func(choose func(name string, among []any) any) {
		rule := tree{"policy": policy}
		for _, name := range slices.Sorted(maps.Keys(choices[policy])) {
			put(rule, choose(name, choices[policy][name]), strings.Split("params."+name, ".")...)
		}
		if policy == "annotation-range" || policy == "transition-guard" {
			put(rule, parse[[]any]("[{group: storage.cnrm.cloud.google.com, kind: StorageBucket, resource: storagebuckets}]"), "match", "kinds")
		}
		if !slices.ContainsFunc(slices.Collect(maps.Values(rules)), func(other any) bool { return fmt.Sprint(other) == fmt.Sprint(rule) }) {
			rules[fmt.Sprint("r", len(rules))] = rule
		}
	}
	for _, varied := range slices.Sorted(maps.Keys(choices[policy])) {
		for _, value := range choices[policy][varied] {
			add(func(name string, among []any) any { return map[bool]any{true: value, false: among[0]}[name == varied] })
		}
	}
	for range 4 {
		add(func(_ string, among []any) any { return pick(d, among) })
	}
	given := parse[tree]("{tiers: {usual: {quota: {pods: 24, limits.memory: 32Gi}, containerDefaults: {requests: {cpu: 100m}}}}, tenants: {here: {tier: usual}}}")
	if given["rules"] = rules; policy == "pod-isolation" {
		given["workloads"] = []any{"agent-sandbox"}
	}
	side, err := load(t, given)
	if err != nil {
		// Some choices leave a rule with nothing to enforce.
		for _, empty := range regexp.MustCompile(`rules\.(r\d+)\.params: the rule would enforce nothing`).FindAllStringSubmatch(err.Error(), -1) {
			delete(rules, empty[1])
		}
		side, err = load(t, given)
	}
	require.NoError(t, err)
	return side
}

// requestsFor gives random requests of the kinds that a side's first rule judges, and some of its policy's cases.
func requestsFor(t *testing.T, d dice, side *Side) (requests []engine.Request) {
	rule := side.Rules[0]
	kinds := slices.DeleteFunc(slices.Concat(workloadKinds, customKinds, otherKinds), func(kind string) bool {
		return !slices.ContainsFunc(rule.Resources, func(r render.Resource) bool { return strings.HasSuffix(kind, " "+r.Kind) })
	})
	for range 100 {
		requests = append(requests, d.request(kinds))
	}
	fromCases, err := side.policies[rule.Policy].cases()
	require.NoError(t, err)
	for _, c := range fromCases[:min(len(fromCases), 60)] {
		requests = append(requests, engine.Request{Object: c.object, OldObject: c.old, SubResource: c.subresource})
	}
	for i, r := range requests {
		requests[i].Namespace = "here"
		for _, object := range []*unstructured.Unstructured{r.Object, r.OldObject} {
			if object != nil {
				object.SetNamespace("")
			}
		}
	}
	return requests
}

func TestTheDirectionsOfAQuotaAndOfDefaultsHoldOnTheEngine(t *testing.T) {
	d, tenants := newDice(*seed), tree{}
	for i, quota := range parse[[]any]("[{pods: 20}, {pods: 50}, {pods: 20, requests.cpu: 2}, {pods: 20, requests.cpu: 8}, {pods: 50, limits.memory: 8Gi}]") {
		for j, defaults := range parse[[]any]("[{}, {requests: {cpu: 100m}}, {requests: {cpu: 3}}, {limits: {memory: 1Gi}}, {limits: {memory: 9Gi}}]") {
			tenants[fmt.Sprintf("t%d%d", i, j)] = tree{"tier": "usual", "quota": quota, "containerDefaults": defaults}
		}
	}
	given := parse[tree]("{tiers: {usual: {quota: {services: 1}}}, rules: {budget: {policy: tenant-quota}}}")
	given["tenants"] = tenants
	side, err := load(t, given)
	require.NoError(t, err)
	e, c, rule := newEngine(t, side, engine.Namespaces{}), &comparison{before: side, after: side}, &side.Rules[0]

	var seen ways
	for range 100 {
		r, in := d.request(workloadKinds), map[string]verdicts{}
		for r.Namespace = range tenants {
			in[r.Namespace] = judgeAll(t, e, r, today)
		}
		for before := range tenants {
			for after := range tenants {
				if way := moved(in[before], rule.Name, in[after], rule.Name); way != 0 {
					found := &findings{}
					found.add(nil, c.compareSupplies(pair{rule, rule}, &place{before: side.Namespace(before, nil), after: side.Namespace(after, nil)})...)
					require.Zero(t, way&^found.ways(), "%q %s:\n%v", found.sentences(), way.direction(), r.Object)
					seen |= way
				}
			}
		}
	}
	assert.Equal(t, either, seen)
}
