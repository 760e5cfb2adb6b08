// Package fetch downloads charts with Helm's own library, and with the logins that Helm has.
package fetch

import (
	"bytes"
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"net"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"time"

	"github.com/Masterminds/semver/v3"
	"helm.sh/helm/v4/pkg/chart/v2/loader"
	"helm.sh/helm/v4/pkg/getter"
	"helm.sh/helm/v4/pkg/helmpath"
	"helm.sh/helm/v4/pkg/registry"
	repo "helm.sh/helm/v4/pkg/repo/v1"

	"github.com/lockstep/lockstep/internal/manifest/build/worker"
)

// Fetcher keeps each chart in a cache, and asks a repository for its versions at most once. It is safe for concurrent use.
type Fetcher struct {
	timeout time.Duration
	cache   string

	archives memo[string]
	indexes  memo[*repo.IndexFile]
}

// New takes the time that one request may last.
func New(timeout time.Duration) (*Fetcher, error) {
	cache, err := os.UserCacheDir()
	if err == nil {
		cache = filepath.Join(cache, "lockstep", "charts")
		err = os.MkdirAll(cache, 0o700)
	}
	if err != nil {
		return nil, fmt.Errorf("--fetch has no folder for its cache: %w", err)
	}
	return &Fetcher{timeout: timeout, cache: cache}, nil
}

// Fetch gives the file of a chart's archive. An exact version that is in the cache needs no connection.
func (f *Fetcher) Fetch(_ context.Context, chart worker.Dependency, plainHTTP bool) (string, error) {
	chart.Repository = strings.TrimRight(chart.Repository, "/")
	archive, err := f.archives.get(fmt.Sprint(chart, plainHTTP), func() (string, error) {
		if isExact(chart.Version) && exists(f.fileOf(chart)) {
			return f.fileOf(chart), nil
		}
		if !registry.IsOCI(chart.Repository) {
			return f.fromRepository(chart)
		}
		archive, err := f.fromRegistry(chart, plainHTTP)
		if errors.Is(err, http.ErrSchemeMismatch) && isLoopback(chart.Repository) {
			return f.fromRegistry(chart, true) // as Docker does
		}
		return archive, err
	})
	if slow, found := errors.AsType[net.Error](err); found && slow.Timeout() {
		err = fmt.Errorf("there was no answer within %s; --build-timeout gives it longer", f.timeout)
	}
	return archive, err
}

func (f *Fetcher) fromRepository(chart worker.Dependency) (string, error) {
	login, err := loginFor(chart.Repository)
	if err != nil {
		return "", err
	}
	repository, err := repo.NewChartRepository(login, getter.Getters(getter.WithTimeout(f.timeout)))
	if err != nil {
		return "", err
	}
	index, err := f.indexes.get(chart.Repository, func() (*repo.IndexFile, error) {
		if repository.CachePath, err = os.MkdirTemp(f.cache, "index"); err != nil {
			return nil, err
		}
		defer func() { _ = os.RemoveAll(repository.CachePath) }() // what stays behind does no harm
		file, err := repository.DownloadIndexFile()
		if err != nil {
			return nil, err
		}
		return repo.LoadIndexFile(file)
	})
	if err != nil {
		return "", err
	}
	version, err := index.Get(chart.Name, chart.Version)
	if err != nil || len(version.URLs) == 0 {
		return "", errors.New("the repository has no such chart, or no such version of it")
	}
	chart.Version = version.Version
	return f.keep(chart, func() ([]byte, error) {
		address, err := repo.ResolveReferenceURL(chart.Repository, version.URLs[0])
		if err != nil {
			return nil, err
		}
		if registry.IsOCI(address) {
			return f.pull(address, false)
		}
		archive, err := repository.Client.Get(address, getter.WithURL(login.URL), getter.WithBasicAuth(login.Username, login.Password),
			getter.WithPassCredentialsAll(login.PassCredentialsAll), getter.WithInsecureSkipVerifyTLS(login.InsecureSkipTLSVerify),
			getter.WithTLSClientConfig(login.CertFile, login.KeyFile, login.CAFile))
		if err != nil {
			return nil, err
		}
		return archive.Bytes(), nil
	})
}

