package apiserver

import (
	"cmp"
	"fmt"

	"k8s.io/apimachinery/pkg/util/version"
)

// Release is a minor release of Kubernetes 1, with its default feature gates. The zero value stands for Newest.
type Release int

// The releases whose defaults and fields this package knows.
const (
	Oldest Release = 21
	Newest Release = 37
)

// ParseRelease reads a version such as 1.34 or v1.34.3-eks-a737599. With an error, it gives the nearest known release.
func ParseRelease(text string) (Release, error) {
	v, err := version.ParseGeneric(text)
	if err != nil || v.Major() != 1 {
		return Newest, fmt.Errorf("%q is not a version of Kubernetes, such as %s", text, Newest)
	}
	nearest := min(max(Release(v.Minor()), Oldest), Newest)
	if nearest != Release(v.Minor()) {
		return nearest, fmt.Errorf("this lockstep knows Kubernetes %s to %s, and not 1.%d", Oldest, Newest, v.Minor())
	}
	return nearest, nil
}

func (r Release) String() string { return fmt.Sprintf("1.%d", int(cmp.Or(r, Newest))) }

func (r Release) before(other Release) bool { return cmp.Or(r, Newest) < other }
