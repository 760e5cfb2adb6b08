//go:build live

package live

import (
	"cmp"
	"encoding/json"
	"fmt"
	"io/fs"
	"maps"
	"path"
	"slices"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/yaml"

	"github.com/lockstep/lockstep/internal/feature"
	"github.com/lockstep/lockstep/internal/harness/cases"
	"github.com/lockstep/lockstep/internal/harness/probe"
	"github.com/lockstep/lockstep/internal/kube"
	"github.com/lockstep/lockstep/internal/testrig/controlplane"
	"github.com/lockstep/lockstep/policies"
)

// TestReplay runs every case that the server can, on each engine and through each installer.
// With -short the installers take turns, so that each case runs once on each engine.
func TestReplay(t *testing.T) {
	var options controlplane.Options
	if controlplane.ServerMinor(t) < 22 {
		options.Flags = []string{"--feature-gates=SuspendJob=true"} // or it drops the field, and the Job would run
	}
	s := start(t, options)
	r := newReplay(t, s)
	suites := map[string]*cases.Suite{}
	for _, name := range policyNames(t) {
		suites[name] = loadSuite(t, name)
	}
	r.createKinds(t, suites)
	for _, name := range policyNames(t) {
		r.add(t, name, suites[name])
	}

	type run struct {
		installer
		engine string
		groups []*group
	}
	var runs []run
	for _, engine := range s.engines() {
		installers := s.installers(t, engine)
		for i, installer := range installers {
			var groups []*group
			for j, g := range r.groups {
				if !testing.Short() || (j+s.Minor)%len(installers) == i {
					groups = append(groups, g)
				}
			}
			runs = append(runs, run{installer, engine, groups})
			r.storeOld(t, groups, len(runs))
		}
	}
	requests := map[string]int{}
	for i, run := range runs {
		s.provide(run.engine)
		t.Run(run.engine+"/"+run.name(), func(t *testing.T) {
			defer run.uninstall(t)
			for _, g := range run.groups {
				run.install(t, tempFile(t, g.valuesFor(t, i+1)))
				requests[run.engine] += r.playAll(t, g, i+1, run.engine)
			}
			assert.NotZero(t, requests[run.engine])
		})
	}
	fmt.Printf("Kubernetes %s: %d cases, %d left out; requests: %v\n", s.Version.GitVersion, r.numbered, r.leftOut, requests)
}

func policyNames(t testing.TB) []string {
	t.Helper()
	files, err := fs.Glob(policies.FS(), "*/policy.yaml")
	require.NoError(t, err)
	for i, file := range files {
		files[i] = path.Dir(file)
	}
	return files
}

func loadSuite(t testing.TB, policy string) *cases.Suite {
	t.Helper()
	data, err := fs.ReadFile(policies.FS(), policy+"/cases.yaml")
	require.NoError(t, err)
	suite, err := cases.Parse("policies/"+policy+"/cases.yaml", data)
	require.NoError(t, err)
	return suite
}

type replay struct {
	*site
	features *probe.Report
	groups   []*group
	numbered int
	leftOut  int

	mu    sync.Mutex
	users map[string]*kube.Client
	// policyMessages has each step's message from the admission policies, which Gatekeeper must give too.
	policyMessages map[string]string
}

// group is the cases that one install serves.
type group struct {
	policy string
	values *cases.Values
	cases  []liveCase
}

type liveCase struct {
	cases.Case
	number int
}

func newReplay(t testing.TB, s *site) *replay {
	t.Helper()
	features, err := probe.Detect(t.Context(), s.Client)
	require.NoError(t, err)
	s.Create(t, object(t, `
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: {name: everyone}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: cluster-admin}
subjects: [{kind: Group, name: "system:authenticated"}]`))
	return &replay{site: s, features: features, users: map[string]*kube.Client{}, policyMessages: map[string]string{}}
}

// createKinds takes, where suites define one kind differently, a definition with /scale.
func (r *replay) createKinds(t testing.TB, suites map[string]*cases.Suite) {
	t.Helper()
	crds := map[string]*unstructured.Unstructured{}
	for _, name := range slices.Sorted(maps.Keys(suites)) {
		for _, crd := range suites[name].CRDs {
			if crds[crd.GetName()] == nil || crdVersion(crd)["subresources"] != nil {
				crds[crd.GetName()] = crd
			}
		}
	}
	r.CreateCRDs(t, slices.Collect(maps.Values(crds))...)
}

