//go:build live

package live

import (
	"fmt"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
)

// BenchmarkBundle measures what the example's three workload rules add to each request of a mix, over a server with no
// rule and no Gatekeeper. Beside them run a floor, the same rules each saying `true`, and as VAPs the same rules
// written by hand, from testdata/plain.
func BenchmarkBundle(b *testing.B) {
	const namespace = "team-a"
	bare, floor, plain, ours := startContender(b), startContender(b), startContender(b), startContender(b)
	for _, side := range []*contender{bare, floor, plain, ours} {
		side.CreateNamespaces(b, namespace)
		side.Create(b, mixPod(b, namespace, "running", "1Gi"), mixDeployment(b, namespace, "running"))
	}
	plain.replace(b, "cel", readObjects(b, "testdata/plain"))
	workloadRules := tempFile(b, "rules: {pool-ref: null}")

	for _, engine := range bare.engines() {
		b.Run(engine, func(b *testing.B) {
			rendered := mustLockstep(b, "render", "-f", exampleValues, "-f", workloadRules, "--engine", engine)
			ours.replace(b, engine, admissionObjects(b, rendered))
			floor.replace(b, engine, sayTrue(b, admissionObjects(b, rendered)))
			trials := slices.Concat(bare.mix(b, namespace, false), floor.mix(b, namespace, false), plain.mix(b, namespace, true), ours.mix(b, namespace, true))
			race(b, trials)
			b.Logf("Kubernetes %s, %s", bare.Version.GitVersion, reportMix(b, trials))
		})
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

// reportMix takes the mixes of the bare server, the floor, the hand-written VAPs and ours, one after another.
func reportMix(b *testing.B, trials []*trial) string {
	names := mixNames()
	table := fmt.Sprintf("median ms\n%-12s %9s %9s %9s %9s %9s", "", "no rule", "+true", "+by hand", "+ours", "ratio")
	var bareSum, floorSum, plainSum, oursSum float64
	for i, name := range names {
		bare := trials[i].median()
		added := func(side int) float64 { return trials[side*len(names)+i].median() - bare }
		floor, plain, ours := added(1), added(2), added(3)
		table += row(name, bare, floor, plain, ours, ours/plain)
		bareSum, floorSum, plainSum, oursSum = bareSum+bare, floorSum+floor, plainSum+plain, oursSum+ours
	}
	b.ReportMetric(oursSum/plainSum, "ours/by-hand")
	return table + row("sum", bareSum, floorSum, plainSum, oursSum, oursSum/plainSum)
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

// mixSpec is a game server and its sidecar, as the example wants them but for a memory limit over 8Gi.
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
