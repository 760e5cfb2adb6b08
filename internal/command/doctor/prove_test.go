package doctor

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/lockstep/lockstep/internal/chartmeta"
	"github.com/lockstep/lockstep/internal/dryrun"
	"github.com/lockstep/lockstep/internal/engine"
	"github.com/lockstep/lockstep/internal/render"
)

func TestARuleThatJudgesExpandedPodsFails(t *testing.T) {
	constraint := &unstructured.Unstructured{}
	constraint.SetAPIVersion(chartmeta.ConstraintGroup + "/v1beta1")
	constraint.SetName("lockstep.memory")
	constraint.SetLabels(map[string]string{chartmeta.RuleLabel: "memory"})
	e := &exam{release: "lockstep", rendered: []*unstructured.Unstructured{constraint}, answered: map[string]bool{}}
	read := func(messages ...string) (outcome, string) {
		var v dryrun.Verdict
		for _, message := range messages {
			v.Objections = append(v.Objections, dryrun.Objection{Engine: "rego", Source: "lockstep.memory", Action: engine.Deny, Message: message})
		}
		canary := trial{request: engine.Request{Object: &unstructured.Unstructured{}}, messages: []string{"memory: too much"}}
		return e.readRefusal(t.Context(), rule{Rule: render.Rule{Name: "memory", Action: engine.Deny}}, canary, v)
	}
	result, _ := read("memory: too much")
	assert.Equal(t, passed, result)
	result, text := read("memory: too much", "[Implied by deployments] memory: too much")
	assert.Equal(t, failed, result)
	assert.Contains(t, text, "set gatekeeper.expansion: true")
}
