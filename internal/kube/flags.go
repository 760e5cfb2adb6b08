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
	// Timeout bounds one request with all its retries. Zero is no bound, as in kubectl.
	Timeout time.Duration
	// As and AsGroups are the user to act as. AddTo leaves them out, since --as means something else to `check`.
	As       string
	AsGroups []string
}

// AddTo registers the flags. What -n does differs by command, so the command gives its usage.
func (f *Flags) AddTo(set *pflag.FlagSet, namespaceUsage string) {
	f.addCommon(set, namespaceUsage)
	set.StringVar(&f.Context, "context", "", "the `NAME` of the kubeconfig context to use")
}

func (f *Flags) addCommon(set *pflag.FlagSet, namespaceUsage string) {
	set.StringVar(&f.Kubeconfig, "kubeconfig", "", "the kubeconfig `FILE` (default: $KUBECONFIG, then ~/.kube/config)")
	set.StringVarP(&f.Namespace, "namespace", "n", "", namespaceUsage)
	f.Timeout = defaultTimeout
	set.Var((*timeout)(&f.Timeout), "request-timeout", "how long one request to the cluster may take, retries included; 0 for no limit")
}

// timeout is a duration in which a bare number counts seconds, as kubectl's does.
type timeout time.Duration

func (t *timeout) String() string { return time.Duration(*t).String() }

func (*timeout) Type() string { return "duration" }

func (t *timeout) Set(text string) error {
	d, err := clientcmd.ParseTimeout(text)
	*t = timeout(d)
	return err
}

func (f *Flags) validate() error {
	if f.Timeout < 0 {
		return fmt.Errorf("--request-timeout %s is negative", f.Timeout)
	}
	if f.As == "" && len(f.AsGroups) > 0 {
		return errors.New("--as-group needs --as")
	}
	return nil
}

func (f *Flags) loader() clientcmd.ClientConfig {
	rules := clientcmd.NewDefaultClientConfigLoadingRules()
	rules.ExplicitPath = f.Kubeconfig
	rules.MigrationRules = nil // reading must not move the user's files
	return clientcmd.NewNonInteractiveDeferredLoadingClientConfig(rules, &clientcmd.ConfigOverrides{CurrentContext: f.Context})
}

// Connect loads the kubeconfig and reaches its server.
func (f *Flags) Connect(ctx context.Context) (*Client, error) {
	if err := f.validate(); err != nil {
		return nil, err
	}
	loader := f.loader()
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
	client, err := connect(ctx, config, defaultBackoff())
	if err != nil {
		return nil, err
	}
	client.Namespace, client.Context = namespace, f.Context
	if raw, err := loader.RawConfig(); err == nil && f.Context == "" {
		client.Context = raw.CurrentContext
	}
	return client, nil
}
