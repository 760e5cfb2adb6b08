package kube

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"slices"

	authenticationv1 "k8s.io/api/authentication/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/version"
	"k8s.io/client-go/discovery"
	"k8s.io/client-go/discovery/cached/memory"
	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/restmapper"
	"k8s.io/client-go/tools/pager"
)

// Client is a connection to one cluster. It is safe for concurrent use.
type Client struct {
	Host string
	// Context is the name of the kubeconfig's context, if the client was made from one.
	Context string
	// Namespace is -n, or else the context's namespace, or else "default".
	Namespace string
	Version   version.Info

	Typed   kubernetes.Interface
	Dynamic dynamic.Interface
	// Discovery and Mapper share a cache in memory; Mapper.Reset clears it.
	Discovery discovery.CachedDiscoveryInterface
	Mapper    meta.ResettableRESTMapper

	config *rest.Config
}

// Connect asks the server for its version, so that a cluster out of reach is reported once, and first.
func Connect(ctx context.Context, config *rest.Config) (*Client, error) {
	config = rest.CopyConfig(config)
	config.Timeout = cmp.Or(config.Timeout, defaultTimeout)
	return connect(ctx, config, defaultBackoff())
}

func connect(ctx context.Context, config *rest.Config, b backoff) (*Client, error) {
	config = rest.CopyConfig(config)
	config.UserAgent = "lockstep"
	config.QPS = -1 // the server's priority and fairness sets the pace, through 429
	config.WarningHandlerWithContext = warningRouter{}
	config.Wrap(func(next http.RoundTripper) http.RoundTripper { return &retrier{next: next, backoff: b} })

	httpClient, err := rest.HTTPClientFor(config)
	if err != nil {
		return nil, fmt.Errorf("cannot use the kubeconfig: %w", err)
	}
	c := &Client{Host: config.Host, Namespace: metav1.NamespaceDefault, config: config}
	if c.Typed, err = kubernetes.NewForConfigAndClient(config, httpClient); err != nil {
		return nil, fmt.Errorf("cannot use the kubeconfig: %w", err)
	}
	if c.Dynamic, err = dynamic.NewForConfigAndClient(config, httpClient); err != nil {
		return nil, fmt.Errorf("cannot use the kubeconfig: %w", err)
	}
	c.Discovery = memory.NewMemCacheClient(c.Typed.Discovery())
	c.Mapper = restmapper.NewDeferredDiscoveryRESTMapper(c.Discovery)

	body, err := c.Typed.Discovery().RESTClient().Get().AbsPath("/version").Do(ctx).Raw()
	if err != nil {
		return nil, c.Explain(err)
	}
	if json.Unmarshal(body, &c.Version) != nil || c.Version.GitVersion == "" {
		return nil, fmt.Errorf("%s is not a Kubernetes API server: /version gives no version", c.Host)
	}
	return c, nil
}

// WatchConfig is for clients that watch: it has no limit on a request's time.
func (c *Client) WatchConfig() *rest.Config {
	config := rest.CopyConfig(c.config)
	config.Timeout = 0
	return config
}

// List returns every object of a resource, a page at a time. An empty namespace means all of them.
func (c *Client) List(ctx context.Context, resource schema.GroupVersionResource, namespace, labelSelector string) ([]*unstructured.Unstructured, error) {
	pages := pager.New(func(ctx context.Context, o metav1.ListOptions) (runtime.Object, error) {
		return c.Dynamic.Resource(resource).Namespace(namespace).List(ctx, o)
	})
	list, _, err := pages.List(ctx, metav1.ListOptions{LabelSelector: labelSelector})
	if err != nil {
		return nil, c.Explain(err)
	}
	var objects []*unstructured.Unstructured
	err = meta.EachListItem(list, func(item runtime.Object) error {
		object, ok := item.(*unstructured.Unstructured)
		if !ok {
			return fmt.Errorf("listing %s gave a %T", resource.Resource, item)
		}
		objects = append(objects, object)
		return nil
	})
	return objects, err
}

// Resources asks the server, past the cache, what one group version serves, subresources included ("pods/resize").
// A group version that is not served has none.
func (c *Client) Resources(ctx context.Context, gv schema.GroupVersion) ([]metav1.APIResource, error) {
	var list metav1.APIResourceList
	err := c.Typed.Discovery().RESTClient().Get().AbsPath(groupPath(gv)).Do(ctx).Into(&list)
	if apierrors.IsNotFound(err) {
		return nil, nil
	}
	return list.APIResources, c.Explain(err)
}

// User is who the server takes the client for. Servers before 1.28 cannot say, so there it is known only under impersonation.
func (c *Client) User(ctx context.Context) (user authenticationv1.UserInfo, known bool) {
	review, err := c.Typed.AuthenticationV1().SelfSubjectReviews().Create(ctx, &authenticationv1.SelfSubjectReview{},
		metav1.CreateOptions{DryRun: []string{metav1.DryRunAll}})
	if err == nil {
		return review.Status.UserInfo, true
	}
	user = authenticationv1.UserInfo{Username: c.config.Impersonate.UserName, Groups: slices.Concat(c.config.Impersonate.Groups, []string{"system:authenticated"})}
	return user, user.Username != ""
}

func groupPath(gv schema.GroupVersion) string {
	if gv.Group == "" {
		return "/api/" + gv.Version
	}
	return "/apis/" + gv.String()
}
