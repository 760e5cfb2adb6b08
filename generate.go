// Package lockstep holds no code: it is where `go generate` starts. The Go API is in generator and conformance.
package lockstep

//go:generate go run ./cmd/lockstep generate
