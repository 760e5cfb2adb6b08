//go:build live

package live

import (
	"cmp"
	"fmt"
	"io/fs"
	"maps"
	"path"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/yaml"

	"github.com/lockstep/lockstep/internal/cases"
	"github.com/lockstep/lockstep/internal/cluster"
	"github.com/lockstep/lockstep/internal/engine"
	"github.com/lockstep/lockstep/internal/feature"
	"github.com/lockstep/lockstep/internal/kube"
	"github.com/lockstep/lockstep/internal/verdict"
	"github.com/lockstep/lockstep/policies"
)

// TestReplay runs every case that the server can, on each engine and through each installer.
func TestReplay(t *testing.T) {
	s := start(t, cluster.Options{})
	r := newReplay(t, s)
	for _, name := range policyNames(t) {
		r.add(t, name, loadSuite(t, name))
	}

	type run struct {
		engine string
		installer
	}
	var runs []run
	for _, engine := range s.engines() {
		for _, i := range s.installers(t, engine) {
			runs = append(runs, run{engine, i})
			r.storeOld(t, len(runs))
		}
	}
	for i, run := range runs {
		s.provide(run.engine)
		t.Run(run.engine+"/"+run.name(), func(t *testing.T) {
			defer run.uninstall(t)
			steps := 0
			for _, g := range r.groups {
				run.install(t, tempFile(t, string(g.values.YAML)))
				for _, c := range g.cases {
					t.Run(g.policy+"/"+c.Name, func(t *testing.T) { steps += r.play(t, c, i+1, run.engine) })
				}
			}
			require.NotZero(t, steps)
			fmt.Printf("Kubernetes %s, %s, %s: %d requests; %d cases left out\n", s.Version.GitVersion, run.engine, run.name(), steps, r.leftOut)
		})
	}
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
	features *feature.Report
	groups   []*group
	numbered int
	leftOut  int
	users    map[string]*kube.Client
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
	features, err := feature.Detect(t.Context(), s.Client)
	require.NoError(t, err)
	s.Create(t, object(t, `
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: {name: everyone}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: cluster-admin}
subjects: [{kind: Group, name: "system:authenticated"}]`))
	return &replay{site: s, features: features, users: map[string]*kube.Client{}, policyMessages: map[string]string{}}
}

