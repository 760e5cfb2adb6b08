package syncer

import (
	"github.com/prometheus/client_golang/prometheus"
	ctrlmetrics "sigs.k8s.io/controller-runtime/pkg/metrics"

	"github.com/lockstep/lockstep/internal/render"
)

// metrics are served beside controller-runtime's own. Only the leader has values for them.
type metrics struct {
	writes                  *prometheus.CounterVec
	failures                prometheus.Counter
	blocked                 prometheus.Gauge
	quota, granted, waiting *prometheus.GaugeVec
}

func newMetrics() *metrics {
	gauge := func(name, help string, labels ...string) *prometheus.GaugeVec {
		return prometheus.NewGaugeVec(prometheus.GaugeOpts{Name: name, Help: help}, labels)
	}
	return &metrics{
		writes:   prometheus.NewCounterVec(prometheus.CounterOpts{Name: "lockstep_sync_writes_total", Help: "Objects written."}, []string{"kind", "verb"}),
		failures: prometheus.NewCounter(prometheus.CounterOpts{Name: "lockstep_sync_failed_writes_total", Help: "Writes that failed."}),
		blocked:  prometheus.NewGauge(prometheus.GaugeOpts{Name: "lockstep_sync_blocked_objects", Help: "Objects whose name another tool has taken."}),
		quota:    gauge("lockstep_budget_quota", "What a budget allows.", "budget", "resource"),
		granted:  gauge("lockstep_budget_granted", "The sum of the quotas of a budget's namespaces.", "budget", "resource"),
		waiting:  gauge("lockstep_budget_waiting_namespaces", "Namespaces whose quota is 0 for lack of room in a budget.", "budget"),
	}
}

func (m *metrics) Describe(out chan<- *prometheus.Desc) {
	for _, collector := range m.all() {
		collector.Describe(out)
	}
}

func (m *metrics) Collect(out chan<- prometheus.Metric) {
	for _, collector := range m.all() {
		collector.Collect(out)
	}
}

func (m *metrics) all() []prometheus.Collector {
	return []prometheus.Collector{m.writes, m.failures, m.blocked, m.quota, m.granted, m.waiting}
}

func (m *metrics) register() (unregister func(), err error) {
	return func() { ctrlmetrics.Registry.Unregister(m) }, ctrlmetrics.Registry.Register(m)
}

func (m *metrics) record(values *render.Resolved, o outcome) {
	m.failures.Add(float64(len(o.failures)))
	m.blocked.Set(float64(len(o.plan.Blocked)))
	waiting := map[string]int{}
	for _, grant := range o.plan.Grants {
		if grant.Waiting {
			waiting[grant.Budget]++
		}
	}
	for name, budget := range values.Budgets {
		m.waiting.WithLabelValues(name).Set(float64(waiting[name]))
		for entry, amount := range budget.Quota {
			m.quota.WithLabelValues(name, string(entry)).Set(amount.AsApproximateFloat64())
			granted := o.plan.Granted[name][entry]
			m.granted.WithLabelValues(name, string(entry)).Set(granted.AsApproximateFloat64())
		}
	}
}
