//go:build live

package live

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/util/workqueue"
)

// Of the mixed cluster's 10,000 tenants, the first are listed by name, the next match a pattern, and the rest have a label.
const (
	mixedNamed, mixedPatterned, mixedTenants = 1000, 5500, 10000

	mixedTier = `tiers: {standard: {namespaces: ["pr-*"], namespaceLabels: {example.com/tier: standard}}}`
)

func mixedNamespace(i int) metav1.ObjectMeta {
	switch {
	case i < mixedNamed:
		return metav1.ObjectMeta{Name: tenantName(i)}
	case i < mixedPatterned:
		return metav1.ObjectMeta{Name: fmt.Sprint("pr-", i)}
	default:
		return metav1.ObjectMeta{Name: fmt.Sprint("team-", i), Labels: map[string]string{"example.com/tier": "standard"}}
	}
}

// BenchmarkTenants times an admitted Pod under the example's rules on three like clusters: with 5 named tenants, with
// 5,000 that each have their own quota, and with 10,000 that are mostly in their tier by pattern or label.
func BenchmarkTenants(b *testing.B) {
	few, many, mixed := startContender(b), &contender{site: startWithTenants(b)}, startContender(b)
	few.CreateNamespaces(b, tenantName(4))
	workqueue.ParallelizeUntil(b.Context(), 8, mixedTenants, func(i int) {
		_, err := mixed.Typed.CoreV1().Namespaces().Create(b.Context(), &corev1.Namespace{ObjectMeta: mixedNamespace(i)}, metav1.CreateOptions{})
		assert.NoError(b, err)
	})
	rulesOnly := tempFile(b, "create: {quotas: false, containerDefaults: false}")
	values := map[*contender][]string{
		few:   {"-f", tenantValues(b, 5)},
		many:  {"-f", tenantValues(b, manyTenants)},
		mixed: {"-f", tenantValues(b, mixedNamed), "-f", tempFile(b, mixedTier)},
	}
	tenants := []struct {
		*contender
		name, namespace string
	}{
		{few, "5", tenantName(4)},
		{many, "5000-named", tenantName(manyTenants / 2)},
		{mixed, "10000-named", tenantName(4)},
		{mixed, "10000-pattern", mixedNamespace(mixedNamed).Name},
		{mixed, "10000-label", mixedNamespace(mixedPatterned).Name},
	}

	for _, engine := range few.engines() {
		for side, files := range values {
			rendered := mustLockstep(b, append([]string{"render", "--engine", engine, "-f", rulesOnly}, files...)...)
			side.replace(b, engine, admissionObjects(b, rendered))
		}
		b.Run(engine, func(b *testing.B) {
			var trials []*trial
			for _, tenant := range tenants {
				refused := tenant.ask(b, mixPod(b, tenant.namespace, "new", "9Gi"))
				require.True(b, refused.Denied(), "the rules cover %s", tenant.namespace)
				require.Equal(b, engine, refused.Objections[0].Engine)
				trials = append(trials, tenant.trial(mixPod(b, tenant.namespace, "new", "1Gi"), nil, false))
			}
			race(b, trials)
			b.ReportMetric(trials[0].median(), "ms/5")
			for i := 1; i < len(trials); i++ {
				b.ReportMetric(trials[i].median()/trials[0].median(), tenants[i].name+"/5")
			}
		})
	}
}
