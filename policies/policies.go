// Package policies holds the sources of the shipped policies.
package policies

import (
	"embed"
	"io/fs"
)

//go:embed bundle.yaml */*.yaml
var files embed.FS

// FS has NAME/policy.yaml and NAME/cases.yaml for each policy, the shared CEL in lib/, and the example values in
// bundle.yaml.
func FS() fs.FS { return files }