// add prepares the cluster for a suite, and takes the cases that it can run.
func (r *replay) add(t testing.TB, policy string, suite *cases.Suite) {
	t.Helper()
	for _, crd := range suite.CRDs {
		if _, err := r.Resource(t, crd).Get(t.Context(), crd.GetName(), metav1.GetOptions{}); apierrors.IsNotFound(err) {
			r.CreateCRDs(t, crd)
		}
	}
	for _, o := range suite.Setup {
		r.CreateNamespaces(t, cmp.Or(o.GetNamespace(), "default"))
		if _, err := r.Resource(t, o).Create(t.Context(), o, metav1.CreateOptions{}); !apierrors.IsAlreadyExists(err) {
			require.NoError(t, err)
		}
	}
	namespaces := map[string]bool{}
	for _, c := range suite.Cases {
		if c.Offline != "" || slices.ContainsFunc(c.Features, func(name string) bool { return !r.features.Get(name).Yes() }) {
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

// own gives the case, in this run, an object of its own.
func (c liveCase) own(o *unstructured.Unstructured, run int) *unstructured.Unstructured {
	o = o.DeepCopy()
	if o.GetName() != "" {
		o.SetName(fmt.Sprintf("case-%d-%d", run, c.number))
	}
	return o
}

// storeOld creates, while there are no rules, the objects that the cases of a run start from.
func (r *replay) storeOld(t testing.TB, run int) {
	t.Helper()
	for _, g := range r.groups {
		for _, c := range g.cases {
			if c.Old != nil {
				_, err := r.Dynamic.Resource(c.Resource).Namespace(c.Namespace).Create(t.Context(), c.own(c.Old, run), metav1.CreateOptions{})
				assert.NoError(t, err, "%s: the old object of %s", c.Pos, c.Name)
			}
		}
	}
}

// play returns how many steps it checked.
func (r *replay) play(t *testing.T, c liveCase, run int, engineName string) int {
	name := fmt.Sprintf("case-%d-%d", run, c.number)
	for i, step := range c.Steps {
		if step.Widened && engineName == "rego" {
			return i
		}
		request := r.request(t, c, step, run, name)
		user := r.user(t, step.Request.User.Username, step.Request.User.Groups)
		got, err := verdict.Ask(t.Context(), user, request)
		require.NoError(t, err)
		r.check(t, c, i, engineName, got)
		if t.Failed() {
			return i
		}
		if step.Verdict != engine.Deny && i < len(c.Steps)-1 {
			name = cmp.Or(store(t, user, request), name)
		}
	}
	return len(c.Steps)
}

func (r *replay) user(t testing.TB, name string, groups []string) *kube.Client {
	key := fmt.Sprint(name, groups)
	if r.users[key] == nil {
		r.users[key] = r.As(t, name, groups...)
	}
	return r.users[key]
}

// request makes a step's changes to the object as the server has it, with its defaults filled in.
func (r *replay) request(t testing.TB, c liveCase, step cases.Step, run int, name string) engine.Request {
	t.Helper()
	request := step.Request
	if request.Operation == engine.Create && request.SubResource == "" {
		request.Object = c.own(request.Object, run)
		return request
	}
	stored, err := r.Dynamic.Resource(c.Resource).Namespace(c.Namespace).Get(t.Context(), name, metav1.GetOptions{})
	require.NoError(t, err)
	if request.OldObject != nil {
		request.OldObject = stored
	}
	switch {
	case request.Object == nil:
	case request.Object.GetKind() == stored.GetKind():
		request.Object = stored.DeepCopy()
		require.NoError(t, step.Edit(request.Object))
	default:
		request.Object = request.Object.DeepCopy()
		request.Object.SetName(name)
		if request.SubResource == "eviction" && r.Minor < 22 {
			request.Object.SetAPIVersion("policy/v1beta1")
		}
	}
	return request
}

// store carries out a request, and returns the name of an object that it created.
func store(t testing.TB, user *kube.Client, request engine.Request) (name string) {
	t.Helper()
	resource := user.Dynamic.Resource(request.Resource).Namespace(request.Namespace)
	var err error
	switch subresource := strings.Fields(request.SubResource); {
	case request.Object == nil:
		err = resource.Delete(t.Context(), request.OldObject.GetName(), metav1.DeleteOptions{})
	case request.OldObject != nil:
		_, err = resource.Update(t.Context(), request.Object, metav1.UpdateOptions{}, subresource...)
	default:
		var created *unstructured.Unstructured
		if created, err = resource.Create(t.Context(), request.Object, metav1.CreateOptions{}, subresource...); err == nil {
			name = created.GetName()
		}
	}
	require.NoError(t, err)
	return name
}

// check wants every warning, and every denial from Gatekeeper, but only one from the admission policies.
func (r *replay) check(t *testing.T, c liveCase, i int, engineName string, got verdict.Verdict) {
	step := c.Steps[i]
	where := fmt.Sprintf("%s: %s\nthe server said: %v %v", step.Pos, c.Title(i), got.Refusal, got.Objections)
	if !assert.Equal(t, step.Verdict == engine.Deny, got.Refusal != nil, "refused? %s", where) {
		return
	}
	// Those with a message come first, so that one without does not take theirs.
	unseen := slices.DeleteFunc(slices.Clone(step.Violations), func(e cases.Expected) bool { return e.Action == engine.Audit })
	slices.SortStableFunc(unseen, func(a, b cases.Expected) int { return len(b.ServerMessage) - len(a.ServerMessage) })
	var messages []string
	for _, o := range got.Objections {
		j := slices.IndexFunc(unseen, func(e cases.Expected) bool {
			return o.Engine == engineName && o.Source == "lockstep."+e.Rule && o.Action == e.Action &&
				(e.Errored || e.ServerMessage == o.Message || e.ServerMessage == "" && strings.HasPrefix(o.Message, e.Rule+": "))
		})
		if !assert.GreaterOrEqual(t, j, 0, "unexpected: %v; expected %v\n%s", o, unseen, where) {
			return
		}
		if !unseen[j].Errored {
			messages = append(messages, o.Message)
		}
		unseen = slices.Delete(unseen, j, j+1)
	}
	if engineName == "cel" && got.Denied() {
		unseen = slices.DeleteFunc(unseen, func(e cases.Expected) bool { return e.Action == engine.Deny })
	}
	assert.Empty(t, unseen, "missing. %s", where)

	key := fmt.Sprint(c.number, i)
	if engineName == "cel" && len(messages) > 0 {
		r.policyMessages[key] = messages[0]
	} else if message, ok := r.policyMessages[key]; ok && engineName == "rego" {
		assert.Contains(t, messages, message, "the engines' messages differ. %s", where)
	}
}
