package report

import (
	"bytes"
	"encoding/json"
	"encoding/xml"
	"errors"
	"io"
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
		"excused": [], "notJudged": [], "errors": [{"file": "c.yaml", "line": 7, "message": "broken; mend it"}], "violations": [
		{"file": "my app/a.yaml", "line": 3, "kind": "Job", "namespace": "team", "name": "a", "rule": "r", "validation": "v", "action": "deny", "via": "Pod", "message": `+string(message)+`},
		{"file": "my app/a.yaml", "line": 3, "kind": "Job", "namespace": "team", "name": "a", "rule": "s", "validation": "w", "action": "audit", "message": "s: no"},
		{"file": "", "line": 0, "kind": "Pod", "namespace": "team", "name": "live", "rule": "r", "validation": "v", "action": "warn", "message": "r: careful"}]}`,
		written(t, Options{Format: "json"}, sample()))
	assert.JSONEq(t, `{"checked": 0, "inScope": 0, "updates": 0, "denied": 0, "warned": 0, "audited": 0, "excused": [], "notJudged": [], "errors": [], "violations": []}`,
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

func TestSARIF(t *testing.T) {
	results := sample()
	results[0].Violations = results[0].Violations[1:]
	assert.JSONEq(t, `{"$schema": "https://json.schemastore.org/sarif-2.1.0.json", "version": "2.1.0", "runs": [{
		"tool": {"driver": {"name": "lockstep", "version": "v1", "rules": [
			{"id": "s/w", "shortDescription": {"text": "Admission rule s/w"}}, {"id": "r/v", "shortDescription": {"text": "Admission rule r/v"}}]}},
		"results": [
			{"ruleId": "s/w", "level": "note", "message": {"text": "Job team/a: s: no"}, "locations": [{
				"physicalLocation": {"artifactLocation": {"uri": "my%20app/a.yaml"}, "region": {"startLine": 3}},
				"logicalLocations": [{"fullyQualifiedName": "Job team/a", "kind": "resource"}]}]},
			{"ruleId": "r/v", "level": "warning", "message": {"text": "Pod team/live: r: careful"}, "locations": [{
				"logicalLocations": [{"fullyQualifiedName": "Pod team/live", "kind": "resource"}]}]}],
		"invocations": [{"executionSuccessful": false, "toolExecutionNotifications": [{"level": "error", "message": {"text": "broken; mend it"},
			"locations": [{"physicalLocation": {"artifactLocation": {"uri": "c.yaml"}, "region": {"startLine": 7}}}]}]}]}]}`,
		written(t, Options{Format: "sarif", Version: "v1"}, results))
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
