package build

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/api/types"

	"github.com/lockstep/lockstep/internal/diag"
	"github.com/lockstep/lockstep/internal/manifest/build/worker"
)

// helmRelease is the part of its spec that decides what is deployed.
type helmRelease struct {
	Chart struct {
		Spec helmChart `json:"spec"`
	} `json:"chart"`
	ChartRef        reference         `json:"chartRef"`
	ReleaseName     string            `json:"releaseName"`
	TargetNamespace string            `json:"targetNamespace"`
	Values          jsonText          `json:"values"`
	ValuesFrom      []valuesReference `json:"valuesFrom"`
	CommonMetadata  worker.Metadata   `json:"commonMetadata"`
	PostRenderers   []struct {
		Kustomize fluxEdits `json:"kustomize"`
	} `json:"postRenderers"`
	Install struct {
		DisableSchemaValidation bool `json:"disableSchemaValidation"`
	} `json:"install"`
	Test struct {
		Enable bool `json:"enable"`
	} `json:"test"`
}

// helmChart is also the spec of a HelmChart.
type helmChart struct {
	Chart                    string    `json:"chart"`
	Version                  string    `json:"version"`
	SourceRef                reference `json:"sourceRef"`
	ValuesFiles              []string  `json:"valuesFiles"`
	IgnoreMissingValuesFiles bool      `json:"ignoreMissingValuesFiles"`
}

func (d *deployer) followHelmRelease(ctx context.Context, u *Unit) error {
	spec, err := specOf[helmRelease](d.Object)
	if err != nil {
		return err
	}
	u.Namespace, u.withTests = cmp.Or(spec.TargetNamespace, d.namespace()), spec.Test.Enable
	job := worker.Chart{
		Release: cmp.Or(spec.ReleaseName, strings.TrimPrefix(spec.TargetNamespace+"-"+d.Object.GetName(), "-")), Namespace: u.Namespace,
		SkipSchema: spec.Install.DisableSchemaValidation, Metadata: spec.CommonMetadata,
	}
	for _, renderer := range spec.PostRenderers {
		var edits types.Kustomization
		renderer.Kustomize.applyTo(&edits)
		job.PostRenderers = append(job.PostRenderers, edits)
	}
	// Without its values the chart is still this release's, and is not to be judged by its defaults instead.
	var lacksValues error
	if job.Values, lacksValues = d.values(ctx, spec); errors.Is(lacksValues, errNotYet) {
		return lacksValues
	}
	return cmp.Or(d.addChartOf(ctx, u, spec, job), lacksValues)
}

// values mirrors ChartValuesFromReferences in github.com/fluxcd/pkg/chartutil: the inline values come after the references,
// but before those that have a targetPath.
func (d *deployer) values(ctx context.Context, spec helmRelease) ([]worker.Layer, error) {
	var whole, single []worker.Layer
	for _, from := range spec.ValuesFrom {
		ref, key := reference{Kind: from.Kind, Name: from.Name}, cmp.Or(from.ValuesKey, "values.yaml")
		object, err := d.find(ctx, ref, d.lastTry)
		if from.Optional && errors.Is(err, errAbsent) {
			continue
		} else if err != nil {
			return nil, fmt.Errorf("its values are not known: %w", err)
		}
		data, hidden := dataOf(object)
		switch text, found := data[key]; {
		case slices.Contains(hidden, key):
			return nil, fmt.Errorf("its values are not known: %s of %s is encrypted", key, ref)
		case !found && !from.Optional:
			return nil, fmt.Errorf("its values are not known: %s has no key %s", ref, key)
		case found && from.TargetPath == "":
			whole = append(whole, worker.Layer{YAML: text})
		case found:
			unquoted := strings.Trim(text, `'"`)
			single = append(single, worker.Layer{Key: from.TargetPath, Value: unquoted, Text: unquoted != text})
		}
	}
	return slices.Concat(whole, []worker.Layer{{YAML: string(spec.Values)}}, single), nil
}

func (d *deployer) addChartOf(ctx context.Context, u *Unit, release helmRelease, job worker.Chart) error {
	chart := release.Chart.Spec
	switch ref := release.ChartRef; ref.Kind {
	case "":
	case "HelmChart":
		object, err := d.find(ctx, ref, d.lastTry)
		if err == nil {
			chart, err = specOf[helmChart](object)
			chart.SourceRef.Namespace = cmp.Or(ref.Namespace, d.namespace())
		}
		if err != nil {
			return err
		}
	default:
		chart = helmChart{SourceRef: ref}
	}
	if kind := chart.SourceRef.Kind; kind == "HelmRepository" || kind == "OCIRepository" {
		return d.addRemoteChartOf(ctx, u, chart, job)
	}
	checkout, target, err := d.locateInSource(ctx, chart.SourceRef, chart.Chart)
	if err != nil {
		return err
	}
	for _, file := range chart.ValuesFiles {
		job.Defaults = append(job.Defaults, worker.Layer{File: inCheckout(checkout, file), Optional: chart.IgnoreMissingValuesFiles})
	}
	job.Path = target
	d.addChart(u, job)
	return nil
}

func (d *deployer) addRemoteChartOf(ctx context.Context, u *Unit, chart helmChart, job worker.Chart) error {
	if d.Fetch == nil {
		return diag.Error{Problem: fmt.Sprintf("its chart is in the %s", chart.SourceRef), Fix: "pass --fetch"}
	}
	object, err := d.find(ctx, chart.SourceRef, d.lastTry)
	if err != nil {
		return err
	}
	source, err := specOf[fluxSource](object)
	if err != nil {
		return err
	}
	remote := worker.Dependency{Repository: source.URL, Name: chart.Chart, Version: chart.Version}
	if chart.SourceRef.Kind == "OCIRepository" {
		remote.Repository, remote.Name = path.Split(strings.TrimRight(source.URL, "/"))
		remote.Version = cmp.Or(source.Ref.Digest, source.Ref.SemVer, source.Ref.Tag, "latest")
	}
	for _, file := range chart.ValuesFiles {
		job.Defaults = append(job.Defaults, worker.Layer{Packed: path.Clean(file), Optional: chart.IgnoreMissingValuesFiles})
	}
	d.addRemoteChart(u, job, remote, source.Insecure)
	return nil
}
