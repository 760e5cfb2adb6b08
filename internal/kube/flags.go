// Package kube reaches a cluster as kubectl does. It adds what a tool that runs in CI needs: a bounded backoff,
// and errors that say whether the server is out of reach, overloaded or does not know the caller.
package kube

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/spf13/pflag"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"
)

const defaultTimeout = 30 * time.Second

// Flags are kubectl's flags for choosing a cluster.
type Flags struct {
	Kubeconfig string
	Context    string
	// Namespace is empty unless -n was given. Client.Namespace falls back to the context's.
	Namespace string
	// Timeout bounds one request with all its retries. Zero is the default, 30 seconds.
	Timeout time.Duration
	// As and AsGroups are the user to act as. AddTo leaves them out, since --as means something else to `check`.
	As       string
	AsGroups []string
}

// AddTo registers the flags. What -n does differs by command, so the command gives its usage.
func (f *Flags) AddTo(set *pflag.FlagSet, namespaceUsage string) {
	set.StringVar(&f.Kubeconfig, "kubeconfig", "", "the kubeconfig `FILE` (default: $KUBECONFIG, then ~/.kube/config)")
	set.StringVar(&f.Context, "context", "", "the `NAME` of the kubeconfig context to use")
	set.StringVarP(&f.Namespace, "namespace", "n", "", namespaceUsage)
	set.DurationVar(&f.Timeout, "request-timeout", defaultTimeout, "how long one request to the cluster may take, retries included")
}

// Connect loads the kubeconfig and reaches its server.
func (f *Flags) Connect(ctx context.Context) (*Client, error) {
	if f.Timeout < 0 {
		return nil, fmt.Errorf("--request-timeout %s is negative", f.Timeout)
	}
	if f.As == "" && len(f.AsGroups) > 0 {
		return nil, errors.New("--as-group needs --as")
	}
	rules := clientcmd.NewDefaultClientConfigLoadingRules()
	rules.ExplicitPath = f.Kubeconfig
	rules.MigrationRules = nil // reading must not move the user's files
	loader := clientcmd.NewNonInteractiveDeferredLoadingClientConfig(rules, &clientcmd.ConfigOverrides{CurrentContext: f.Context})

	config, err := loader.ClientConfig()
	if clientcmd.IsEmptyConfig(err) {
		return nil, errors.New("no cluster is configured: pass --kubeconfig, and --context if the file has no current one, or set KUBECONFIG")
	}
	if err != nil {
		return nil, fmt.Errorf("cannot use the kubeconfig: %w", err)
	}
	namespace := f.Namespace
	if namespace == "" {
		if namespace, _, err = loader.Namespace(); err != nil {
			return nil, fmt.Errorf("cannot use the kubeconfig: %w", err)
		}
	}
	config.Timeout = f.Timeout
	if f.As != "" {
		config.Impersonate = rest.ImpersonationConfig{UserName: f.As, Groups: f.AsGroups}
	}
	client, err := Connect(ctx, config)
	if err != nil {
		return nil, err
	}
	client.Namespace = namespace
	return client, nil
}
