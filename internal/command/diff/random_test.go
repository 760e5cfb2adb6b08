package diff

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	kjson "k8s.io/apimachinery/pkg/util/json"
	"sigs.k8s.io/yaml"

	"github.com/lockstep/lockstep/generator"
	"github.com/lockstep/lockstep/internal/apiserver"
	"github.com/lockstep/lockstep/internal/engine"
	"github.com/lockstep/lockstep/internal/harness/cases"
	"github.com/lockstep/lockstep/internal/values"
)

// The requests in this file owe nothing to the canaries, or to the code that finds witnesses.

type tree = map[string]any

var (
	today    = time.Date(2030, 1, 1, 0, 0, 0, 0, time.UTC)
	shipped  = sync.OnceValues(func() (*generator.Set, error) { return generator.Load() })
	lists    = map[string][]any{}
	compiled = &engine.CompileCache{}
)

func parse[T any](text string) (value T) {
	data, err := yaml.YAMLToJSON([]byte(text))
	if err == nil {
		err = kjson.Unmarshal(data, &value)
	}
	if err != nil {
		panic(fmt.Errorf("%s: %w", text, err))
	}
	return value
}

func load(t testing.TB, given tree) (*Side, error) {
	set, err := shipped()
	require.NoError(t, err)
	data, err := json.Marshal(given)
	require.NoError(t, err)
	v, err := values.Parse("values.yaml", data)
	require.NoError(t, err)
	return Load(set, v)
}

// put sets a field, or removes it for nil.
func put(root tree, value any, path ...string) {
	if value == nil {
		unstructured.RemoveNestedField(root, path...)
	} else if err := unstructured.SetNestedField(root, value, path...); err != nil {
		panic(err)
	}
}

type dice struct{ *rand.Rand }

func newDice(seed int) dice { return dice{rand.New(rand.NewPCG(uint64(seed), 1))} }

func pick[T any](d dice, from []T) T { return from[d.IntN(len(from))] }

// of picks an item of a YAML list.
func (d dice) of(list string) any {
	if lists[list] == nil {
		lists[list] = parse[[]any](list)
	}
	return runtime.DeepCopyJSONValue(pick(d, lists[list]))
}

// seldom is mostly nil, since an object with several faults hides a change to the rule for one of them.
func (d dice) seldom(list string) any {
	if d.IntN(8) > 0 {
		return nil
	}
	return d.of(list)
}

func (d dice) container(name string, hardened bool) tree {
	c := tree{"name": name, "image": d.of(`[example.com/games/server, example.com/games, example.com/games-old, example.com/debug/shell, nginx, docker.io/library/nginx,
		busybox, redis/stack, example.net/x, us-docker.pkg.dev/agones-images/release/sdk]`).(string) +
		d.of(`["", ":latest", ":1", ":1", "@sha256:`+strings.Repeat("a", 64)+`"]`).(string)}
	for resource, sizes := range [][]string{
		strings.Fields("10m 50m 100m 250m 500m 1 2 3 4 6 8 12"),
		strings.Fields("32Mi 64Mi 128Mi 256Mi 1Gi 2Gi 4Gi 6Gi 8Gi 12Gi 16Gi 32Gi"),
	} {
		name, request := []string{"cpu", "memory"}[resource], d.IntN(len(sizes)-3)
		if d.IntN(5) > 0 {
			put(c, sizes[request], "resources", "requests", name)
		}
		if d.IntN(5) > 0 {
			put(c, sizes[request+d.IntN(4)], "resources", "limits", name)
		}
	}
	if hardened {
		put(c, parse[tree]("{allowPrivilegeEscalation: false, runAsNonRoot: true, capabilities: {drop: [ALL]}, seccompProfile: {type: RuntimeDefault}}"), "securityContext")
	}
	put(c, d.seldom("[[NET_BIND_SERVICE], [CHOWN], [SYS_ADMIN]]"), "securityContext", "capabilities", "add")
	put(c, d.seldom("[{tcpSocket: {host: example.com, port: 1}}]"), "livenessProbe")
	if port := d.seldom("[22, 6999, 7000, 7600, 8000, 8001, 9000]"); port != nil {
		c["ports"] = []any{tree{"containerPort": port, "hostPort": port}}
	}
	return c
}

