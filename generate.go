// Package lockstep is where `go generate` starts, and holds the module's own files. The Go API is in generator and
// conformance.
package lockstep

import _ "embed"

//go:generate go run ./cmd/lockstep generate --checkout .

var (
	//go:embed go.mod
	goMod string
	//go:embed go.sum
	goSum string
)

// ModuleFiles gives this module's go.mod and go.sum, from which `lockstep init` pins a policy repository's tools.
func ModuleFiles() (mod, sum string) { return goMod, goSum }
