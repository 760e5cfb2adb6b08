package describe

import (
	"cmp"
	"errors"
	"regexp"
	"slices"
	"strings"

	"github.com/open-policy-agent/gatekeeper/v3/pkg/mutation/match"
	"github.com/open-policy-agent/gatekeeper/v3/pkg/wildcard"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/lockstep/lockstep/internal/engine"
)

// constraint has the parameters that policies/lib reads to find a namespace in match.yaml, tenant.yaml and exception.yaml.
type constraint struct {
	Spec struct {
		EnforcementAction string      `json:"enforcementAction"`
		Match             match.Match `json:"match"`
		Parameters        struct {
			Patterns         []string                     `json:"rule_patterns"`
			ExcludedPatterns []string                     `json:"rule_excludedPatterns"`
			TenantKey        string                       `json:"rule_tenantKey"`
			Tenants          map[string]map[string]string `json:"rule_tenants"`
			NamespaceKey     string                       `json:"rule_namespaceKey"`
			Exceptions       []entry                      `json:"rule_exceptions"`
			ExceptionsIn     map[string][]int             `json:"rule_exceptionsIn"`
		} `json:"parameters"`
	} `json:"spec"`
}

// constraintPart is nil if the namespace's name keeps it out.
func constraintPart(object *unstructured.Unstructured, namespace string) (*part, error) {
	var c constraint
	if err := runtime.DefaultUnstructuredConverter.FromUnstructured(object.Object, &c); err != nil {
		return nil, err
	}
	var failure error
	find := func(pattern string) string {
		compiled, err := regexp.Compile(cmp.Or(pattern, ".*"))
		if failure = cmp.Or(failure, err); err != nil {
			return ""
		}
		return compiled.FindString(namespace)
	}
	fits := func(pattern string) bool { return find(pattern) != "" }
	names := func(w wildcard.Wildcard) bool { return w.Matches(namespace) }
	m, params := c.Spec.Match, c.Spec.Parameters
	if len(m.Namespaces) > 0 && !slices.ContainsFunc(m.Namespaces, names) || slices.ContainsFunc(m.ExcludedNamespaces, names) ||
		slices.ContainsFunc(params.Patterns, func(pattern string) bool { return !fits(pattern) }) || slices.ContainsFunc(params.ExcludedPatterns, fits) {
		return nil, failure
	}

	action := strings.Replace(cmp.Or(c.Spec.EnforcementAction, engine.Deny), "dryrun", engine.Audit, 1)
	p := &part{object: object, action: action, tenant: params.Tenants[find(params.TenantKey)]}
	p.selectors = append(p.selectors, m.NamespaceSelector)
	for _, kinds := range m.Kinds {
		p.kinds = append(p.kinds, kinds.Kinds...)
	}
	positions, hasRow := params.ExceptionsIn[find(params.NamespaceKey)]
	if !hasRow {
		positions = params.ExceptionsIn["*"]
	}
	if len(params.ExceptionsIn) == 0 {
		p.exceptions = params.Exceptions
	}
	for _, i := range positions {
		if i < 0 || i >= len(params.Exceptions) {
			return nil, errors.New("rule_exceptionsIn refers to an exception that rule_exceptions lacks")
		}
		p.exceptions = append(p.exceptions, params.Exceptions[i])
	}
	p.exceptions = slices.DeleteFunc(p.exceptions, func(e entry) bool { return !fits(e.first("namespaces")) })
	return p, failure
}
