// Package probe finds out what a cluster supports. A version number cannot tell: gates get switched, and a server
// drops the fields of a disabled feature without a word. So it asks, by discovery and by server-side dry runs,
// and stores nothing.
package probe

import (
	"context"
	"fmt"
	"strings"

	"k8s.io/utils/ptr"

	"github.com/lockstep/lockstep/internal/feature"
	"github.com/lockstep/lockstep/internal/kube"
)

// Source says where an answer comes from.
type Source string

// Version is the fallback for a probe that settled nothing. Forbidden and Failed go with an unknown answer.
const (
	Discovery Source = "discovery"
	DryRun    Source = "dry-run"
	Metrics   Source = "metrics"
	Version   Source = "version"
	Forbidden Source = "forbidden"
	Failed    Source = "failed"
)

// Answer is what is known of one feature.
type Answer struct {
	Name string `json:"-"`
	// Supported is nil if that is unknown.
	Supported *bool  `json:"-"`
	Source    Source `json:"source"`
	Note      string `json:"note,omitempty"`
}

// Yes reports that the feature is known to be there.
func (a Answer) Yes() bool { return ptr.Deref(a.Supported, false) }

// No reports that the feature is known to be missing.
func (a Answer) No() bool { return !ptr.Deref(a.Supported, true) }

// Report is what a cluster supports.
type Report struct {
	// Minor is 30 for Kubernetes 1.30, or 0 if the server's version cannot be read.
	Minor int
	// PolicyVersion is the version in which admission policies are served: "v1", "v1beta1" or "".
	PolicyVersion string
	Answers       []Answer
}

// Get returns one feature's answer, which is unknown for a name that is no feature.
func (r *Report) Get(name string) Answer {
	for _, a := range r.Answers {
		if a.Name == name {
			return a
		}
	}
	return Answer{Name: name}
}

// Engine is the engine to use: "cel", "rego" or "none".
func (r *Report) Engine() string {
	// A 1.28 server takes new expressions only in the CEL of 1.27, which has no quantities. The chart chooses alike.
	outdone := r.Minor == 28 && r.Get(feature.Gatekeeper).Yes()
	switch {
	case r.Get(feature.AdmissionPolicy).Yes() && !outdone:
		return "cel"
	case r.Get(feature.Gatekeeper).Yes():
		return "rego"
	default:
		return "none"
	}
}

// Detect probes every feature. Namespaced dry runs go to the client's namespace.
// It fails only if the cluster gives no usable answer.
func Detect(ctx context.Context, client *kube.Client) (*Report, error) {
	p := &prober{client: client, minor: minor(client.Version)}
	p.groups, p.groupsErr = servedGroups(ctx, client)
	report, byName := &Report{Minor: p.minor}, methods()
	for _, f := range feature.All() {
		answer, err := byName[f.Name](ctx, p)
		if err = client.Explain(err); kube.IsUnavailable(err) {
			return nil, err
		}
		if ctx.Err() != nil {
			return nil, ctx.Err()
		}
		if err != nil {
			answer = fallback(f, p.minor, err)
		}
		answer.Name = f.Name
		report.Answers = append(report.Answers, answer)
	}
	report.PolicyVersion = p.policyVersion
	return report, nil
}

// A method finds out whether the cluster has one feature.
type method func(context.Context, *prober) (Answer, error)

type prober struct {
	client        *kube.Client
	minor         int
	groups        map[string]bool
	groupsErr     error
	policyVersion string
}

func found(supported bool, source Source) Answer {
	return Answer{Supported: &supported, Source: source}
}

func (a Answer) noting(note string) Answer {
	a.Note = note
	return a
}

// fallback answers for a probe that failed.
func fallback(f feature.Feature, minor int, err error) Answer {
	reason, _, _ := strings.Cut(err.Error(), "\n")
	if action := kube.Unauthorized(err); action != "" {
		answer := Answer{Source: Forbidden, Note: "you may not " + action}
		if f.Since > 0 {
			answer.Note += fmt.Sprintf("; on by default from 1.%d", f.Since)
		}
		return answer
	}
	if f.Since == 0 || minor == 0 {
		return Answer{Source: Failed, Note: reason}
	}
	return found(minor >= f.Since, Version).noting(fmt.Sprintf("assumed: on by default from 1.%d. The probe failed: %s", f.Since, reason))
}
