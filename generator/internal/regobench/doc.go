// Package regobench has only benchmarks. They time the emitted Rego with the code of `gator bench -e rego`, beside a
// template that was written in Rego.
package regobench
