package apiserver

import (
	"fmt"
	"math/rand"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"k8s.io/apimachinery/pkg/api/apitesting/fuzzer"
	metafuzzer "k8s.io/apimachinery/pkg/apis/meta/fuzzer"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	kjson "k8s.io/apimachinery/pkg/util/json"
	"k8s.io/client-go/kubernetes/scheme"
	"sigs.k8s.io/yaml"
)

func parse(t *testing.T, text string) *unstructured.Unstructured {
	t.Helper()
	data, err := yaml.YAMLToJSON([]byte(text))
	require.NoError(t, err)
	u := &unstructured.Unstructured{}
	require.NoError(t, kjson.Unmarshal(data, &u.Object))
	return u
}

func decoded(t *testing.T, text string) *unstructured.Unstructured {
	t.Helper()
	u := parse(t, text)
	require.Empty(t, NewDecoder().Decode(u))
	return u
}

// An unknown field sends an object through the diagnosis, which must find nothing else in it, and change nothing.
func TestDiagnosisFindsOnlyWhatIsWrong(t *testing.T) {
	filler := fuzzer.FuzzerFor(metafuzzer.Funcs, rand.NewSource(1), scheme.Codecs).NilChance(0.3)
	kinds := []schema.GroupVersionKind{
		{Version: "v1", Kind: "Pod"}, {Version: "v1", Kind: "Secret"}, {Version: "v1", Kind: "Service"}, {Version: "v1", Kind: "ResourceQuota"},
		{Group: "apps", Version: "v1", Kind: "StatefulSet"}, {Group: "batch", Version: "v1", Kind: "CronJob"},
		{Group: "policy", Version: "v1", Kind: "PodDisruptionBudget"}, {Group: "networking.k8s.io", Version: "v1", Kind: "Ingress"},
	}
	for i := range 80 {
		kind := kinds[i%len(kinds)]
		random, err := scheme.Scheme.New(kind)
		require.NoError(t, err)
		filler.Fill(random)
		clean := &unstructured.Unstructured{}
		clean.Object, err = runtime.DefaultUnstructuredConverter.ToUnstructured(random)
		require.NoError(t, err)
		clean.SetGroupVersionKind(kind)
		clean.SetUID("stored") // so that no field is dropped
		stray := clean.DeepCopy()
		stray.Object["zzz"] = true

		require.Empty(t, NewDecoder().Decode(clean))
		problems := NewDecoder().Decode(stray)
		require.Len(t, problems, 1)
		require.Equal(t, "zzz is not a known field, and is ignored", problems[0].Text)
		require.Equal(t, clean, stray)
	}
}

func TestTextThatOnlyLooksWrongIsKept(t *testing.T) {
	secret := decoded(t, "{apiVersion: v1, kind: Secret, metadata: {labels: {commit: '1e999999'}}, data: {key: 'ENC[AES256_GCM,data:x]'}}")
	assert.Equal(t, map[string]string{"commit": "1e999999"}, secret.GetLabels())
	assert.Contains(t, secret.Object["data"], "key")
}

func TestQuantities(t *testing.T) {
	for written, want := range map[string]string{
		"0.5": "500m", "2": "2", "1.5Gi": "1536Mi", ".5Gi": "512Mi", "'1.'": "1.", "129e6": "129M", "'129e6'": "129e6",
		"100u": "1m", "40000m": "40", "' 1Gi '": "1Gi", "null": "0", "1e21": "1e+21",
	} {
		claim := decoded(t, "{apiVersion: v1, kind: PersistentVolumeClaim, spec: {resources: {requests: {storage: "+written+"}}}}")
		assert.Equal(t, want, at(claim.Object, "spec", "resources", "requests")["storage"], written)
	}
}

