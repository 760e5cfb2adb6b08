// Package live holds the tests that run on real API servers, with the real helm, kubectl and Gatekeeper.
// They are behind the build tag "live"; `make test-live` and `make test-matrix` install what they need and run them.
package live
