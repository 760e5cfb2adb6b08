// Package rapidseed makes a package's property tests quick and repeatable. Only tests import it.
package rapidseed

import (
	"flag"
	"log"
	"os"
	"strconv"
	"testing"
)

// Main runs the tests with a fixed seed and this many checks of each property, unless RAPID_SEED or RAPID_CHECKS, or
// rapid's flags, ask for something else.
func Main(m *testing.M, checks int) {
	for _, setting := range []struct{ variable, flag, value string }{
		{"RAPID_CHECKS", "rapid.checks", strconv.Itoa(checks)},
		{"RAPID_SEED", "rapid.seed", "1"},
		{"RAPID_NOFAILFILE", "rapid.nofailfile", "true"},
	} {
		if os.Getenv(setting.variable) != "" {
			continue
		}
		if err := flag.Set(setting.flag, setting.value); err != nil {
			log.Fatal(err)
		}
	}
	m.Run()
}
