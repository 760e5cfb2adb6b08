package doctor

import (
	"context"
	"fmt"
	"slices"
	"strings"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/lockstep/lockstep/internal/dryrun"
	"github.com/lockstep/lockstep/internal/engine"
	"github.com/lockstep/lockstep/internal/feature"
	"github.com/lockstep/lockstep/internal/kube"
)

// inCRD stands beside the engines' names for a guard that `render --engine crd` has put into a CRD.
const inCRD = "crd"

// checkGuards looks for the rule in the CRDs of its kinds.
func (e *exam) checkGuards(ctx context.Context, r rule, f *findings) error {
	var differences []string
	possible := false
	for _, kind := range r.Kinds {
		if kind.Preset != "" {
			continue
		}
		name := kind.Resource + "." + kind.Group
		definition, err := e.definition(ctx, name)
		switch action := kube.Unauthorized(err); {
		case action != "":
			if len(f.Engines) == 0 && !f.hidden {
				f.gap("not checked: whether a CRD carries the rule, because you may not %s", action)
			}
			return nil
		case apierrors.IsNotFound(err):
			differences = append(differences, fmt.Sprintf("not installed: %s has no CRD to carry the rule", kind.Kind.Kind))
			continue
		case err != nil:
			return fmt.Errorf("cannot read the CRD %s: %w", name, e.client.Explain(err))
		}
		c := e.plan.compare(r, definition)
		f.guardMessages, possible = append(f.guardMessages, c.Messages...), possible || c.Possible
		if c.Difference != "" {
			differences = append(differences, fmt.Sprintf("different from the values: in the CRD %s, %s", name, c.Difference))
		}
	}

	carried, dropped := len(f.guardMessages) > 0, e.engineFeature(inCRD).No()
	if dropped && (carried || possible && e.features.Engine() == "none") {
		f.gap("engine not enforcing: %s: this cluster drops or ignores a guard in a CRD", feature.CRDValidationRules)
	}
	if !carried {
		return nil
	}
	f.Engines = append(f.Engines, inCRD)
	for _, gap := range differences {
		f.gap("%s", gap)
	}
	if len(differences) == 0 && !dropped {
		f.sound = append(f.sound, inCRD)
		f.checked("installed in the CRD, as the values render")
	}
	return nil
}

func (e *exam) definition(ctx context.Context, name string) (*apiextensionsv1.CustomResourceDefinition, error) {
	stored, err := e.client.Dynamic.Resource(apiextensionsv1.SchemeGroupVersion.WithResource("customresourcedefinitions")).Get(ctx, name, metav1.GetOptions{})
	if err != nil {
		return nil, err
	}
	definition := &apiextensionsv1.CustomResourceDefinition{}
	return definition, runtime.DefaultUnstructuredConverter.FromUnstructured(stored.Object, definition)
}

// guardObjections finds the rule's guards in a refusal. A CRD's rules are part of validation, and come before both engines.
func (f *findings) guardObjections(v dryrun.Verdict) []dryrun.Objection {
	i := slices.IndexFunc(f.guardMessages, func(message string) bool {
		return apierrors.IsInvalid(v.Refusal) && !v.Denied() && strings.Contains(v.Refusal.Error(), message)
	})
	if i < 0 {
		return nil
	}
	return []dryrun.Objection{{Engine: inCRD, Action: engine.Deny, Message: f.guardMessages[i]}}
}