func (d dice) template() tree {
	hardened := d.IntN(2) == 0
	containers := []any{d.container(d.of("[game, game, proxy]").(string), hardened)}
	if d.IntN(3) == 0 {
		containers = append(containers, d.container(d.of("[agent, logs]").(string), hardened))
	}
	spec := tree{"containers": containers}
	for _, field := range [][2]string{
		{"nodeSelector", "[null, {example.com/pool: games}, {example.com/pool: sandboxes}, {example.com/pool: other}, {sandbox.gke.io/runtime: gvisor}, {example.com/zone: games}]"},
		{"runtimeClassName", "[null, gvisor, kata, runc]"},
		{"priorityClassName", "[null, game-live, game-batch, urgent]"},
		{"automountServiceAccountToken", "[null, false, false, true]"},
		{"hostUsers", "[null, false, false, true]"},
		{"serviceAccountName", "[null, runner, admin]"},
	} {
		put(spec, d.of(field[1]), field[0])
	}
	put(spec, d.seldom("[[{key: nvidia.com/gpu, operator: Exists}], [{key: example.com/spot, operator: Exists}], [{key: example.com/pool, value: games, effect: NoSchedule}]]"), "tolerations")
	put(spec, d.seldom("[[{name: net.ipv4.tcp_rmem, value: '1'}], [{name: kernel.shm_rmid_forced, value: '1'}]]"), "securityContext", "sysctls")
	put(spec, d.seldom(`[[{name: v, hostPath: {path: /srv}}], [{name: v, hostPath: {path: /srv/maps/a}}], [{name: v, hostPath: {path: /srv/maps-old}}],
		[{name: v, projected: {sources: [{clusterTrustBundle: {name: a, path: a}}]}}]]`), "volumes")
	if d.IntN(2) == 0 {
		spec["topologySpreadConstraints"] = []any{tree{
			"topologyKey": d.of("[zone, zone, host]"), "maxSkew": d.of("[1, 2, 3]"), "whenUnsatisfiable": "DoNotSchedule",
			"labelSelector": parse[tree]("{matchLabels: {app: a}}"),
		}}
	}
	template := tree{"spec": spec, "metadata": parse[tree]("{labels: {app: a}}")}
	put(template, d.of("[null, game, game, web]"), "metadata", "labels", "app.kubernetes.io/name")
	put(template, d.of("[null, chess, chess, Go2]"), "metadata", "labels", "example.com/title")
	put(template, d.of("[null, live]"), "metadata", "labels", "stage")
	return template
}

var (
	workloadKinds = []string{"v1 Pod", "apps/v1 Deployment", "apps/v1 Deployment", "apps/v1 StatefulSet", "batch/v1 Job"}
	customKinds   = []string{"sandbox.opensandbox.io/v1alpha1 BatchSandbox", "argoproj.io/v1alpha1 Rollout", "storage.cnrm.cloud.google.com/v1beta1 StorageBucket"}
	otherKinds    = []string{"v1 Service", "networking.k8s.io/v1 Ingress", "policy/v1 PodDisruptionBudget", "v1 PersistentVolumeClaim", "resource.k8s.io/v1 ResourceClaim"}
)

