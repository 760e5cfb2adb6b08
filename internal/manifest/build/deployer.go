package build

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"path/filepath"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/lockstep/lockstep/internal/diag"
	"github.com/lockstep/lockstep/internal/manifest"
)

// The kinds of deployers.
const (
	kustomizationKind  = "Kustomization"
	helmReleaseKind    = "HelmRelease"
	applicationKind    = "Application"
	applicationSetKind = "ApplicationSet"
)

// Deployers can make each other without end, under ever new names.
const (
	deepestChain = 12
	mostUnits    = 50_000
)

func deployerKinds() []string {
	return []string{kustomizationKind, helmReleaseKind, applicationKind, applicationSetKind}
}

// deployerKind is empty for any other object.
func deployerKind(d *manifest.Document) string {
	switch kind := d.Object.GroupVersionKind(); kind.Kind + "." + kind.Group {
	case "Kustomization.kustomize.toolkit.fluxcd.io", "HelmRelease.helm.toolkit.fluxcd.io", "Application.argoproj.io", "ApplicationSet.argoproj.io":
		return kind.Kind
	default:
		return ""
	}
}

// deployer is an object that has a controller deploy more.
type deployer struct {
	*plan
	*manifest.Document
	kind string
	// in is the unit that holds it.
	in *Unit
	// lastTry lets it take the objects that it refers to from the rest of the input.
	lastTry bool
}

func (d *deployer) namespace() string { return cmp.Or(d.Object.GetNamespace(), d.in.Namespace) }

func (d *deployer) title() string {
	return d.kind + " " + strings.TrimPrefix(d.namespace()+"/"+d.Object.GetName(), "/")
}

// followAll gives the units of the deployers that can be followed now, and the deployers that cannot.
func (p *plan) followAll(ctx context.Context, all []*deployer, lastTry func(*deployer) bool) (units []*Unit, waiting []*deployer) {
	for _, d := range all {
		spec, _ := json.Marshal(d.Object.Object["spec"]) // it has been decoded from JSON or YAML
		key := d.title() + string(spec)
		// Two units of one root may each install a release in a cluster of their own. The others would go round in rings.
		if d.in.root.followed[key] && d.kind != helmReleaseKind {
			continue
		}
		d.lastTry = lastTry(d)
		u := d.newUnit()
		switch err := d.follow(ctx, u); {
		case errors.Is(err, errNotYet):
			waiting = append(waiting, d)
			continue
		case err != nil:
			u.parts = []part{given(u.failure(err))}
		}
		d.in.root.followed[key], d.in.children, units = true, append(d.in.children, u), append(units, u)
		p.units++
	}
	return units, waiting
}

func (d *deployer) newUnit() *Unit {
	u := &Unit{Name: d.in.Name + " " + d.title(), Namespace: d.Namespace, parent: d.in, root: d.in.root, at: d.Locate("kind"), subject: d.title()}
	u.at.Col, u.Origin, u.wanted = 0, u.subject, d.in.deployers != nil && d.concerns(realPath(d.Pos.File))
	// Several clusters may have a deployer of one name, even from one file. Their roots tell them apart.
	if folder := filepath.Dir(u.root.at.File); folder != "." {
		if u.Origin += " in " + folder; folder != filepath.Dir(u.at.File) {
			u.subject = u.Origin
		}
	}
	return u
}

func (d *deployer) follow(ctx context.Context, u *Unit) error {
	switch {
	case u.Distance(u.root) > deepestChain || d.units >= mostUnits:
		return fmt.Errorf("it is past the limit of %d Flux and Argo CD objects, or of %d in a chain", mostUnits, deepestChain)
	case d.kind == kustomizationKind:
		return d.followKustomization(ctx, u)
	case d.kind == helmReleaseKind:
		return d.followHelmRelease(ctx, u)
	case d.kind == applicationKind:
		return d.followApplication(ctx, u)
	default:
		return d.followApplicationSet(ctx, u)
	}
}

// failure takes a diag.Error's fix too.
func (u *Unit) failure(err error) []manifest.Built {
	if problem, found := errors.AsType[diag.Error](err); found {
		return u.lack("", problem.Problem, problem.Fix)
	}
	return u.lack("", err.Error(), "")
}

// specOf reads the fields of an object's spec that T has.
func specOf[T any](object *unstructured.Unstructured) (spec T, err error) {
	text, err := json.Marshal(object.Object["spec"])
	if err == nil {
		err = json.Unmarshal(text, &spec)
	}
	if wrong, found := errors.AsType[*json.UnmarshalTypeError](err); found {
		err = fmt.Errorf("spec.%s of %s %s cannot be a %s", wrong.Field, object.GetKind(), object.GetName(), wrong.Value)
	}
	return spec, err
}
