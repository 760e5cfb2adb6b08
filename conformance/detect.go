package conformance

import (
	"context"

	"k8s.io/client-go/rest"

	"github.com/lockstep/lockstep/internal/harness/probe"
	"github.com/lockstep/lockstep/internal/kube"
)

// Support is what a cluster supports.
type Support struct {
	// Version is the server's own: "v1.30.4-eks-a737599".
	Version string
	// Engine is the one to use there: "cel", "rego" or "none".
	Engine string
	// Features has the names that `lockstep doctor` prints. One that could not be determined is left out.
	Features map[string]bool
}

// Detect probes a cluster by discovery and by server-side dry runs, those of namespaced kinds in the given namespace.
// It stores nothing.
func Detect(ctx context.Context, config *rest.Config, namespace string) (*Support, error) {
	client, err := kube.Connect(ctx, config)
	if err != nil {
		return nil, err
	}
	if namespace != "" {
		client.Namespace = namespace
	}
	report, err := probe.Detect(ctx, client)
	if err != nil {
		return nil, err
	}
	support := &Support{Version: client.Version.GitVersion, Engine: report.Engine(), Features: map[string]bool{}}
	for _, answer := range report.Answers {
		if answer.Supported != nil {
			support.Features[answer.Name] = *answer.Supported
		}
	}
	return support, nil
}
