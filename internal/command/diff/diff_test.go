package diff

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"helm.sh/helm/v4/pkg/chart/v2/loader"

	"github.com/lockstep/lockstep/internal/chartmeta"
)

const base = `
tiers:
  usual: {quota: {pods: 24, requests.cpu: 8}}
tenants:
  team-a: {tier: usual}
rules:
  bounds: {policy: worker-bounds, match: {tiers: [usual]}, params: {limits: {max: {memory: 8Gi}}}}
`

func compare(t *testing.T, old, current string) (report *Report, before, after *Side) {
	before, err := load(t, loader.MergeMaps(parse[tree](base), parse[tree](old)))
	require.NoError(t, err)
	after, err = load(t, loader.MergeMaps(parse[tree](base), parse[tree](current)))
	require.NoError(t, err)
	report, err = Compare(t.Context(), before, after, today)
	require.NoError(t, err)
	return report, before, after
}

func TestChanges(t *testing.T) {
	bounds := func(rule string) string { return "rules: {bounds: {" + rule + "}}" }
	excused := func(keys ...string) string {
		text := "exceptions:"
		for i, more := range keys {
			text += fmt.Sprintf("\n  e%d: {rules: [bounds], namespaces: [team-a], reason: big, %s}", i, more)
		}
		return text
	}
	upTo := func(memory string) string { return "params: {limits: {max: {memory: " + memory + "}}}" }
	const budget = "rules: {budget: {policy: tenant-quota}}\n"
	for _, c := range []struct{ before, after, want string }{
		{"", "engine: auto\ntiers: {usual: {quota: {requests.cpu: null, cpu: 8000m}}}\n" + bounds("help: ask, match: {tiers: null, namespaces: [team-a]}, "+upTo("8192Mi")), ""},
		{excused("names: [a, b]"), excused("names: [b]", "names: [a]", "until: '2029-01-01'", upTo("4Gi")), ""},
		{"", bounds("params: {limits: {max: {memory: 80Gi, cpu: 2}}}"), "bounds both: limits.max.cpu is newly set to 2. limits.max.memory goes from 8Gi to 80Gi."},
		{"", bounds("params: {containers: [game]}"), "bounds both: containers goes from [] to [game]."},
		{bounds("params: {requests: {max: {memory: 9Gi}}}"), bounds("params: {requests: {max: {memory: 10Gi}}}"),
			"bounds unknown: requests.max.memory goes from 9Gi to 10Gi. The change cannot tighten the rule. It may loosen it, but no object was found that shows that."},
		{bounds("action: warn"), "actionOverride: audit", "bounds loosens: The action goes from warn to audit."},
		{bounds("match: {labels: {app: a}}"), bounds("match: {labels: {app: b}}"), "bounds both: match.labels goes from app=a to app=b."},
		{bounds("exempt: {users: [ci-a]}"), bounds("exempt: {users: [ci-*], kinds: [CronJob]}"), "bounds loosens: exempt.users gains ci-*. The rule no longer judges cronjobs.batch."},
		{bounds("match: {namespaces: [pr-*]}"), bounds("match: {namespaces: [pr-*]}, exempt: {namespaces: ['*-dev']}"), "bounds loosens: The rule no longer applies in pr-*-dev."},
		{"", "tiers: {usual: {namespaceLabels: {tier: gold}}}\ncreate: {quotas: false}",
			"bounds tightens: The rule now applies in namespaces labelled tier=gold.|quota loosens: pods of 24 is removed in team-a. requests.cpu of 8 is removed in team-a."},
		{"", "workloads: [argo-rollouts]", "bounds tightens: The rule now judges rollouts.argoproj.io."},
		{"", excused("names: [world], containers: [game], " + upTo("16Gi")),
			"bounds loosens: The exception e0 now applies in team-a. It has containers [game], names [world], params.limits.max.memory 16Gi, and the reason big."},
		{excused(upTo("16Gi")), excused(upTo("12Gi")), "bounds tightens: For the exception e0, params.limits.max.memory goes from 16Gi to 12Gi in team-a."},
		{excused("until: '2030-06-01'"), excused("until: '2031-06-01'"), "bounds loosens: For the exception e0, until goes from 2030-06-01 to 2031-06-01 in team-a."},
		{excused(""), excused("asIs: true"), "bounds tightens: For the exception e0, asIs is newly set to true in team-a."},
		{budget, budget + "tenants: {team-a: {quota: {pods: 48, services: 1}}}", "budget unknown: The quota's pods goes from 24 to 48 in team-a. The quota's services is newly set to 1 in team-a. " +
			"The change loosens the rule. It may also tighten it, but no object was found that shows that.|quota both: pods goes from 24 to 48 in team-a. services is newly set to 1 in team-a."},
		{"", "tiers: {usual: {podDefaults: {runtimeClassName: gvisor}, networkPolicy: {podSelector: {}}}}\nengine: rego",
			`podDefaults unknown: The Pod default runtimeClassName is newly set to gvisor in team-a.|networkPolicy unknown: The NetworkPolicy is newly set to {"podSelector":{},"policyTypes":["Ingress"]} in team-a.|` +
				"settings unknown: engine goes from auto to rego."},
		{"tiers: {usual: {containerDefaults: {requests: {memory: 1Gi}, limits: {memory: 1Gi}}}}", "tiers: {usual: {containerDefaults: {requests: {memory: 1Gi}, limits: {memory: 2Gi}}}}",
			"bounds unknown: The default limits.memory goes from 1Gi to 2Gi in team-a. The change loosens the rule. It may also tighten it, but no object was found that shows that.|" +
				"containerDefaults loosens: The default limits.memory goes from 1Gi to 2Gi in team-a."},
		{"", "tiers: {usual: {containerDefaults: {limits: {ephemeral-storage: 1Gi}}}}",
			"containerDefaults tightens: The default requests.ephemeral-storage is newly set to 1Gi in team-a. The default limits.ephemeral-storage is newly set to 1Gi in team-a."},
		{"tiers: {usual: {containerDefaults: {requests: {cpu: 1}}}}", "", "containerDefaults both: The default requests.cpu of 1 is removed in team-a."},
		{"tiers: {usual: {podDefaults: {nodeSelector: {pool: a}}}}", "tiers: {usual: {podDefaults: {tolerations: [{key: spot, operator: Exists}]}}}",
			"podDefaults loosens: The Pod default nodeSelector.pool of a is removed in team-a. The list of default tolerations gains key=spot;operator=Exists in team-a."},
		{excused(""), excused("") + "\n" + bounds(upTo("1Gi")), ""},
		{"budgets: {all: {namespaces: [team-*], quota: {pods: 50}}}", "budgets: {all: {namespaces: [team-*], quota: {pods: 60}}}", "budgets loosens: For the budget all, pods goes from 50 to 60."},
		{"rules: {owned: {policy: required-labels, params: {labels: {team: a}}}}", "rules: {owned: {policy: required-labels, params: {labels: {team: a|b}}}}",
			"owned unknown: labels.team goes from a to a|b. Regular expressions are not compared."},
	} {
		report, before, after := compare(t, c.before, c.after)
		assert.Equal(t, c.want, strings.Join(each(report.Changes, func(c Change) string { return c.Rule + c.Subject + " " + c.Direction + ": " + c.Summary }), "|"))
		for _, change := range report.Changes {
			if change.Rule != "" && change.Direction != Unknown {
				assert.Equal(t, declared(change.Direction), confirm(t, change, before, after), c.want)
			}
		}
	}
}

