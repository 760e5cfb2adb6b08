package report

import (
	"bytes"
	"encoding/json"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/lockstep/lockstep/internal/command/check"
	"github.com/lockstep/lockstep/internal/diag"
)

const awkward = "r: <a & \"b\"> ]]> \x1b[2J\n"

func sample() []check.Result {
	return []check.Result{
		{Subject: &check.Subject{File: "my app/a.yaml", Line: 3, Kind: "Job", Namespace: "team", Name: "a"}, InScope: true, Violations: []check.Violation{
			{Rule: "r", Validation: "v", Action: "deny", Message: awkward, Via: "Pod"}, {Rule: "s", Validation: "w", Action: "audit", Message: "s: no"},
		}},
		{Subject: &check.Subject{Kind: "Pod", Namespace: "team", Name: "live"}, InScope: true, Violations: []check.Violation{
			{Rule: "r", Validation: "v", Action: "warn", Message: "r: careful"},
		}},
		{Subject: &check.Subject{File: "b.yaml", Line: 1, Kind: "Namespace", Name: "team"}},
		{Problems: diag.List{{Pos: diag.Pos{File: "c.yaml", Line: 7}, Problem: "broken", Fix: "mend it"}}},
	}
}

func written(t *testing.T, o Options, results []check.Result) string {
	var out bytes.Buffer
	c := New(&out, o)
	for _, r := range results {
		require.NoError(t, c.Add(r))
	}
	require.NoError(t, c.Close())
	return out.String()
}

func TestText(t *testing.T) {
	assert.Equal(t, `my app/a.yaml:3: deny: Job team/a (its Pod): r: <a & "b"> ]]> \x1b[2J\n
my app/a.yaml:3: audit: Job team/a: s: no
warn: Pod team/live: r: careful
3 objects checked, 2 in scope of a rule: 1 denied, 1 warned, 1 error in the input
`, written(t, Options{Format: "text"}, sample()))
	assert.Contains(t, written(t, Options{Format: "text", Colour: true}, sample()), ": \x1b[1;31mdeny\x1b[0m: ")
	assert.False(t, WantsColour(&bytes.Buffer{}))
}

func TestJSON(t *testing.T) {
	message, err := json.Marshal(awkward)
	require.NoError(t, err)
	assert.JSONEq(t, `{"checked": 3, "inScope": 2, "updates": 0, "denied": 1, "warned": 1, "audited": 0,
		"excused": [], "notJudged": [], "uncovered": [], "errors": [{"file": "c.yaml", "line": 7, "message": "broken; mend it"}], "violations": [
		{"file": "my app/a.yaml", "line": 3, "kind": "Job", "namespace": "team", "name": "a", "rule": "r", "validation": "v", "action": "deny", "via": "Pod", "message": `+string(message)+`},
		{"file": "my app/a.yaml", "line": 3, "kind": "Job", "namespace": "team", "name": "a", "rule": "s", "validation": "w", "action": "audit", "message": "s: no"},
		{"file": "", "line": 0, "kind": "Pod", "namespace": "team", "name": "live", "rule": "r", "validation": "v", "action": "warn", "message": "r: careful"}]}`,
		written(t, Options{Format: "json"}, sample()))
	assert.JSONEq(t, `{"checked": 0, "inScope": 0, "updates": 0, "denied": 0, "warned": 0, "audited": 0, "excused": [], "notJudged": [], "uncovered": [], "errors": [], "violations": []}`,
		written(t, Options{Format: "json"}, nil))
}

func TestJUnit(t *testing.T) {
	var got struct {
		Tests    int         `xml:"tests,attr"`
		Failures int         `xml:"failures,attr"`
		Errors   int         `xml:"errors,attr"`
		Cases    []junitCase `xml:"testsuite>testcase"`
	}
	require.NoError(t, xml.Unmarshal([]byte(written(t, Options{Format: "junit"}, sample())), &got))
	assert.Equal(t, []int{4, 1, 1}, []int{got.Tests, got.Failures, got.Errors})
	assert.Equal(t, strings.ReplaceAll(awkward, "\x1b", "\ufffd"), got.Cases[0].Failure.Message, "XML cannot hold an escape character")
	assert.Equal(t, "warn: Pod team/live: r: careful", got.Cases[1].Output)
	assert.NotNil(t, got.Cases[2].Skipped)
	assert.Equal(t, "c.yaml:7: broken; mend it", got.Cases[3].Error.Text)

	assert.Contains(t, written(t, Options{Format: "junit", Strict: true}, sample()), `failures="2"`)
}

