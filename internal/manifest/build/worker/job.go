// Package worker runs Helm, kustomize and Go templates in child processes. A repository's author decides how long those run,
// how much they allocate and how deep they recurse, and only a process can be stopped for each of these. The child is this
// same program. It has no network, can start no program, and its logs go nowhere.
package worker

import (
	"fmt"
	"strings"
)

// Job is one build. Exactly one of its fields is set.
type Job struct {
	Chart         *Chart
	Kustomization *Kustomization
	Expansion     *Expansion
}

// Output is what a Job has made, or why it has made nothing.
type Output struct {
	Files []File
	// Failure is worded to stand after a file's name. Unreadable says that the cause is a syntax error.
	Failure    string
	Unreadable bool
	// Absent are the dependencies for want of which a chart has failed.
	Absent []Dependency
}

// File is a stream of manifests.
type File struct {
	Text []byte
	// Source is the template or the packaged chart that it comes from, if it comes from one.
	Source string
}

func failure(format string, args ...any) Output {
	return Output{Failure: strings.Join(strings.Fields(fmt.Sprintf(format, args...)), " ")}
}

func unreadable(format string, args ...any) Output {
	output := failure(format, args...)
	output.Unreadable = true
	return output
}

func (j Job) run() (output Output) {
	defer func() {
		if cause := recover(); cause != nil {
			output = failure("the build has crashed: %v", cause)
		}
	}()
	switch {
	case j.Chart != nil:
		return j.Chart.render()
	case j.Kustomization != nil:
		return j.Kustomization.build()
	default:
		return j.Expansion.expand()
	}
}
