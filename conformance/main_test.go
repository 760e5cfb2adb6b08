package conformance_test

import (
	"flag"
	"io/fs"
	"log"
	"os"
	"sync"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/lockstep/lockstep/conformance"
	"github.com/lockstep/lockstep/generator"
)

// TestMain makes the property tests quick and repeatable, unless the environment or a flag asks for something else.
func TestMain(m *testing.M) {
	for _, setting := range [][3]string{{"RAPID_CHECKS", "rapid.checks", "4"}, {"RAPID_SEED", "rapid.seed", "1"}, {"RAPID_NOFAILFILE", "rapid.nofailfile", "true"}} {
		if os.Getenv(setting[0]) == "" {
			if err := flag.Set(setting[1], setting[2]); err != nil {
				log.Fatal(err)
			}
		}
	}
	m.Run()
}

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
	loadProbe = sync.OnceValues(func() (product, error) { return load("testdata") })
)

func shipped(t *testing.T) product {
	t.Helper()
	p, err := loadShipped()
	require.NoError(t, err)
	return p
}