func TestAWitnessFitsTheOtherRules(t *testing.T) {
	const others = `
tiers: {usual: {quota: {limits.memory: 32Gi}}}
rules:
  budget: {policy: tenant-quota}
  images: {policy: allowed-images, params: {registries: [example.net], tags: digest}}
`
	report, _, _ := compare(t, others, others+"  bounds: {params: {limits: {max: {memory: 80Gi}}}}")
	require.Len(t, report.Changes, 1)
	assert.Equal(t, `bounds: container "canary" memory limit 10Gi exceeds 8Gi`, report.Changes[0].Verdicts[0].Message)
	assert.Empty(t, report.Changes[0].Verdicts[0].AlsoRefusedBy)

	report, _, _ = compare(t, "rules: {twin: {policy: worker-bounds, match: {tiers: [usual]}, params: {limits: {max: {memory: 8Gi}}}}}",
		"rules: {twin: {policy: worker-bounds, match: {tiers: [usual]}, params: {limits: {max: {memory: 9Gi}}}}}")
	require.Len(t, report.Changes, 1)
	assert.Equal(t, []string{"bounds"}, report.Changes[0].Verdicts[0].AlsoRefusedBy)
}

func TestOneEntryAmongManyHasAWitness(t *testing.T) {
	registries := func(count int) string {
		names := each(newDice(1).Perm(600)[:count], func(i int) string { return fmt.Sprintf("r%d.example.com", i) })
		return "rules: {images: {policy: allowed-images, params: {tags: digest, registries: [" + strings.Join(names, ", ") + "]}}}"
	}
	report, _, _ := compare(t, registries(599), registries(600))
	require.Len(t, report.Changes, 1)
	assert.Equal(t, chartmeta.Loosens, report.Changes[0].Direction)
	assert.Empty(t, report.Notes)
}

