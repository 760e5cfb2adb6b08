// Package controlplane runs a real control plane for tests: etcd and kube-apiserver, and on request the controller manager
// and Gatekeeper. Everything listens on loopback only, and ends with the test. There are no nodes, so no Pod ever runs.
//
// It does not use envtest, whose processes outlive a test that panics or times out.
package controlplane

import (
	"crypto/rand"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"
	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"
	"k8s.io/client-go/util/cert"
	"k8s.io/client-go/util/keyutil"

	"github.com/lockstep/lockstep/internal/kube"
)

// Options vary the control plane. The zero value is a stock API server.
type Options struct {
	// Flags are added to the API server's, and override them: "--feature-gates=SidecarContainers=false".
	Flags []string
	// ServiceAccounts keeps the admission plugin that refuses a Pod whose ServiceAccount is missing.
	// Without the controller manager, nothing creates the default one.
	ServiceAccounts bool
}

// Cluster is a running control plane. Its Client acts as an administrator.
type Cluster struct {
	*kube.Client
	// Kubeconfig is the path of the administrator's kubeconfig.
	Kubeconfig string
	// Minor is 34 for Kubernetes 1.34.
	Minor int

	t       testing.TB
	dir     string
	config  *rest.Config
	options Options
	etcd    string
	port    int

	server        *process
	gatekeeper    *process
	runGatekeeper func()
}

// Start runs etcd and the API server until the test ends.
func Start(t testing.TB, o Options) *Cluster {
	t.Helper()
	c := &Cluster{Minor: ServerMinor(t), t: t, dir: t.TempDir(), options: o, port: freePort(t)}
	c.writeCredentials()
	c.startEtcd()
	c.startAPIServer()
	c.Client = c.connect(t, c.config)
	c.Kubeconfig = c.KubeconfigAs(t, "")
	// The server makes this namespace itself, shortly after it is ready.
	c.Eventually(t, "the default namespace", func() error { return c.get("/api/v1/namespaces/default") })
	return c
}

// RestartAPIServer kills the API server and starts it again on the same port and data.
// It returns as soon as the server calls itself ready.
func (c *Cluster) RestartAPIServer() {
	c.t.Helper()
	c.server.stop()
	c.startAPIServer()
}

// StartControllers runs the named controllers of the controller manager ("resourcequota", "deployment") until the test ends.
func (c *Cluster) StartControllers(t testing.TB, names ...string) {
	t.Helper()
	flags := []string{
		"--kubeconfig=" + c.Kubeconfig, "--controllers=" + strings.Join(names, ","),
		"--kube-api-qps=200", "--kube-api-burst=200", "--leader-elect=false", "--bind-address=" + loopback, "--secure-port=0",
	}
	if c.Minor < 22 {
		flags = append(flags, "--port=0") // or it serves plain HTTP on every interface
	}
	c.spawn(t, serverProgram(t, "kube-controller-manager"), nil, flags...)
}

// As returns a client that acts as the given user, with only that user's rights.
func (c *Cluster) As(t testing.TB, user string, groups ...string) *kube.Client {
	t.Helper()
	config := c.Config()
	config.Impersonate = rest.ImpersonationConfig{UserName: user, Groups: groups}
	return c.connect(t, config)
}

// KubeconfigAs writes a kubeconfig that acts as the given user, and returns its path.
func (c *Cluster) KubeconfigAs(t testing.TB, user string, groups ...string) string {
	t.Helper()
	const name = "test"
	path := filepath.Join(t.TempDir(), "kubeconfig")
	require.NoError(t, clientcmd.WriteToFile(clientcmdapi.Config{
		Clusters:       map[string]*clientcmdapi.Cluster{name: {Server: c.config.Host, CertificateAuthorityData: c.config.CAData}},
		AuthInfos:      map[string]*clientcmdapi.AuthInfo{name: {Token: c.config.BearerToken, Impersonate: user, ImpersonateGroups: groups}},
		Contexts:       map[string]*clientcmdapi.Context{name: {Cluster: name, AuthInfo: name}},
		CurrentContext: name,
	}, path))
	return path
}

// Config is the administrator's.
func (c *Cluster) Config() *rest.Config { return rest.CopyConfig(c.config) }

func (c *Cluster) connect(t testing.TB, config *rest.Config) *kube.Client {
	t.Helper()
	client, err := kube.Connect(t.Context(), config)
	require.NoError(t, err)
	return client
}

func (c *Cluster) get(path string) error {
	return c.Typed.Discovery().RESTClient().Get().AbsPath(path).Do(c.t.Context()).Error()
}

func (c *Cluster) path(name string) string { return filepath.Join(c.dir, name) }

// writeCredentials makes one certificate for every server, under the file names that Gatekeeper expects.
func (c *Cluster) writeCredentials() {
	certificate, key, err := cert.GenerateSelfSignedCertKey(loopback, nil, nil)
	require.NoError(c.t, err)
	signer, err := keyutil.MakeEllipticPrivateKeyPEM()
	require.NoError(c.t, err)
	token := rand.Text()
	for name, data := range map[string][]byte{
		"tls.crt": certificate, "tls.key": key, "signer.key": signer,
		"tokens.csv": []byte(token + ",admin,admin,system:masters\n"),
	} {
		require.NoError(c.t, os.WriteFile(c.path(name), data, 0o600))
	}
	c.config = &rest.Config{
		Host: fmt.Sprintf("https://%s:%d", loopback, c.port), BearerToken: token, Timeout: patience,
		TLSClientConfig: rest.TLSClientConfig{CAData: certificate},
	}
}

func (c *Cluster) startEtcd() {
	c.etcd = fmt.Sprintf("http://%s:%d", loopback, freePort(c.t))
	peer := fmt.Sprintf("http://%s:%d", loopback, freePort(c.t))
	etcd := c.spawn(c.t, serverProgram(c.t, "etcd"), nil, "--data-dir="+c.path("etcd"), "--unsafe-no-fsync",
		"--listen-client-urls="+c.etcd, "--advertise-client-urls="+c.etcd,
		"--listen-peer-urls="+peer, "--initial-advertise-peer-urls="+peer, "--initial-cluster=default="+peer)
	etcd.await(c.t, &rest.Config{Host: c.etcd}, "/health")
}

func (c *Cluster) startAPIServer() {
	flags := []string{
		"--etcd-servers=" + c.etcd, "--bind-address=" + loopback, fmt.Sprintf("--secure-port=%d", c.port),
		// A loopback address may be advertised only if nothing publishes it.
		"--advertise-address=" + loopback, "--endpoint-reconciler-type=none",
		"--tls-cert-file=" + c.path("tls.crt"), "--tls-private-key-file=" + c.path("tls.key"), "--cert-dir=" + c.dir,
		"--token-auth-file=" + c.path("tokens.csv"), "--authorization-mode=RBAC", "--allow-privileged",
		"--service-account-issuer=" + c.config.Host, "--service-cluster-ip-range=10.0.0.0/24",
		"--service-account-key-file=" + c.path("signer.key"), "--service-account-signing-key-file=" + c.path("signer.key"),
	}
	if !c.options.ServiceAccounts {
		flags = append(flags, "--disable-admission-plugins=ServiceAccount")
	}
	c.server = c.spawn(c.t, serverProgram(c.t, "kube-apiserver"), nil, append(flags, c.options.Flags...)...)
	c.server.await(c.t, c.config, "/readyz")
}
