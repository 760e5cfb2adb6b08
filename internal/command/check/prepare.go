package check

import (
	"fmt"
	"slices"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/lockstep/lockstep/internal/apiserver"
)

// prepare decodes the object as the server does, if it has any bearing on a rule, and reports whether it has.
func (t *trial) prepare() bool {
	object := t.document.Object
	if t.report(apiserver.Recognize(object)); t.Problems == nil {
		t.report(t.definitions.RecognizeAs(object, t.named))
	}
	kind := object.GroupVersionKind()
	_, makesPods := t.workloads[kind.GroupKind()]
	judged := makesPods || t.sees(t.resourceOf(kind).GroupResource()) || apiserver.IsPod(object) || t.with.Sees(kind, t.resourceOf(kind))
	if judged || slices.Contains(apiserver.EnvironmentKinds(), kind) {
		if t.heedVariable() {
			t.definitions.Place(object, fallbackIn(t.unit))
			return false
		}
		t.report(t.decoder.Decode(object))
	}
	t.checkAgainstRules()
	if t.isDebugSample(object) {
		// Decoding has left a null, which has() would take for a list.
		unstructured.RemoveNestedField(object.Object, "spec", "containers")
	} else if t.Problems == nil {
		t.report(t.workloads.CheckContainers(object))
	}
	if t.document.Resource.Empty() {
		t.definitions.Place(object, fallbackIn(t.unit))
	}
	if judged {
		t.report(apiserver.CheckNamespace(object))
	}
	return judged
}

// checkAgainstRules catches what makes a rule miss an object of a kind that it names.
func (t *trial) checkAgainstRules() {
	object := t.document.Object
	kind := object.GroupVersionKind().GroupKind()
	defined, definition := apiserver.DefinedBy(object)
	path := []string{"spec", "names"}
	if definition.Plural == "" {
		defined, definition, path = kind, t.definitions[kind], []string{"kind"}
	}
	for _, custom := range t.kinds {
		if problem, fix := custom.misnamed(defined, definition.Plural); problem != "" {
			t.report([]apiserver.Problem{{Fault: apiserver.BadValue, Path: path, Text: problem, Fix: fix}})
		}
		if custom.GroupKind != kind {
			continue
		}
		template := custom.Workload.Template
		for _, path := range [][]string{slices.Concat(template, []string{"spec"}), custom.Workload.Replicas, custom.Guarded} {
			t.report(apiserver.Miscased(object, path))
		}
		if stray := custom.Workload.StrayContainers(object); template != nil && stray != nil && t.Problems == nil {
			t.NotJudged = append(t.NotJudged, t.document.Error(stray, fmt.Sprintf("rule %s looks for the Pod template at %s, but the containers are at %s",
				custom.Rule, apiserver.FieldName(template), apiserver.FieldName(stray)), "correct the object, or the kind's podTemplate in the values"))
		}
	}
}
