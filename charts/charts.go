// Package charts holds the shipped policies as `go generate` compiled them, so that a command need not do so at each start.
package charts

import (
	"embed"
	"io/fs"
)

//go:embed */charts/compiled/policies
var files embed.FS

// FS has the files under charts/compiled/policies in both charts.
func FS() fs.FS { return files }
