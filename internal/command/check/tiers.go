package check

import (
	"cmp"
	"fmt"
	"slices"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/lockstep/lockstep/internal/apiserver"
	"github.com/lockstep/lockstep/internal/diag"
	"github.com/lockstep/lockstep/internal/render"
)

// learnNamespace passes over one that is malformed, so that its tier counts as unknown.
func (c *Checker) learnNamespace(object *unstructured.Unstructured) {
	_ = c.namespaces.Add(object)
}

// namespace says where the values put a namespace, by what is known of its labels.
func (c *Checker) namespace(name string) render.Namespace {
	var labels map[string]string
	if known := c.namespaces[name]; known != nil {
		labels = known.Labels
	}
	return c.bundle.Namespace(name, labels)
}

// impliedLimitRange gives a namespace that is in a tier by pattern or label the defaults that the rules count on there.
func (c *Checker) impliedLimitRange(name string) (apiserver.ContainerDefaults, bool) {
	namespace := c.namespace(name)
	if namespace.By == render.Listed || len(namespace.CertainDefaults.Requests) == 0 {
		return apiserver.ContainerDefaults{}, false
	}
	defaults := asDefaults(namespace.CertainDefaults)
	defaults.Name = cmp.Or(c.options.Release, render.DefaultRelease)
	return defaults, true
}

// lacksLabels reports whether the verdict in a namespace may hang on labels that have not been seen.
func (c *Checker) lacksLabels(name string) bool {
	if name == "" || c.namespaces[name] != nil || !c.bundle.HasLabelledTiers() || c.namespace(name).Tier != "" {
		return false
	}
	for tierName, tier := range c.bundle.Tiers {
		applies := func(rule render.Rule) bool { return rule.AppliesIn(render.Namespace{Name: name, Tier: tierName}) }
		if len(tier.NamespaceLabels) > 0 && slices.ContainsFunc(c.bundle.Rules, applies) {
			return true
		}
	}
	return false
}

func unknownTier(s *Subject) diag.Error {
	return diag.Error{
		Pos:     diag.Pos{File: s.File, Line: s.Line},
		Problem: fmt.Sprintf("the labels of namespace %s may put it in a tier, and the input lacks them, so no tier's rules were applied there", s.Namespace),
		Fix:     "add its Namespace object to the input",
	}
}
