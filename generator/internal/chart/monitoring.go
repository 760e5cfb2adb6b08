package chart

func monitoringSchema() *schema {
	return record("Alerts and a dashboard, from the API server's and Gatekeeper's own metrics.", map[string]*schema{
		"enabled":   {Type: one("boolean"), Description: "true adds a PrometheusRule, and a ConfigMap with a Grafana dashboard."},
		"namespace": namespace(),
		"labels":    labels("Labels for both objects, by which Prometheus and Grafana select them."),
	})
}
