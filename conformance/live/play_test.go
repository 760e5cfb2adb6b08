//go:build live

package live

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/client-go/util/workqueue"

	"github.com/lockstep/lockstep/internal/dryrun"
	"github.com/lockstep/lockstep/internal/engine"
	"github.com/lockstep/lockstep/internal/harness/cases"
	"github.com/lockstep/lockstep/internal/kube"
)

// playAll runs a few cases at a time, and returns how many steps they checked.
func (r *replay) playAll(t *testing.T, g *group, run int, engineName string) int {
	var steps atomic.Int64
	workqueue.ParallelizeUntil(t.Context(), 4, len(g.cases), func(i int) {
		t.Run(g.policy+"/"+g.cases[i].Name, func(t *testing.T) { steps.Add(int64(r.play(t, g.cases[i], run, engineName))) })
	})
	return int(steps.Load())
}

// play returns how many steps it checked.
func (r *replay) play(t *testing.T, c liveCase, run int, engineName string) int {
	name := c.objectName(run)
	for i, step := range c.Steps {
		if step.Widened && engineName == "rego" {
			return i
		}
		request := r.request(t, c, step, run, name)
		user := r.user(t, step.Request.User.Username, step.Request.User.Groups)
		got, err := dryrun.Ask(t.Context(), user, request)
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
	r.mu.Lock()
	defer r.mu.Unlock()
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

// belongsTo tells whether source is the rule's own object, or one that it has for a tier or an exception.
func belongsTo(source, rule string) bool {
	return strings.HasPrefix(source+".", "lockstep."+rule+".")
}

// check wants every warning, and every denial from Gatekeeper, but only one from the admission policies.
func (r *replay) check(t *testing.T, c liveCase, i int, engineName string, got dryrun.Verdict) {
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
			return o.Engine == engineName && belongsTo(o.Source, e.Rule) && o.Action == e.Action &&
				(e.Errored || e.ServerMessage == o.Message || e.ServerMessage == "" && strings.HasPrefix(o.Message, e.Rule+": "))
		})
		require.GreaterOrEqual(t, j, 0, "unexpected: %v; expected %v\n%s", o, unseen, where)
		if !unseen[j].Errored {
			messages = append(messages, o.Message)
		}
		unseen = slices.Delete(unseen, j, j+1)
	}
	if engineName == "cel" && got.Denied() {
		unseen = slices.DeleteFunc(unseen, func(e cases.Expected) bool { return e.Action == engine.Deny })
	}
	assert.Empty(t, unseen, "missing. %s", where)

	r.mu.Lock()
	defer r.mu.Unlock()
	key := fmt.Sprint(c.number, i)
	if engineName == "cel" && len(messages) > 0 {
		r.policyMessages[key] = messages[0]
	} else if message, ok := r.policyMessages[key]; ok && engineName == "rego" {
		assert.Contains(t, messages, message, "the engines' messages differ. %s", where)
	}
}
