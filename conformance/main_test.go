package conformance_test

import (
	"io/fs"
	"sync"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/lockstep/lockstep/conformance"
	"github.com/lockstep/lockstep/generator"
	"github.com/lockstep/lockstep/internal/testrig/rapidseed"
)

func TestMain(m *testing.M) { rapidseed.Main(m, 4) }

type product struct {
	charts map[string][]byte
	suites []conformance.Suite
}

// load gives the policies in dirs, or else the shipped ones.
func load(dirs ...string) (product, error) {
	set, err := generator.Load(dirs...)
	if err != nil {
		return product{}, err
	}
	var p product
	var names []string
	for _, policy := range set.Policies() {
		if policy.Shipped && len(dirs) > 0 {
			continue
		}
		names = append(names, policy.Name)
		data, err := fs.ReadFile(policy.Folder, "cases.yaml")
		if err != nil {
			return product{}, err
		}
		p.suites = append(p.suites, conformance.Suite{Policy: policy.Name, File: policy.Dir + "/cases.yaml", YAML: data})
	}
	p.charts, err = set.ChartsWithTemplates(names...)
	return p, err
}

var (
	loadShipped = sync.OnceValues(func() (product, error) { return load() })
	loadProbe   = sync.OnceValues(func() (product, error) { return load("testdata") })
)

func shipped(t *testing.T) product {
	t.Helper()
	p, err := loadShipped()
	require.NoError(t, err)
	return p
}
