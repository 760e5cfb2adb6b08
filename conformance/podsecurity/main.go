// Command podsecurity judges Pods with the code of Kubernetes' Pod Security Admission. It is a module of its own, so that
// it can follow a newer release than the one that Gatekeeper's module sets for lockstep.
//
// It reads a stream of questions, as JSON, and answers each with one verdict.
package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	kubernetes "k8s.io/component-base/version"
	"k8s.io/pod-security-admission/api"
	"k8s.io/pod-security-admission/policy"
)

// oldest is the first minor version of the standards that pod-security offers.
const oldest = 24

type question struct {
	Level api.Level
	Pod   corev1.Pod
}

// verdict has, for each version of the standards and for `latest`, whether the Pod passes each check.
type verdict map[string]map[string]bool

func main() {
	if err := serve(json.NewDecoder(os.Stdin), json.NewEncoder(os.Stdout)); !errors.Is(err, io.EOF) {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

func serve(in *json.Decoder, out *json.Encoder) error {
	evaluator, err := newEvaluator()
	if err != nil {
		return err
	}
	newest, err := api.ParseVersion("v" + kubernetes.DefaultKubeBinaryVersion)
	if err != nil {
		return err
	}
	versions := []api.Version{api.LatestVersion()}
	for minor := oldest; minor <= newest.Minor(); minor++ {
		versions = append(versions, api.MajorMinorVersion(1, minor))
	}
	// A field that this release lacks would otherwise pass for one that it allows.
	in.DisallowUnknownFields()
	for {
		var q question
		if err := in.Decode(&q); err != nil {
			return err
		}
		answer := verdict{}
		for _, version := range versions {
			passes := map[string]bool{}
			for _, result := range evaluator.EvaluatePod(api.LevelVersion{Level: q.Level, Version: version}, &q.Pod.ObjectMeta, &q.Pod.Spec) {
				passes[result.ForbiddenReason] = result.Allowed
			}
			answer[version.String()] = passes
		}
		if err := out.Encode(answer); err != nil {
			return err
		}
	}
}

// newEvaluator gives upstream's evaluator, changed so that each result has its check's ID as the reason.
func newEvaluator() (policy.Evaluator, error) {
	checks := policy.DefaultChecks()
	for _, check := range checks {
		for i, version := range check.Versions {
			check.Versions[i].CheckPod = func(metadata *metav1.ObjectMeta, spec *corev1.PodSpec) policy.CheckResult {
				return policy.CheckResult{Allowed: version.CheckPod(metadata, spec).Allowed, ForbiddenReason: string(check.ID)}
			}
		}
	}
	return policy.NewEvaluator(checks, nil)
}