func TestJUnitCasesHaveUniqueNames(t *testing.T) {
	var got struct {
		Cases []junitCase `xml:"testsuite>testcase"`
	}
	require.NoError(t, xml.Unmarshal([]byte(written(t, Options{Format: "junit"}, slices.Concat(sample(), sample()))), &got))
	names := map[string]bool{}
	for _, c := range got.Cases {
		names[c.Name] = true
	}
	assert.Len(t, names, 8)
	assert.True(t, names["Job team/a (2)"])
}

type sarifRun struct {
	Results     []sarifResult
	Invocations []sarifInvocation
}

func sarifOf(t *testing.T, results []check.Result) sarifRun {
	var log struct{ Runs []sarifRun }
	require.NoError(t, json.Unmarshal([]byte(written(t, Options{Format: "sarif", RulesFile: "platform/values.yaml"}, results)), &log))
	require.True(t, log.Runs[0].Invocations[0].Successful, "GitHub refuses a run that has failed")
	return log.Runs[0]
}

func TestEachSARIFResultIsInAFile(t *testing.T) {
	results := append(sample(), check.Result{
		NotJudged: diag.List{{Pos: diag.Pos{File: "chart/Chart.yaml"}, Problem: "remote"}},
		Effects:   &check.Effects{OverQuota: []check.OverQuota{{Namespace: "team", Resource: "pods"}}},
	})
	var got []string
	for _, r := range sarifOf(t, results).Results {
		at := r.Locations[0].Physical
		got = append(got, fmt.Sprint(r.Level, " ", r.RuleID, " ", at.Artifact.URI, ":", at.Region.StartLine))
	}
	assert.Equal(t, []string{
		"error r/v my%20app/a.yaml:3", "error lockstep/unreadable c.yaml:7", "error lockstep/not-judged chart/Chart.yaml:1",
		"error ResourceQuota/over-quota platform/values.yaml:1", "warning r/v platform/values.yaml:1", "note s/w my%20app/a.yaml:3",
	}, got)
	assert.Equal(t, "lockstep/no-rule-applied", sarifOf(t, nil).Results[0].RuleID)
}

func TestASARIFFingerprintOutlivesAnEdit(t *testing.T) {
	edited := sample()
	edited[0].Subject.Line, edited[0].Violations[0].Message = 30, "r: another value"
	before, after := sarifOf(t, sample()).Results, sarifOf(t, slices.Concat(edited, edited)).Results
	assert.Equal(t, before[0].Fingerprints.Hash, after[0].Fingerprints.Hash)
	hashes := map[string]bool{}
	for _, r := range after {
		hashes[r.Fingerprints.Hash] = true
	}
	assert.Len(t, hashes, len(after))
}

func TestSARIFKeepsTheGravestResultsWithinGitHubsLimit(t *testing.T) {
	run := sarifOf(t, append(slices.Repeat(sample()[1:2], 25_001), sample()[0]))
	assert.Len(t, run.Results, 25_000)
	assert.Equal(t, "error", run.Results[0].Level)
	assert.Contains(t, run.Invocations[0].Notifications[0].Message.Text, "3 of 25003 results are left out")
}

func TestNamespacesShareAnExceptionOnlyForTheSameNames(t *testing.T) {
	var results []check.Result
	for _, who := range [][2]string{{"a", "web"}, {"b", "web"}, {"c", "db"}} {
		results = append(results, check.Result{
			Subject: &check.Subject{Namespace: who[0]}, Culprits: []check.Culprit{{Rule: "r", Validation: "v", Name: who[1]}},
		})
	}
	assert.YAMLEq(t, `exceptions:
  a-r: {rules: [r], namespaces: [a, b], names: [web], validations: [v], asIs: true, reason: why}
  c-r: {rules: [r], namespaces: [c], names: [db], validations: [v], asIs: true, reason: why}`,
		written(t, Options{Format: "exceptions", Reason: "why"}, results))
}

func TestAFailedWriteIsReported(t *testing.T) {
	full := errors.New("disk full")
	reader, writer := io.Pipe()
	require.NoError(t, reader.CloseWithError(full))
	for _, format := range Formats() {
		c := New(writer, Options{Format: format})
		require.NoError(t, c.Add(sample()[0]))
		assert.ErrorIs(t, c.Close(), full, format)
	}
}