func TestListsAreComparedByWhatTheyAllow(t *testing.T) {
	images := parameter{Direction: chartmeta.Direction{More: chartmeta.Loosens, Empty: chartmeta.AllowsAny, As: chartmeta.AsImages}}
	ports := parameter{Items: "portRange", Direction: chartmeta.Direction{More: chartmeta.Loosens}}
	for _, c := range []struct {
		parameter
		before, after string
		want          ways
	}{
		{images, "", "example.com", tighter},
		{images, "example.com", "", looser},
		{images, "nginx example.com", "Example.com example.com/games index.docker.io/library/nginx", looser},
		{images, "example.com/games", "example.com/games/ example.com/games: example.com/games@", 0},
		{images, "example.com/games", "example.com/games-old", either},
		{ports, "7000-8000", "7501-8000 7000-7500", 0},
		{ports, "70-80", "70-79", tighter},
		{parameter{}, "a", "a b", unknown},
	} {
		found := &findings{}
		found.add(nil, c.compareLists("list", strings.Fields(c.before), strings.Fields(c.after))...)
		assert.Equal(t, c.want, found.ways(), "from %s to %s", c.before, c.after)
	}
}

func TestTooManyCombinationsOfPatternsAreRefused(t *testing.T) {
	_, err := unnamedFor(each(strings.Split("abcdefghijklmnop", ""), func(letter string) string { return "*" + letter + "*" }))
	assert.ErrorContains(t, err, "use fewer patterns that start with a *")
}

func TestTextStaysTextInMarkdown(t *testing.T) {
	for text, want := range map[string]string{
		"limits.max.memory goes from 8Gi to 80Gi.":       "limits.max.memory goes from 8Gi to 80Gi.",
		"in pr-* and *-dev.":                             "in `pr-*` and `*-dev`.",
		"ask @all about #1, :smile: www.example.com":     "ask `@all` about `#1`, `:smile`: `www.example.com`",
		"<img src=x> [a](https://example.com) &amp; $x$": "`<img` `src=x>` `[a](https://example.com`) `&amp`; `$x$`",
		"a `b` ``\n# c":                                  "a `` `b` `` ``` ``\\n# ``` c",
	} {
		assert.Equal(t, want, inert(text))
	}
	report, _, _ := compare(t, "", "rules: {bounds: {help: '``` </details>', params: {limits: {max: {memory: 1Gi}}}}}")
	text, err := report.Format("markdown")
	require.NoError(t, err)
	assert.Regexp(t, "(?s)\n````yaml\n# bounds: [^\n]*``` </details>\n.*\n````\n\n</details>\n$", string(text))
}
