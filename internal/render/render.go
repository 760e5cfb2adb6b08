// Package render runs the generated charts through Helm's own template engine. It is the only way from values to
// manifests, so what kubectl applies and what `check` judges with are what `helm install` installs.
package render

import (
	"bytes"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"helm.sh/helm/v4/pkg/chart/common"
	"helm.sh/helm/v4/pkg/chart/common/util"
	"helm.sh/helm/v4/pkg/chart/loader/archive"
	"helm.sh/helm/v4/pkg/chart/v2/loader"
	"helm.sh/helm/v4/pkg/engine"
	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/lockstep/lockstep/internal/chartmeta"
	"github.com/lockstep/lockstep/internal/values"
)

// DefaultRelease is the release name where none is given.
const DefaultRelease = "lockstep"

// maxReleaseLength is Helm's.
const maxReleaseLength = 53

// The chart ends with its resolved values, on a line with resolvedPrefix, if it is told that resolvedAPI is served.
const (
	resolvedAPI    = "lockstep/resolved"
	resolvedPrefix = "\n# resolved: "
)

// Options are what Helm would take from its command line and from the cluster.
type Options struct {
	// Engine is cel, rego or both. It replaces the values' own, which must still be valid.
	Engine  string
	Release string
	// BetaPolicies renders VAPs as v1beta1, for Kubernetes 1.29.
	BetaPolicies bool
	// Mutation is cel or rego, and replaces the values' own. If neither is set, the Pod defaults are for the Engine.
	Mutation string
	// BetaMutation renders MutatingAdmissionPolicies as v1beta1, for Kubernetes 1.34 and 1.35.
	BetaMutation bool
	// NoExceptions renders the rules as they would be if the values had no exceptions.
	NoExceptions bool
	// OnlyException, if it is set, leaves out every exception but the one of that name.
	OnlyException string
	// Offenders adds to each VAP what lists its offenders: see chartmeta.OffendersAPI.
	Offenders bool
}

// Render validates the values and renders them. Bad values give a diag.List.
//
// For Gatekeeper the bundle starts with the ConstraintTemplates of the policies that the values use.
func Render(charts map[string][]byte, v *values.File, o Options) (*Bundle, error) {
	if o.Release == "" {
		o.Release = DefaultRelease
	}
	if len(o.Release) > maxReleaseLength || len(validation.IsDNS1123Subdomain(o.Release)) > 0 {
		return nil, fmt.Errorf("%q cannot name a release; use up to %d lower-case letters, digits and dashes", o.Release, maxReleaseLength)
	}
	if !slices.Contains([]string{"cel", "rego", "both"}, o.Engine) {
		return nil, fmt.Errorf("cannot render for the engine %q; use cel, rego or both", o.Engine)
	}
	output, err := runHelm(charts, v, o)
	if err != nil {
		return nil, err
	}
	manifests, resolvedJSON, _ := bytes.Cut(output, []byte(resolvedPrefix))
	var resolved struct {
		Resolved
		Warnings []string `json:"warnings"`
	}
	if err := json.Unmarshal(resolvedJSON, &resolved); err != nil {
		return nil, fmt.Errorf("reading the chart's resolved values: %w", err)
	}
	rules, err := parseObjects(manifests)
	if err != nil {
		return nil, err
	}

	bundle := &Bundle{Resolved: resolved.Resolved, Warnings: append(v.Blanks(), locateWarnings(resolved.Warnings, v)...)}
	var policies []string
	for _, object := range rules {
		if object.isConstraint() {
			policies = append(policies, object.GetLabels()[chartmeta.PolicyLabel])
		}
	}
	slices.Sort(policies)
	for _, policy := range slices.Compact(policies) {
		file, found := charts[chartmeta.TemplateFile(policy)]
		if !found {
			return nil, fmt.Errorf("the charts have no ConstraintTemplate for %s", policy)
		}
		templates, err := parseObjects(file)
		if err != nil {
			return nil, err
		}
		bundle.Objects = append(bundle.Objects, templates...)
	}
	bundle.Objects = append(bundle.Objects, rules...)
	for i := range bundle.Objects {
		bundle.Objects[i].setPath(o.Engine)
	}
	return bundle, nil
}

func runHelm(charts map[string][]byte, v *values.File, o Options) ([]byte, error) {
	var files []*archive.BufferedFile
	for _, name := range slices.Sorted(maps.Keys(charts)) {
		if inner, found := strings.CutPrefix(name, "lockstep/"); found && inner != "templates/NOTES.txt" {
			files = append(files, &archive.BufferedFile{Name: inner, Data: charts[name]})
		}
	}
	chart, err := loader.LoadFiles(files)
	if err != nil {
		return nil, fmt.Errorf("loading the chart: %w", err)
	}
	var given common.Values
	if err := json.Unmarshal(v.JSON, &given); err != nil {
		return nil, fmt.Errorf("%s: %w", v.Name, err)
	}
	capabilities := &common.Capabilities{KubeVersion: common.DefaultCapabilities.KubeVersion, APIVersions: common.VersionSet{resolvedAPI}}
	if o.BetaPolicies {
		capabilities.APIVersions = append(capabilities.APIVersions, "admissionregistration.k8s.io/v1beta1/ValidatingAdmissionPolicy")
	}
	if o.BetaMutation {
		capabilities.APIVersions = append(capabilities.APIVersions, "admissionregistration.k8s.io/v1beta1/MutatingAdmissionPolicy")
	}
	if o.Offenders {
		capabilities.APIVersions = append(capabilities.APIVersions, chartmeta.OffendersAPI)
	}
	release := common.ReleaseOptions{Name: o.Release, Namespace: "default", Revision: 1, IsInstall: true}
	// Helm's own validation flattens its errors to text, so the same schema is applied here instead.
	top, err := util.ToRenderValuesWithSchemaValidation(chart, given, release, capabilities, true)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", v.Name, err)
	}
	merged, err := top.Table("Values")
	if err != nil {
		return nil, err
	}
	if err := validate(chart.Schema, merged, v); err != nil {
		return nil, err
	}
	merged["engine"] = o.Engine
	if o.Mutation != "" {
		merged["mutation"] = o.Mutation
	}
	if o.NoExceptions {
		delete(merged, "exceptions")
	} else if all, err := merged.Table("exceptions"); err == nil && o.OnlyException != "" {
		merged["exceptions"] = map[string]any{o.OnlyException: all[o.OnlyException]}
	}

	rendered, err := engine.Render(chart, top)
	if err != nil {
		return nil, locateFailure(err, v)
	}
	return []byte(rendered["lockstep/templates/bundle.tpl"]), nil
}
