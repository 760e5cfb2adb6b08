package report

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/lockstep/lockstep/internal/command/check"
	"github.com/lockstep/lockstep/internal/command/survey"
)

const markup = `</title><img src="x">`

func assertSelfContained(t *testing.T, page string) {
	assert.True(t, strings.HasSuffix(page, "</html>\n"))
	assert.Contains(t, page, "&lt;img")
	assert.NotRegexp(t, `<img|<link|href=|url\(|https?:|NaN|Inf|ZgotmplZ`, page)
}

func TestCheckPage(t *testing.T) {
	var page strings.Builder
	out := New(&page, Options{Format: "html", Clusters: []string{markup, "clean"}})
	violation := check.Violation{Rule: "bounds", Action: "deny", Message: markup}
	require.NoError(t, out.Add(check.Result{
		Subject: &check.Subject{Cluster: markup, Namespace: "a", Name: markup}, InScope: true,
		Violations: []check.Violation{violation, violation}, Excused: []check.Excused{{Violation: violation, Reason: markup}},
	}))
	require.NoError(t, out.Close())
	assertSelfContained(t, page.String())
	cells := strings.NewReplacer(`</td><td class="number">`, " ").Replace(page.String())
	for _, row := range []string{"bounds 2 0 0 1", "a 2 0 0 1", "clean 0 0 0 0"} {
		assert.Contains(t, cells, "<td>"+row+"</td>")
	}
}

// crowdedPage has one cause in 30 workloads, and three that differ from it in their message, their rule or their action.
func crowdedPage(t *testing.T) string {
	var page strings.Builder
	out := New(&page, Options{Format: "html", Version: "v0.3.0"})
	add := func(namespace, name, rule, action, message string) {
		require.NoError(t, out.Add(check.Result{
			Subject: &check.Subject{File: namespace + ".yaml", Line: 1, Kind: "Deployment", Namespace: namespace, Name: name}, InScope: true,
			Violations: []check.Violation{{Rule: rule, Action: action, Message: rule + ": " + message}},
		}))
	}
	const tooLarge = `container "game" memory limit 16Gi exceeds 8Gi`
	add("team-a", "lobby", "bounds", "warn", tooLarge)
	add("team-a", "proxy", "bounds", "deny", `container "envoy" has no memory limit`)
	add("team-b", "arena", "small", "deny", tooLarge)
	for i := range 30 {
		add([]string{"team-a", "team-b", "team-c"}[i%3], fmt.Sprintf("world-%02d", i), "bounds", "deny", tooLarge)
	}
	require.NoError(t, out.Close())
	return page.String()
}

func TestCheckPageGroupsFindings(t *testing.T) {
	_, table, _ := strings.Cut(crowdedPage(t), `<table id="rows">`)
	var objects []int
	for _, row := range strings.Split(table, "<tr><td")[1:] {
		objects = append(objects, strings.Count(row, "<li>"))
	}
	assert.Equal(t, []int{30, 1, 1, 1}, objects)
	assert.Equal(t, 3, strings.Count(table, "16Gi exceeds 8Gi"))
}

func TestSurveyPage(t *testing.T) {
	spread := survey.Spread{Holder: &survey.Holder{Owner: markup}, Bounds: []survey.Bound{{Rule: markup, Side: "max", Value: resource.MustParse("1Gi")}}}
	for _, value := range []string{"0", "1Gi", "1025Mi"} {
		spread.Bins = append(spread.Bins, survey.Bin{Value: resource.MustParse(value), Count: 2})
	}
	assert.Equal(t, 2, newPlot(spread).Past, "what is at a bound is within it")

	use := survey.Use{Used: resource.MustParse("1"), Hard: &resource.Quantity{}}
	var page strings.Builder
	require.NoError(t, Survey(&page, &survey.Report{
		Cluster: markup, Uncovered: []string{markup}, Tiers: []survey.Tier{{Name: markup, Pods: 6, Resources: []survey.Spread{spread}}},
		Tenants: []survey.Tenant{{Namespace: markup, Use: []survey.Use{use, use, use, use}}},
	}, Options{Format: "html"}))
	assertSelfContained(t, page.String())
	assert.Contains(t, page.String(), "1/0, over")
}
