package engine

import "slices"

// StockWebhookSends says whether Gatekeeper, as its own manifest installs it, gets to judge the request at all.
// It takes the request's namespace to be without Gatekeeper's ignore label.
func StockWebhookSends(request Request) bool {
	request, err := request.complete(false)
	return err == nil && Namespaces{}.stockWebhookSends(request)
}

// stockWebhookSends mirrors the webhook validation.gatekeeper.sh in deploy/gatekeeper.yaml (3.23), and the handler's
// exemption of Gatekeeper's own account.
func (n Namespaces) stockWebhookSends(request Request) bool {
	if request.Operation != Create && request.Operation != Update {
		return false
	}
	if request.SubResource != "" && !slices.Contains(stockSubresources(), request.Resource.Resource+"/"+request.SubResource) {
		return false
	}
	if request.User.Username == "system:serviceaccount:gatekeeper-system:gatekeeper-admin" {
		return false
	}
	name, labels := request.Namespace, n.named(request.Namespace).Labels
	if isNamespace(request.Object.GroupVersionKind()) {
		name, labels = request.Name, request.Object.GetLabels()
	}
	_, ignored := labels["admission.gatekeeper.sh/ignore"]
	return !ignored && name != "gatekeeper-system"
}

func stockSubresources() []string {
	return []string{
		"pods/ephemeralcontainers", "pods/exec", "pods/log", "pods/eviction", "pods/portforward", "pods/proxy",
		"pods/attach", "pods/binding", "pods/resize",
		"deployments/scale", "replicasets/scale", "statefulsets/scale", "replicationcontrollers/scale",
		"services/proxy", "nodes/proxy", "services/status",
	}
}
