// Package upgrade holds the tests that what worked with the last release still works, and that this one can be
// installed outside the checkout. The upgrade of a Helm release needs a server, and is in conformance/live.
package upgrade
