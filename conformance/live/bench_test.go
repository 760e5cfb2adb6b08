//go:build live

package live

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/lockstep/lockstep/internal/dryrun"
	"github.com/lockstep/lockstep/internal/engine"
	"github.com/lockstep/lockstep/internal/testrig/controlplane"
)

// contender is one side of a comparison. Each has a server of its own, because a rule costs a request something even
// in a namespace that it does not cover.
type contender struct {
	*site
	installed []*unstructured.Unstructured
}

func startContender(b *testing.B) *contender {
	return &contender{site: start(b, controlplane.Options{})}
}

// admissionObjects leaves out the templates that no Constraint uses, which take Gatekeeper seconds each, and the
// quotas and LimitRanges, whose cost is Kubernetes' own.
func admissionObjects(b *testing.B, manifests string) []*unstructured.Unstructured {
	all := controlplane.Objects(b, manifests)
	return slices.DeleteFunc(slices.Clone(all), func(o *unstructured.Unstructured) bool {
		used := slices.ContainsFunc(all, func(c *unstructured.Unstructured) bool { return strings.ToLower(c.GetKind()) == o.GetName() })
		return o.GetNamespace() != "" || isTemplate(o) && !used
	})
}

func isTemplate(o *unstructured.Unstructured) bool { return o.GetKind() == "ConstraintTemplate" }

// replace puts these objects in the place of the earlier ones. Templates stay.
func (c *contender) replace(b *testing.B, engine string, objects []*unstructured.Unstructured) {
	b.Helper()
	c.remove(b, slices.DeleteFunc(c.installed, isTemplate)...)
	c.provide(engine)
	for _, o := range objects {
		if _, err := c.Resource(b, o).Create(b.Context(), o, metav1.CreateOptions{}); !isTemplate(o) || !apierrors.IsAlreadyExists(err) {
			require.NoError(b, err)
		}
	}
	c.installed = objects
	c.settle(b, c.engines()[0], engine)
}

// trial is one request to one server, and the time that it took each round.
type trial struct {
	*site
	request engine.Request
	denied  bool
	times   []time.Duration
}

func (c *contender) trial(object, old *unstructured.Unstructured, denied bool) *trial {
	return &trial{site: c.site, denied: denied, request: engine.Request{Object: object, OldObject: old, Resource: engine.ResourceFor(object.GroupVersionKind())}}
}

// race sends the dry runs in turns, so that whatever else the machine does falls on all. Each round starts one later.
func race(b *testing.B, trials []*trial) {
	for round := 0; b.Loop(); round++ {
		for i := range trials {
			t := trials[(round+i)%len(trials)]
			started := time.Now()
			v, err := dryrun.Ask(b.Context(), t.Client, t.request)
			t.times = append(t.times, time.Since(started))
			require.NoError(b, err)
			require.Equal(b, t.denied, v.Denied(), v.Refusal)
			require.Equal(b, t.denied, v.Refusal != nil, v.Refusal)
		}
	}
	b.ReportMetric(0, "ns/op")
}

// median is in milliseconds.
func (t *trial) median() float64 {
	slices.Sort(t.times)
	return t.times[len(t.times)/2].Seconds() * 1000
}

func row(name string, figures ...float64) string {
	text := fmt.Sprintf("\n%-12s", name)
	for _, figure := range figures {
		text += fmt.Sprintf(" %9.2f", figure)
	}
	return text
}
