package explain

import (
	"bytes"
	"encoding/json"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"k8s.io/apimachinery/pkg/api/resource"
)

// TestAgainstRecordedServer replays 500 Pods, with their quotas and LimitRanges, that kube-apiserver 1.34.3 answered.
func TestAgainstRecordedServer(t *testing.T) {
	data, err := os.ReadFile("testdata/quota-outcomes.jsonl")
	require.NoError(t, err)
	// The recording's cluster had no default PriorityClass, which a dump of its classes tells.
	dump := ""
	for _, name := range []string{"system-node-critical", "live", "batch", "staging"} {
		dump += `{"apiVersion":"scheduling.k8s.io/v1","kind":"PriorityClass","metadata":{"name":"` + name + `"}}`
	}
	exceeded := regexp.MustCompile(`exceeded quota: (\S+), requested: (\S+), used`)

	total, decided := 0, 0
	for line := range bytes.Lines(data) {
		var c struct {
			Name, Outcome, ServerSaid string
			State, Pod                json.RawMessage
		}
		require.NoError(t, json.Unmarshal(line, &c))
		want := Blocked
		if c.Outcome == "admitted" {
			want = Fits
		}
		total++
		if got := explain(t, string(c.State)+string(c.Pod)); got.Verdict != NotEstablished {
			decided++
			assert.Equal(t, want, got.Verdict, "%s: %s", c.Name, c.ServerSaid)
		}

		got := explain(t, dump+string(c.State)+string(c.Pod))
		if got.Verdict == NotEstablished {
			assert.Contains(t, got.Findings[0].Message, "conflicting defaults", c.Name)
			continue
		}
		require.Equal(t, want, got.Verdict, "%s: %s: %v", c.Name, c.ServerSaid, got.Findings)
		if want == Blocked {
			assert.True(t, slices.ContainsFunc(got.Findings, func(f Finding) bool { return string(f.Reason) == c.Outcome }), "%s: %v", c.Name, got.Findings)
		}
		if said := exceeded.FindStringSubmatch(c.ServerSaid); said != nil {
			for requested := range strings.SplitSeq(said[2], ",") {
				name, amount, _ := strings.Cut(requested, "=")
				assert.True(t, needs(got, "ResourceQuota/"+said[1], name, resource.MustParse(amount)), "%s: %s: %v", c.Name, requested, got.Findings)
			}
		}
	}
	t.Logf("%d of %d decided", decided, total)
	assert.Equal(t, 500, total)
	assert.GreaterOrEqual(t, decided, 400)
}

// needs reports whether a finding states exactly this need.
func needs(e Explanation, source, name string, amount resource.Quantity) bool {
	pattern := regexp.MustCompile(`^(?:would exceed )?` + regexp.QuoteMeta(name) + `[: ].* needs ([^,; ]+)`)
	return slices.ContainsFunc(e.Findings, func(f Finding) bool {
		match := pattern.FindStringSubmatch(f.Message)
		return f.Source == source && match != nil && amount.Cmp(resource.MustParse(match[1])) == 0
	})
}