func TestProblems(t *testing.T) {
	pod := parse(t, `{apiVersion: v1, kind: Pod, metadata: {labels: {a.b/c: yes}}, spec: {NodeName: a, priority: 3000000000, tolerations: {},
		containers: [{resorces: {}, resources: {Limits: {}, requests: {cpu: '1e999999999', memory: 8GB}}}]}}`)
	var got []string
	for _, p := range NewDecoder().Decode(pod) {
		got = append(got, p.Text+"; "+p.Fix)
	}
	assert.Equal(t, []string{
		`metadata.labels["a.b/c"] must be a string, not true; quote it: YAML reads yes, no, on, off, y and n as booleans too`,
		`spec.NodeName is not a field: names are case-sensitive; write "nodeName"`,
		`spec.containers[0].resorces is not a known field, and is ignored; did you mean "resources"?`,
		`spec.containers[0].resources.Limits is not a field: names are case-sensitive; write "limits"`,
		`spec.containers[0].resources.requests.cpu is "1e999999999", which is not a quantity; write it like 250m, 2, 512Mi or 8G`,
		`spec.containers[0].resources.requests.memory is "8GB", which is not a quantity; write it like 250m, 2, 512Mi or 8G`,
		`spec.priority must be an integer of at most 32 bits, not 3000000000; `,
		`spec.tolerations must be a list, not a mapping; `,
	}, got)
}

func TestARefusalIsNotLostAmongUnknownFields(t *testing.T) {
	pod := parse(t, "{apiVersion: v1, kind: Pod, spec: {priority: high}}")
	for i := range 500 {
		pod.Object[fmt.Sprint("a", i)] = true
	}
	shown := Foremost(NewDecoder().Decode(pod))
	assert.Len(t, shown, mostShown)
	assert.Equal(t, []string{"spec", "priority"}, shown[0].Path)
}

func TestCustomKindsKeepTheirFields(t *testing.T) {
	u := decoded(t, "{apiVersion: example.com/v1, kind: Deployment, spec: {poolref: a, empty: '', cpu: 0.5}}")
	assert.Empty(t, Recognize(u))
	assert.Equal(t, object{"poolref": "a", "empty": "", "cpu": 0.5}, u.Object["spec"])
	assert.Equal(t, []string{"spec", "poolref"}, Miscased(u, []string{"spec", "poolRef"})[0].Path)
	assert.Empty(t, Miscased(u, []string{"spec", "template", "spec"}))
}

func TestRecognize(t *testing.T) {
	for head, fix := range map[string]string{
		"{apiVersion: v1, kind: Deployment}":                 "write apiVersion: apps/v1",
		"{apiVersion: extensions/v1beta1, kind: Deployment}": "write apiVersion: apps/v1",
		"{apiVersion: core/v1, kind: Pod}":                   "write apiVersion: v1",
		"{apiVersion: apps/v1, kind: Deploymnet}":            `did you mean "Deployment"?`,
		"{apiVersion: apps/v1, kind: my app}":                "",
		"{apiVersion: v1, kind: pod}":                        "write Pod",
	} {
		assert.Equal(t, fix, Recognize(parse(t, head))[0].Fix)
	}
	assert.Empty(t, Recognize(parse(t, "{apiVersion: batch/v1, kind: Pipeline}")), "a kind of a later release")
	assert.NotEmpty(t, CheckNamespace(parse(t, "{metadata: {namespace: '${NAMESPACE}'}}")))
	old := parse(t, "{apiVersion: batch/v1beta1, kind: CronJob}")
	assert.Empty(t, Recognize(old))
	assert.Equal(t, "batch/v1", old.GetAPIVersion())
}

func TestReplacementLosesOldDefaults(t *testing.T) {
	pod := decoded(t, `{apiVersion: v1, kind: Pod, metadata: {annotations: {kubernetes.io/limit-ranger:
		'LimitRanger plugin set: cpu, memory request for container app; memory limit for container app; cpu request for init container setup'}},
		spec: {nodeName: n1, initContainers: [{name: setup, resources: {requests: {cpu: 1, memory: 1Gi}}}],
		containers: [{name: app, resources: {requests: {cpu: 1, memory: 1Gi}, limits: {memory: 1Gi}}}]}}`)
	Replace(pod)
	var got []any
	for container := range containers(at(pod.Object, "spec")) {
		got = append(got, container["resources"])
	}
	assert.Equal(t, []any{object{}, object{"requests": object{"memory": "1Gi"}}}, got)
	assert.NotContains(t, pod.Object["spec"], "nodeName")
}
