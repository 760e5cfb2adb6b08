//go:build upstream

package workload_test

import (
	"bytes"
	"errors"
	"flag"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/yaml"

	"github.com/lockstep/lockstep/internal/workload"
)

var checkouts = flag.String("checkouts", "", "a folder that holds a checkout of each preset's project")

// crdFiles has where each project keeps its CRDs.
var crdFiles = map[string]string{
	"agones":        "install/yaml/install.yaml",
	"opensandbox":   "kubernetes/config/crd/bases/*.yaml",
	"argo-rollouts": "manifests/crds/rollout-crd.yaml",
	"agent-sandbox": "k8s/crds/*.yaml",
	"kruise-game":   "config/crd/bases/game.kruise.io_*.yaml",
}

// readCRDs gives a project's CRDs by name.
func readCRDs(t *testing.T, preset string) map[string]apiextensionsv1.CustomResourceDefinition {
	require.Contains(t, crdFiles, preset)
	pattern := filepath.Join(*checkouts, "*", crdFiles[preset])
	files, err := filepath.Glob(pattern)
	require.NoError(t, err)
	require.NotEmpty(t, files, "there is no %s", pattern)
	crds := map[string]apiextensionsv1.CustomResourceDefinition{}
	for _, name := range files {
		text, err := os.ReadFile(name)
		require.NoError(t, err)
		for decoder := yaml.NewYAMLToJSONDecoder(bytes.NewReader(text)); ; {
			var object unstructured.Unstructured
			err := decoder.Decode(&object.Object)
			if errors.Is(err, io.EOF) {
				break
			}
			require.NoError(t, err, name)
			if object.GetKind() == "CustomResourceDefinition" {
				var crd apiextensionsv1.CustomResourceDefinition
				require.NoError(t, runtime.DefaultUnstructuredConverter.FromUnstructured(object.Object, &crd))
				crds[crd.Name] = crd
			}
		}
	}
	return crds
}

func schemaAt(t *testing.T, schema apiextensionsv1.JSONSchemaProps, path ...string) apiextensionsv1.JSONSchemaProps {
	t.Helper()
	for _, key := range path {
		next, found := schema.Properties[key]
		if !found && schema.XPreserveUnknownFields != nil {
			break
		}
		require.True(t, found, "the CRD has no %s in %v", key, path)
		schema = next
	}
	return schema
}

func TestPresetsFitTheirCRDs(t *testing.T) {
	for preset, kinds := range workload.Presets() {
		crds := readCRDs(t, preset)
		for _, kind := range kinds {
			t.Run(preset+"/"+kind.Kind.Kind, func(t *testing.T) {
				crd := crds[kind.Resource+"."+kind.Group]
				require.Equal(t, kind.Kind.Kind, crd.Spec.Names.Kind)
				require.NotEmpty(t, crd.Spec.Versions)
				for _, version := range crd.Spec.Versions {
					root := *version.Schema.OpenAPIV3Schema
					paths := slices.Concat(kind.RollsOn, [][]string{kind.Expires, kind.PodPatches, kind.TemplateRef, kind.AgonesSpec, kind.CopiedLabels})
					if kind.Stopped != nil {
						paths = append(paths, kind.Stopped.Path)
					}
					for _, path := range paths {
						schemaAt(t, root, path...)
					}
					if kind.PodTemplate == nil {
						continue
					}
					// OpenSandbox and OpenKruise Game name their templates, and give them no schema.
					if template := schemaAt(t, root, kind.PodTemplate...); len(template.Properties["spec"].Properties) > 0 {
						assert.Equal(t, "array", schemaAt(t, template, "spec", "containers").Type)
					} else {
						assert.Equal(t, new(true), template.XPreserveUnknownFields)
					}
					if kind.Replicas == nil {
						// A GameServer's /scale is only there for disruption budgets, and is always 1.
						assert.NotContains(t, schemaAt(t, root, "spec").Properties, "replicas")
						continue
					}
					assert.Equal(t, "integer", schemaAt(t, root, kind.Replicas...).Type)
					if version.Subresources != nil && version.Subresources.Scale != nil {
						assert.False(t, kind.NoScale)
						assert.Equal(t, "."+strings.Join(kind.Replicas, "."), version.Subresources.Scale.SpecReplicasPath)
					}
				}
			})
		}
	}
}