func (d dice) object(kind string) *unstructured.Unstructured {
	version, kind, _ := strings.Cut(kind, " ")
	o := tree{}
	switch kind {
	case "Pod":
		o = d.template()
	case "Job":
		put(o, d.template(), "spec", "template")
		put(o, d.of("[null, 60, 3600, 5400, 86400, 100000]"), "spec", "activeDeadlineSeconds")
	case "Service":
		put(o, d.of("[ClusterIP, NodePort, LoadBalancer, LoadBalancer]"), "spec", "type")
		put(o, d.of("[null, null, [192.0.2.1], [192.0.2.2]]"), "spec", "externalIPs")
		put(o, d.of("[null, null, 192.0.2.1, 192.0.2.2]"), "spec", "loadBalancerIP")
	case "Ingress":
		put(o, []any{tree{"host": d.of("[example.com, a.example.com, games.example.com, a.studio-a.games.example.com, a.here.example.com, xgames.example.com, example.net]")}}, "spec", "rules")
	case "PodDisruptionBudget":
		put(o, d.of("[0, 1]"), "spec", "maxUnavailable")
		put(o, d.of("[null, AlwaysAllow]"), "spec", "unhealthyPodEvictionPolicy")
	case "PersistentVolumeClaim":
		put(o, d.of("[[ReadWriteOnce], [ReadWriteOncePod]]"), "spec", "accessModes")
	case "ResourceClaim":
		put(o, []any{tree{"name": "a", "exactly": tree{"deviceClassName": d.of("[gpu, fpga]"), "count": d.of("[1, 2, 3, 8]")}}}, "spec", "devices", "requests")
	case "StorageBucket":
		put(o, d.of(`[null, "-1", "0", "1", "5", "600", "601", "9999999999", x]`), "metadata", "annotations", "cnrm.cloud.google.com/backoff-max-delay-in-seconds")
		put(o, d.of("[null, a, b]"), "metadata", "annotations", "cnrm.cloud.google.com/project-id")
		put(o, d.of(`[null, a, b, "*"]`), "spec", "poolRef")
	case "BatchSandbox":
		put(o, d.of(`[null, a, b, "*"]`), "spec", "poolRef")
		fallthrough
	default:
		put(o, d.template(), "spec", "template")
		put(o, d.of("[0, 1, 1, 1, 2, 3, 8, 20, 30, 50, 100, 300]"), "spec", "replicas")
	}
	o["apiVersion"], o["kind"] = version, kind
	object := &unstructured.Unstructured{Object: o}
	apiserver.NewDecoder().Decode(object)
	return object
}

func (d dice) request(kinds []string) engine.Request {
	kind := pick(d, kinds)
	r := engine.Request{Object: d.object(kind)}
	switch {
	case kind == "v1 Pod" && d.IntN(3) == 0:
		r.OldObject, r.SubResource = r.Object.DeepCopy(), "ephemeralcontainers"
		put(r.Object.Object, []any{tree{"name": "debug", "image": d.container("", false)["image"]}}, "spec", "ephemeralContainers")
	case kind != "v1 Pod" && d.IntN(3) == 0:
		r.OldObject = d.object(kind)
	}
	name := d.of("[world, lobby, web]").(string)
	if r.Object.SetName(name); r.OldObject != nil {
		r.OldObject.SetName(name)
	}
	r.User.Username = d.of("[dev, dev, dev, oncall, 'system:serviceaccount:ci:build']").(string)
	r.User.Groups = []string{"system:authenticated", d.of("[devs, devs, devs, platform-oncall]").(string)}
	return r
}

// verdicts is how severe each rule is with a request, and with its old object if that were new.
type verdicts struct{ request, stored map[string]int }

func newEngine(t testing.TB, s *Side, namespaces engine.Namespaces) *engine.CEL {
	e, err := engine.NewCEL(s.Unstructured(), engine.WithCache(compiled), engine.WithNamespaces(namespaces), engine.LazyMessages())
	require.NoError(t, err)
	return e
}

func judgeAll(t testing.TB, e *engine.CEL, r engine.Request, at time.Time) (v verdicts) {
	byRule := func(r engine.Request) map[string]int {
		violations, err := e.Review(t.Context(), r.Stamped(at))
		require.NoError(t, err)
		rules := map[string]int{}
		for _, violation := range violations {
			rules[violation.Rule] = max(rules[violation.Rule], severity(cases.Verdict([]engine.Violation{violation})))
		}
		return rules
	}
	if v.request = byRule(r); r.OldObject != nil {
		r.Operation, r.Object, r.OldObject, r.SubResource = engine.Create, r.OldObject, nil, ""
		v.stored = byRule(r)
	}
	return v
}

// moved is the way in which a request's verdict goes from one rule to another. An existing violator's update goes none.
func moved(before verdicts, old string, after verdicts, rule string) ways {
	if before.stored[old]+after.stored[rule] > 0 {
		return 0
	}
	return tighter.times(after.request[rule] - before.request[old])
}
