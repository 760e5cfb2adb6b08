package doctor

import (
	"crypto/sha256"
	"fmt"
	"maps"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/lockstep/lockstep/internal/chartmeta"
	"github.com/lockstep/lockstep/internal/render"
)

const releaseLabel = "app.kubernetes.io/instance"

// releaseOf reads the release from the name of a rule's object. The label is only the last resort, because Argo CD
// and Kustomize write their own value into it.
func releaseOf(o *unstructured.Unstructured) string {
	name, rule := o.GetName(), o.GetLabels()[chartmeta.RuleLabel]
	for end, c := range name {
		if (c == '.' || c == '-') && plainName(name[:end], rule) == name {
			return name[:end]
		}
	}
	// The name of any other part of the rule goes on after the rule's.
	if end := strings.LastIndex(name, "."+rule+"."); end > 0 {
		return name[:end]
	}
	return o.GetLabels()[releaseLabel]
}

// plainName mirrors the chart's _parts.tpl.
func plainName(release, rule string) string {
	name := release + "." + rule
	if len(name) <= 63 {
		return name
	}
	sum := sha256.Sum256([]byte(name))
	return fmt.Sprintf("%s-%x", strings.Trim(name[:54], ".-"), sum[:4])
}

// findRelease picks the installed release that has most of the rules. A tie goes to the default name, or is an error.
func findRelease(installed map[string]*listing, rules []rule) (string, error) {
	has := map[string]map[string]bool{}
	for _, l := range installed {
		for _, o := range l.objects {
			release, name := releaseOf(o), o.GetLabels()[chartmeta.RuleLabel]
			if slices.ContainsFunc(rules, func(r rule) bool { return r.Name == name }) {
				if has[release] == nil {
					has[release] = map[string]bool{}
				}
				has[release][name] = true
			}
		}
	}
	var best []string
	for _, release := range slices.Sorted(maps.Keys(has)) {
		switch {
		case best == nil || len(has[release]) > len(has[best[0]]):
			best = []string{release}
		case len(has[release]) == len(has[best[0]]):
			best = append(best, release)
		}
	}
	switch {
	case best == nil || slices.Contains(best, render.DefaultRelease):
		return render.DefaultRelease, nil
	case len(best) > 1:
		return "", fmt.Errorf("the releases %s all have these rules; choose one with --release", strings.Join(best, ", "))
	default:
		return best[0], nil
	}
}
