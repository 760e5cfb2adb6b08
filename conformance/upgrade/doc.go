// Package upgrade holds the tests that what worked with the last release still works, and that this one can be
// installed outside the checkout. Those that need the repository's history have the build tag history, and
// `make test-history` runs them. The upgrade of a Helm release needs a server, and is in conformance/live.
package upgrade
