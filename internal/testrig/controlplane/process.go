package controlplane

import (
	"fmt"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"k8s.io/client-go/rest"
)

const (
	loopback = "127.0.0.1"
	// patience bounds every wait. It only decides how soon a broken test fails, so it suits the slowest machine.
	patience = 3 * time.Minute
	interval = 100 * time.Millisecond
)

// Eventually repeats the check until it passes, and fails the test with its last error if it never does.
func (c *Cluster) Eventually(t testing.TB, what string, check func() error) {
	t.Helper()
	deadline := time.Now().Add(patience)
	for err := check(); err != nil; err = check() {
		if time.Now().After(deadline) {
			t.Fatalf("waited %s for %s: %v", patience, what, err)
		}
		time.Sleep(interval)
	}
}

type process struct {
	cmd  *exec.Cmd
	log  string
	done chan struct{}
}

// command runs a program with none of the caller's environment, so that it cannot find any other cluster.
func (c *Cluster) command(program string, args ...string) *exec.Cmd {
	cmd := exec.Command(program, args...)
	cmd.Env = []string{"HOME=" + c.dir, "KUBECONFIG=" + c.Kubeconfig}
	cmd.SysProcAttr = dieWithParent()
	return cmd
}

// spawn runs a server until the test ends.
func (c *Cluster) spawn(t testing.TB, program string, env []string, args ...string) *process {
	t.Helper()
	log, err := os.CreateTemp(c.dir, filepath.Base(program)+"-*.log")
	require.NoError(t, err)
	p := &process{cmd: c.command(program, args...), log: log.Name(), done: make(chan struct{})}
	p.cmd.Env = append(p.cmd.Env, env...)
	p.cmd.Stdout, p.cmd.Stderr = log, log
	require.NoError(t, p.cmd.Start())
	go func() {
		_ = p.cmd.Wait()
		_ = log.Close()
		close(p.done)
	}()
	t.Cleanup(func() {
		if p.exited() && p.cmd.ProcessState.Exited() {
			t.Errorf("%s ended by itself:\n%s", program, p.tail())
		}
		p.stop()
	})
	return p
}

// stop does not ask nicely: the data is thrown away, and a graceful shutdown can take a minute.
func (p *process) stop() {
	_ = p.cmd.Process.Kill()
	<-p.done
}

func (p *process) exited() bool {
	select {
	case <-p.done:
		return true
	default:
		return false
	}
}

func (p *process) tail() string {
	data, err := os.ReadFile(p.log)
	if err != nil {
		return err.Error()
	}
	lines := strings.Split(string(data), "\n")
	return strings.Join(lines[max(0, len(lines)-20):], "\n")
}

// await waits until the server answers 200 on the path.
func (p *process) await(t testing.TB, config *rest.Config, path string) {
	t.Helper()
	client, err := rest.HTTPClientFor(config)
	require.NoError(t, err)
	for deadline := time.Now().Add(patience); !p.exited() && time.Now().Before(deadline); time.Sleep(interval) {
		var response *http.Response
		if response, err = client.Get(config.Host + path); err != nil {
			continue
		}
		_ = response.Body.Close()
		if response.StatusCode == http.StatusOK {
			return
		}
		err = fmt.Errorf("%s: %s", path, response.Status)
	}
	t.Fatalf("%s did not become ready: %v\n%s", p.cmd.Path, err, p.tail())
}

func listen(t testing.TB) net.Listener {
	t.Helper()
	listener, err := net.Listen("tcp", loopback+":0")
	require.NoError(t, err)
	return listener
}

func freePort(t testing.TB) int {
	t.Helper()
	listener := listen(t)
	require.NoError(t, listener.Close())
	return listener.Addr().(*net.TCPAddr).Port
}
