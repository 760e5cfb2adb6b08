package cases

import (
	"cmp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
	"k8s.io/apiextensions-apiserver/pkg/apihelpers"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/lockstep/lockstep/internal/engine"
	"github.com/lockstep/lockstep/internal/yamlfile"
)

// kind is what the cases need to know of a kind.
type kind struct {
	schema.GroupVersionKind
	resource      schema.GroupVersionResource
	clusterScoped bool
	custom        bool
	// podTemplate is empty for a Pod, and nil for what is not a workload.
	podTemplate []string
	replicas    []string
}

// builtinWorkloads does not use package workload, from which the policies get the same paths: a mistake there must show.
func builtinWorkloads() []kind {
	template, replicas := []string{"spec", "template"}, []string{"spec", "replicas"}
	workload := func(group, name string, podTemplate, replicas []string) kind {
		gvk := schema.GroupVersionKind{Group: group, Version: "v1", Kind: name}
		return kind{GroupVersionKind: gvk, resource: engine.ResourceFor(gvk), podTemplate: podTemplate, replicas: replicas}
	}
	return []kind{
		workload("", "Pod", []string{}, nil),
		workload("apps", "Deployment", template, replicas),
		workload("apps", "ReplicaSet", template, replicas),
		workload("apps", "StatefulSet", template, replicas),
		workload("apps", "DaemonSet", template, nil),
		workload("", "ReplicationController", template, replicas),
		workload("batch", "Job", template, nil),
		workload("batch", "CronJob", []string{"spec", "jobTemplate", "spec", "template"}, nil),
	}
}

func isClusterScoped(gvk schema.GroupVersionKind) bool {
	return slices.Contains([]string{
		"Namespace", "Node", "PersistentVolume", "ClusterRole.rbac.authorization.k8s.io", "ClusterRoleBinding.rbac.authorization.k8s.io",
		"CustomResourceDefinition.apiextensions.k8s.io", "IngressClass.networking.k8s.io", "PriorityClass.scheduling.k8s.io",
		"RuntimeClass.node.k8s.io", "StorageClass.storage.k8s.io",
	}, gvk.GroupKind().String())
}

func (l *loader) readKinds(specs []kindSpec) {
	l.kinds = builtinWorkloads()
	for _, spec := range specs {
		if spec.Group == "" || spec.Version == "" || spec.Kind == "" {
			l.problems.Add(spec.Pos, "a kind needs its group, version and kind", "")
			continue
		}
		k := kind{
			GroupVersionKind: schema.GroupVersionKind{Group: spec.Group, Version: spec.Version, Kind: spec.Kind},
			clusterScoped:    spec.ClusterScoped, custom: true,
		}
		k.resource = k.GroupVersion().WithResource(cmp.Or(spec.Resource, engine.ResourceFor(k.GroupVersionKind).Resource))
		if len(spec.PodTemplate) > 0 {
			k.podTemplate = spec.PodTemplate
		}
		if len(spec.Replicas) > 0 {
			k.replicas = spec.Replicas
		}
		l.kinds = append(l.kinds, k)
		if strings.Contains(k.Group, ".") { // the other groups are Kubernetes' own
			l.suite.CRDs = append(l.suite.CRDs, l.crd(k, spec.Schema))
		}
	}
}

// crd defines a custom kind. Without a schema it takes any fields.
func (l *loader) crd(k kind, schemaNode *yaml.Node) *unstructured.Unstructured {
	var openAPI any = map[string]any{"type": "object", "x-kubernetes-preserve-unknown-fields": true}
	if schemaNode != nil && l.isMapping(schemaNode, "schema") {
		openAPI = l.value(schemaNode)
	}
	version := map[string]any{"name": k.Version, "served": true, "storage": true, "schema": map[string]any{"openAPIV3Schema": openAPI}}
	if k.replicas != nil {
		version["subresources"] = map[string]any{"scale": map[string]any{
			"specReplicasPath": "." + strings.Join(k.replicas, "."), "statusReplicasPath": ".status.replicas",
		}}
	}
	scope := "Namespaced"
	if k.clusterScoped {
		scope = "Cluster"
	}
	crd := &unstructured.Unstructured{Object: map[string]any{
		"apiVersion": "apiextensions.k8s.io/v1", "kind": "CustomResourceDefinition",
		"metadata": map[string]any{"name": k.resource.GroupResource().String()},
		"spec": map[string]any{
			"group": k.Group, "scope": scope, "versions": []any{version},
			"names": map[string]any{"kind": k.Kind, "plural": k.resource.Resource},
		},
	}}
	if apihelpers.IsProtectedCommunityGroup(k.Group) {
		crd.SetAnnotations(map[string]string{apiextensionsv1.KubeAPIApprovedAnnotation: "unapproved, for tests"})
	}
	return crd
}

func (l *loader) kindOf(object *unstructured.Unstructured) kind {
	gvk := object.GroupVersionKind()
	if i := slices.IndexFunc(l.kinds, func(k kind) bool { return k.GroupVersionKind == gvk }); i >= 0 {
		return l.kinds[i]
	}
	return kind{GroupVersionKind: gvk, resource: engine.ResourceFor(gvk), clusterScoped: isClusterScoped(gvk)}
}

func (l *loader) workloadKinds() []kind {
	return slices.DeleteFunc(slices.Clone(l.kinds), func(k kind) bool { return k.podTemplate == nil })
}

// workloads reads one word or a list of them: kinds, or names for several built-in ones.
func (l *loader) workloads(node *yaml.Node) []kind {
	words := []*yaml.Node{node}
	if node.Kind == yaml.SequenceNode && len(node.Content) > 0 {
		words = node.Content
	}
	all := l.workloadKinds()
	var names []string
	for _, word := range words {
		names = append(names, l.choice(yamlfile.Resolve(word), "workload kind", append(kindNames(all), "all", "controllers", "replicated")))
	}
	return slices.DeleteFunc(all, func(k kind) bool {
		inSet := slices.Contains(names, "all") ||
			slices.Contains(names, "controllers") && k.Kind != "Pod" ||
			slices.Contains(names, "replicated") && k.replicas != nil
		return !slices.Contains(names, k.Kind) && (k.custom || !inSet)
	})
}

func kindNames(kinds []kind) []string {
	names := make([]string, len(kinds))
	for i, k := range kinds {
		names[i] = k.Kind
	}
	return names
}