func crdVersion(crd *unstructured.Unstructured) map[string]any {
	return crd.Object["spec"].(map[string]any)["versions"].([]any)[0].(map[string]any)
}

// add prepares the cluster for a suite, and takes the cases that it can run.
func (r *replay) add(t testing.TB, policy string, suite *cases.Suite) {
	t.Helper()
	for _, o := range suite.Setup {
		r.CreateNamespaces(t, cmp.Or(o.GetNamespace(), "default"))
		if _, err := r.Resource(t, o).Create(t.Context(), o, metav1.CreateOptions{}); !apierrors.IsAlreadyExists(err) {
			require.NoError(t, err)
		}
	}
	namespaces := map[string]bool{}
	for _, c := range suite.Cases {
		lacking := slices.DeleteFunc(slices.Clone(c.Features), func(name string) bool { return r.features.Get(name).Yes() })
		for _, name := range lacking {
			require.False(t, feature.Defaults(r.Minor)[name], "%s: %s would be left out, but Kubernetes 1.%d has %s. The probe says: %+v",
				c.Pos, c.Name, r.Minor, name, r.features.Get(name))
		}
		if c.Offline != "" || len(lacking) > 0 || r.Minor < c.Since {
			r.leftOut++
			continue
		}
		i := slices.IndexFunc(r.groups, func(g *group) bool { return g.values == c.Values })
		if i < 0 {
			i, r.groups = len(r.groups), append(r.groups, &group{policy: policy, values: c.Values})
			var file struct{ Tenants map[string]any }
			require.NoError(t, yaml.Unmarshal(c.Values.YAML, &file))
			for tenant := range file.Tenants {
				namespaces[tenant] = true
			}
		}
		r.numbered++
		r.groups[i].cases = append(r.groups[i].cases, liveCase{c, r.numbered})
		namespaces[cmp.Or(c.Namespace, "default")] = true
	}
	r.CreateNamespaces(t, slices.Collect(maps.Keys(namespaces))...)
}

func (c liveCase) objectName(run int) string { return fmt.Sprintf("case-%d-%d", run, c.number) }

// own gives the case, in this run, an object of its own. A case that stores nothing keeps its name, which an exception may list.
func (c liveCase) own(o *unstructured.Unstructured, run int) *unstructured.Unstructured {
	o = o.DeepCopy()
	if stores := c.Old != nil || len(c.Steps) > 1; stores && o.GetName() != "" {
		o.SetName(c.objectName(run))
	}
	return o
}

// valuesFor gives the group's values. An exception that lists a case's object also gets its name in this run.
func (g *group) valuesFor(t testing.TB, run int) string {
	t.Helper()
	var values map[string]any
	require.NoError(t, yaml.Unmarshal(g.values.YAML, &values, func(d *json.Decoder) *json.Decoder { d.UseNumber(); return d }))
	exceptions, _ := values["exceptions"].(map[string]any)
	for _, exception := range exceptions {
		exception, _ := exception.(map[string]any)
		for _, c := range g.cases {
			names, _ := exception["names"].([]any)
			if o := cmp.Or(c.Old, c.Steps[0].Request.Object); o != nil && slices.Contains(names, any(o.GetName())) && c.own(o, run).GetName() != o.GetName() {
				exception["names"] = append(names, c.objectName(run))
			}
		}
	}
	text, err := json.Marshal(values)
	require.NoError(t, err)
	return string(text)
}

// storeOld creates, while there are no rules, the objects that the cases of a run start from.
func (r *replay) storeOld(t testing.TB, groups []*group, run int) {
	t.Helper()
	for _, g := range groups {
		for _, c := range g.cases {
			if c.Old != nil {
				_, err := r.Dynamic.Resource(c.Resource).Namespace(c.Namespace).Create(t.Context(), c.own(c.Old, run), metav1.CreateOptions{})
				assert.NoError(t, err, "%s: the old object of %s", c.Pos, c.Name)
			}
		}
	}
}
