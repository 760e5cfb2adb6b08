//go:build live

package live

import (
	"fmt"
	"path"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/lockstep/lockstep/internal/testrig/lastrelease"
)

// BenchmarkBundle measures what a whole bundle adds to each request of a mix, over a server with no rule and no
// Gatekeeper. Beside it run the last release, with the same values, and a floor: the same rules, each saying `true`.
func BenchmarkBundle(b *testing.B) {
	released := lastrelease.Extract(b)
	bare, floor, last, today := startContender(b), startContender(b), startContender(b), startContender(b)
	sides := []*contender{bare, floor, last, today}
	examples := []struct{ file, namespace string }{{"policies/bundle.yaml", "team-a"}, {"examples/game-hosting.yaml", "studio-b"}}
	for _, side := range sides {
		for _, example := range examples {
			side.CreateNamespaces(b, example.namespace)
			side.Create(b, mixPod(b, example.namespace, "running", "1Gi"), mixDeployment(b, example.namespace, "running"))
		}
	}

	for _, engine := range bare.engines() {
		for _, example := range examples {
			values := released.Path(example.file)
			rendered := mustLockstep(b, "render", "-f", values, "--engine", engine)
			today.replace(b, engine, admissionObjects(b, rendered))
			floor.replace(b, engine, sayTrue(b, admissionObjects(b, rendered)))
			last.replace(b, engine, admissionObjects(b, last.template(b, released, values, engine)))

			b.Run(engine+"/"+strings.TrimSuffix(path.Base(example.file), ".yaml"), func(b *testing.B) {
				var trials []*trial
				for _, side := range sides {
					trials = append(trials, side.mix(b, example.namespace, side == last || side == today)...)
				}
				race(b, trials)
				reportMix(b, trials)
			})
		}
	}
}

func mixNames() []string {
	return []string{"good Pod", "refused Pod", "Deployment", "rollout", "relabel"}
}

// mix is in the order of mixNames.
func (c *contender) mix(b *testing.B, namespace string, hasRules bool) []*trial {
	update := func(o *unstructured.Unstructured, value string, field ...string) *trial {
		stored, err := c.Resource(b, o).Get(b.Context(), o.GetName(), metav1.GetOptions{})
		require.NoError(b, err)
		next := stored.DeepCopy()
		require.NoError(b, unstructured.SetNestedField(next.Object, value, field...))
		return c.trial(next, stored, false)
	}
	rollout := update(mixDeployment(b, namespace, "running"), "2", "spec", "template", "metadata", "labels", "version")
	containers, _, _ := unstructured.NestedFieldNoCopy(rollout.request.Object.Object, "spec", "template", "spec", "containers")
	containers.([]any)[0].(map[string]any)["image"] = "example.com/game:2"
	return []*trial{
		c.trial(mixPod(b, namespace, "new", "1Gi"), nil, false),
		c.trial(mixPod(b, namespace, "new", "9Gi"), nil, hasRules),
		c.trial(mixDeployment(b, namespace, "new"), nil, false),
		rollout,
		update(mixPod(b, namespace, "running", "1Gi"), "allocated", "metadata", "labels", "state"),
	}
}

// reportMix takes the mixes of the bare server, the floor, the last release and today's, one after another.
func reportMix(b *testing.B, trials []*trial) {
	names := mixNames()
	table := fmt.Sprintf("median ms\n%-12s %9s %9s %9s %9s %9s", "", "no rule", "+true", "+last", "+today", "of last")
	var bareSum, floorSum, lastSum, todaySum float64
	for i, name := range names {
		bare := trials[i].median()
		added := func(side int) float64 { return trials[side*len(names)+i].median() - bare }
		floor, last, today := added(1), added(2), added(3)
		table += row(name, bare, floor, last, today, today/last)
		bareSum, floorSum, lastSum, todaySum = bareSum+bare, floorSum+floor, lastSum+last, todaySum+today
		if i == 0 {
			b.ReportMetric(today/last, "good-pod/last")
		}
	}
	b.Log(table + row("sum", bareSum, floorSum, lastSum, todaySum, todaySum/lastSum))
	b.ReportMetric(todaySum/lastSum, "sum/last")
	b.ReportMetric(todaySum/floorSum, "sum/true")
}

// template renders a release's own charts.
func (c *contender) template(b *testing.B, release lastrelease.Tree, values, engine string) string {
	templates, err := c.Helm("template", "lockstep-templates", release.Path("charts/lockstep-templates"))
	require.NoError(b, err)
	rules, err := c.Helm("template", "lockstep", release.Path("charts/lockstep"), "-f", values, "--set", "engine="+engine)
	require.NoError(b, err)
	return templates + "\n" + rules
}

// sayTrue keeps which kinds and namespaces each rule is matched to by its engine, and takes away all else.
func sayTrue(b *testing.B, objects []*unstructured.Unstructured) []*unstructured.Unstructured {
	for _, o := range objects {
		spec := o.Object["spec"].(map[string]any)
		switch o.GetKind() {
		case "ValidatingAdmissionPolicy":
			o.Object["spec"] = map[string]any{"matchConstraints": spec["matchConstraints"], "validations": []any{map[string]any{"expression": "true"}}}
		case "ConstraintTemplate":
			unstructured.RemoveNestedField(spec, "crd", "spec", "validation")
			spec["targets"] = []any{map[string]any{"target": "admission.k8s.gatekeeper.sh", "rego": `package floor
violation[{"msg": "never"}] { false }`}}
		default:
			delete(spec, "parameters")
		}
	}
	require.NotEmpty(b, objects)
	return objects
}

// mixSpec is a game server and its sidecar, as both examples want them but for a memory limit over 8Gi.
func mixSpec(memory string) string {
	return `{nodeSelector: {example.com/pool: games}, containers: [
  {name: game, image: "example.com/game:1", resources: {requests: {cpu: 500m, memory: 512Mi}, limits: {memory: ` + memory + `}}},
  {name: proxy, image: "example.com/proxy:1", resources: {requests: {cpu: 100m, memory: 128Mi}, limits: {memory: 256Mi}}}]}`
}

const mixLabels = "{app.kubernetes.io/name: game}"

func mixPod(b *testing.B, namespace, name, memory string) *unstructured.Unstructured {
	return object(b, fmt.Sprintf("apiVersion: v1\nkind: Pod\nmetadata: {name: %s, namespace: %s, labels: %s}\nspec: %s", name, namespace, mixLabels, mixSpec(memory)))
}

func mixDeployment(b *testing.B, namespace, name string) *unstructured.Unstructured {
	return object(b, fmt.Sprintf(`
apiVersion: apps/v1
kind: Deployment
metadata: {name: %s, namespace: %s}
spec: {replicas: 3, selector: {matchLabels: %[3]s}, template: {metadata: {labels: %[3]s}, spec: %s}}`, name, namespace, mixLabels, mixSpec("1Gi")))
}
