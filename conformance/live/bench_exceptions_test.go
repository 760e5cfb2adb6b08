//go:build live

package live

import (
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/lockstep/lockstep/internal/testrig/controlplane"
)

func excusedNamespace(i int) string { return fmt.Sprint("excused-", i) }

// exceptionValues have one rule for all namespaces, and n exceptions that each give a namespace a bound of its own.
func exceptionValues(b *testing.B, n int) string {
	values := "rules: {memory: {policy: worker-bounds, params: {limits: {max: {memory: 8Gi}}}}}\nexceptions: {\n"
	for i := range n {
		values += fmt.Sprintf("  big-%d: {rules: [memory], namespaces: [%s], reason: a large world, params: {limits: {max: {memory: %dGi}}}},\n", i, excusedNamespace(i), 10+i)
	}
	return tempFile(b, values+"  }\n")
}

// excuses wants the last of n exceptions in force, and the rule in force elsewhere.
func (s *site) excuses(b *testing.B, n int) {
	s.CreateNamespaces(b, excusedNamespace(n-1))
	assertAdmitted(b, s.ask(b, mixPod(b, excusedNamespace(n-1), "new", fmt.Sprint(9+n, "Gi"))))
	require.True(b, s.ask(b, mixPod(b, excusedNamespace(n-1), "new", fmt.Sprint(10+n, "Gi"))).Denied())
	require.True(b, s.ask(b, mixPod(b, "default", "new", "9Gi")).Denied())
}

// BenchmarkExceptions times a good Pod in a namespace that no exception names, on a server whose rule has 50
// exceptions with `params`, against one whose rule has none.
func BenchmarkExceptions(b *testing.B) {
	const count = 50
	none, many := startContender(b), startContender(b)
	for _, engine := range none.engines() {
		b.Run(engine, func(b *testing.B) {
			var trials []*trial
			for i, side := range []*contender{none, many} {
				side.replace(b, engine, admissionObjects(b, mustLockstep(b, "render", "--engine", engine, "-f", exceptionValues(b, i*count))))
				trials = append(trials, side.trial(mixPod(b, "default", "new", "1Gi"), nil, false))
			}
			many.excuses(b, count)
			race(b, trials)
			b.ReportMetric(trials[0].median(), "ms/none")
			b.ReportMetric(trials[1].median()/trials[0].median(), "50/none")
		})
	}
}

// BenchmarkInstall times one `helm install` of a rule with 500 such exceptions, until all are in force. It does so once,
// however many rounds are asked for.
func BenchmarkInstall(b *testing.B) {
	const count = 500
	for _, engine := range releaseEngines(b) {
		var took time.Duration
		b.Run(engine, func(b *testing.B) {
			if took == 0 {
				s := startWithOnly(b, engine)
				h := s.helm(b, controlplane.Programs(b, "helm")[0], engine)
				if engine == "rego" {
					h.installTemplates(b)
				}
				started := time.Now()
				h.install(b, exceptionValues(b, count))
				took = time.Since(started)
				s.excuses(b, count)
			}
			b.ReportMetric(0, "ns/op")
			b.ReportMetric(took.Seconds(), "s/install")
		})
	}
}