// loginFor gives what `helm repo add` has stored for a repository, if anything.
func loginFor(address string) (*repo.Entry, error) {
	known, err := repo.LoadFile(cmp.Or(os.Getenv("HELM_REPOSITORY_CONFIG"), helmpath.ConfigPath("repositories.yaml")))
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	for _, entry := range known.Repositories {
		if entry != nil && strings.TrimRight(entry.URL, "/") == address {
			return entry, nil
		}
	}
	return &repo.Entry{Name: "repository", URL: address}, nil
}

func (f *Fetcher) fromRegistry(chart worker.Dependency, plainHTTP bool) (string, error) {
	name := strings.TrimPrefix(chart.Repository, "oci://") + "/" + chart.Name
	if _, err := semver.NewConstraint(cmp.Or(chart.Version, "*")); err == nil && !isExact(chart.Version) {
		client, err := f.registryClient(plainHTTP)
		if err != nil {
			return "", err
		}
		tags, err := client.Tags(name)
		if err != nil {
			return "", err
		}
		if chart.Version, err = registry.GetTagMatchingVersionOrConstraint(tags, chart.Version); err != nil {
			return "", err
		}
	}
	separator := ":"
	if isDigest(chart.Version) {
		separator = "@"
	}
	return f.keep(chart, func() ([]byte, error) { return f.pull(name+separator+chart.Version, plainHTTP) })
}

func (f *Fetcher) pull(reference string, plainHTTP bool) ([]byte, error) {
	client, err := f.registryClient(plainHTTP)
	if err != nil {
		return nil, err
	}
	pulled, err := client.Pull(strings.TrimPrefix(reference, "oci://"))
	if err != nil {
		return nil, err
	}
	return pulled.Chart.Data, nil
}

// registryClient has the logins of `helm registry login`, and then those of `docker login`.
func (f *Fetcher) registryClient(plainHTTP bool) (*registry.Client, error) {
	options := []registry.ClientOption{
		registry.ClientOptCredentialsFile(os.Getenv("HELM_REGISTRY_CONFIG")), registry.ClientOptEnableCache(true),
		registry.ClientOptHTTPClient(&http.Client{Timeout: f.timeout}),
	}
	if plainHTTP {
		options = append(options, registry.ClientOptPlainHTTP())
	}
	return registry.NewClient(options...)
}

// keep downloads a chart into the cache, unless it is there. A tag such as latest can move, so that is always downloaded.
func (f *Fetcher) keep(chart worker.Dependency, download func() ([]byte, error)) (string, error) {
	file := f.fileOf(chart)
	if isExact(chart.Version) && exists(file) {
		return file, nil
	}
	archive, err := download()
	if err != nil {
		return "", err
	}
	// A proxy's login page must not stay in the cache.
	if _, err := loader.LoadArchive(bytes.NewReader(archive)); err != nil {
		return "", fmt.Errorf("the download is not a chart: %w", err)
	}
	partial, err := os.CreateTemp(f.cache, "partial")
	if err != nil {
		return "", err
	}
	_, err = partial.Write(archive)
	if err = errors.Join(err, partial.Close()); err != nil {
		return "", errors.Join(err, os.Remove(partial.Name()))
	}
	return file, os.Rename(partial.Name(), file)
}

func (f *Fetcher) fileOf(chart worker.Dependency) string {
	return filepath.Join(f.cache, fmt.Sprintf("%x.tgz", sha256.Sum256([]byte(chart.String()))))
}

func isExact(version string) bool {
	_, err := semver.StrictNewVersion(strings.TrimPrefix(version, "v"))
	return err == nil || isDigest(version)
}

func isDigest(version string) bool { return strings.HasPrefix(version, "sha256:") }

func isLoopback(address string) bool {
	parsed, err := url.Parse(address)
	return err == nil && (parsed.Hostname() == "localhost" || net.ParseIP(parsed.Hostname()).IsLoopback())
}

func exists(file string) bool {
	_, err := os.Stat(file)
	return err == nil
}

// memo works out each key's value once, an error too.
type memo[T any] struct{ values sync.Map }

func (m *memo[T]) get(key string, work func() (T, error)) (T, error) {
	once, _ := m.values.LoadOrStore(key, sync.OnceValues(work))
	return once.(func() (T, error))()
}
