package describe

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/lockstep/lockstep/internal/chartmeta"
	"github.com/lockstep/lockstep/internal/manifest/listing"
)

// Cluster is where to read what is installed.
type Cluster struct {
	Lister *listing.Lister
	// Release is the only one to read, or empty for all.
	Release string
}

// subject is the Namespace to describe. If unread says why that could not be read, it has only the label that every one has.
type subject struct {
	*unstructured.Unstructured
	unread error
}

// Installed describes a namespace from the objects that are in force, and so needs no values. It fails unless it can tell
// which rules apply. Of the rest it gives as much as the caller may read, and says in the lines what is missing.
func (c Cluster) Installed(ctx context.Context, name string, now time.Time) ([]string, error) {
	objects, err := c.Lister.Labelled(ctx, chartmeta.RuleLabel, "", chartmeta.InstalledResources()...)
	if err != nil {
		return nil, fmt.Errorf("cannot read the installed rules: %w; describe needs the ClusterRole in lockstep's docs/describe.md", err)
	}
	objects = c.ofRelease(objects)
	if err := checkFormat(objects); err != nil {
		return nil, err
	}
	namespace, err := c.subject(ctx, name)
	if err != nil {
		return nil, err
	}
	parts, err := partsIn(objects, namespace, c.Lister.Kind)
	if err != nil {
		return nil, err
	}

	p := &page{}
	if i := slices.IndexFunc(parts, func(p part) bool { return p.tier() != "" }); i >= 0 {
		p.add("Namespace %s is in the tier %s.", name, parts[i].tier())
	} else {
		p.add("Namespace %s", name)
	}
	if hasOurs := c.surroundings(ctx, p, namespace); len(objects) == 0 && !hasOurs {
		return nil, c.absent()
	}
	p.installedRules(parts, now)
	if len(objects) == 0 {
		p.add("The API lists no rule at all. Rules that the API server loads from files can be described only with -f VALUES.")
	}
	return p.lines, nil
}

func (c Cluster) ofRelease(objects []*unstructured.Unstructured) []*unstructured.Unstructured {
	return slices.DeleteFunc(objects, func(o *unstructured.Unstructured) bool {
		return c.Release != "" && !chartmeta.IsOfRelease(o, c.Release)
	})
}

func (c Cluster) absent() error {
	if c.Release != "" {
		return fmt.Errorf("this cluster has no rule of the release %s; leave out --release to read every release", c.Release)
	}
	return errors.New("no rule of lockstep's is installed in this cluster; check --context, or describe a values file with -f VALUES")
}

// checkFormat refuses objects whose exceptions, exemptions and labels would be left out without a word.
func checkFormat(objects []*unstructured.Unstructured) error {
	for _, o := range objects {
		switch format := o.GetAnnotations()[chartmeta.FormatAnnotation]; {
		case format == chartmeta.Format || o.GetKind() == "ValidatingAdmissionPolicyBinding":
		case format == "":
			return fmt.Errorf("the %s %s is from a lockstep before 0.3, and is too old to describe; ask the cluster's administrators to upgrade "+
				"the release, or to delete the object if it is left over. Until then, pass their values file with -f VALUES", o.GetKind(), o.GetName())
		default:
			return fmt.Errorf("the %s %s is from a newer lockstep than this one; upgrade the lockstep command", o.GetKind(), o.GetName())
		}
	}
	return nil
}

func (c Cluster) subject(ctx context.Context, name string) (subject, error) {
	namespace, err := c.Lister.Namespace(ctx, name)
	switch {
	case apierrors.IsNotFound(err):
		return subject{}, fmt.Errorf("this cluster has no namespace %s", name)
	case apierrors.IsForbidden(err):
		namespace = &unstructured.Unstructured{}
		namespace.SetGroupVersionKind(corev1.SchemeGroupVersion.WithKind("Namespace"))
		namespace.SetName(name)
	case err != nil:
		return subject{}, fmt.Errorf("cannot read the namespace %s: %w", name, err)
	}
	labels := namespace.GetLabels()
	if labels == nil {
		labels = map[string]string{}
	}
	labels[corev1.LabelMetadataName] = name
	namespace.SetLabels(labels)
	return subject{namespace, err}, nil
}

// installedRules gives a rule once, although both engines may have it.
func (p *page) installedRules(parts []part, now time.Time) {
	var rules []rule
	var exceptions []exception
	for _, own := range parts {
		r := own.rule()
		// A VAP names a kind that the cluster does not serve by its resource, and a Constraint by its kind.
		again := slices.ContainsFunc(rules, func(other rule) bool {
			return other.name == r.name && other.description == r.description && other.labels == r.labels
		})
		if own.exception() == "" && !again {
			rules, exceptions = append(rules, r), append(exceptions, exceptionsOf(own, parts)...)
		}
	}
	p.rules(rules)
	for _, x := range merged(exceptions) {
		p.exception(x, now)
	}
}
