package check

import (
	"context"
	"sync"

	"github.com/lockstep/lockstep/internal/engine"
	"github.com/lockstep/lockstep/internal/render"
)

// Variants are other renderings of a bundle's values. None decides a verdict, and each is made when it is first needed.
// With the zero value a validation has one finding, and nothing is shown as excused.
type Variants struct {
	offenders, unexcused, unexcusedOffenders func() (*render.Bundle, error)
	// alone has only the exception of that name.
	alone func(exception string) func() (*render.Bundle, error)
	// judgesAlone has the engines for each of those, once a Checker has loaded the variants.
	judgesAlone map[string]func() (engines, error)
}

// NewVariants takes what renders the values.
func NewVariants(renderWith func(render.Options) (*render.Bundle, error)) Variants {
	lazily := func(o render.Options) func() (*render.Bundle, error) {
		o.Engine = "cel"
		return sync.OnceValues(func() (*render.Bundle, error) { return renderWith(o) })
	}
	return Variants{
		offenders: lazily(render.Options{Offenders: true}), unexcused: lazily(render.Options{NoExceptions: true}),
		unexcusedOffenders: lazily(render.Options{NoExceptions: true, Offenders: true}),
		alone: func(exception string) func() (*render.Bundle, error) {
			return lazily(render.Options{OnlyException: exception})
		},
	}
}

// panel is the engines that decide, and those that then list the offenders. The second may be nil.
type panel struct {
	engines
	offenders func() (engines, error)
}

func (c *Checker) loadVariants(ctx context.Context) {
	variants := c.options.Variants
	if variants.offenders == nil {
		return
	}
	lazily := func(variant func() (*render.Bundle, error), options ...engine.Option) func() (engines, error) {
		return sync.OnceValues(func() (engines, error) {
			bundle, err := variant()
			if err != nil {
				return engines{}, err
			}
			return newEngines(ctx, bundle.Unstructured(), "cel", append(options, engine.WithNamespaces(c.namespaces))...)
		})
	}
	c.options.Variants.judgesAlone = map[string]func() (engines, error){}
	for _, e := range c.bundle.Exceptions {
		c.options.Variants.judgesAlone[e.Name] = lazily(variants.alone(e.Name))
	}
	c.offenders = lazily(variants.offenders, engine.RawMessages())
	deciding, listing := lazily(variants.unexcused), lazily(variants.unexcusedOffenders, engine.RawMessages())
	c.unexcused = func() (panel, error) {
		e, err := deciding()
		return panel{e, listing}, err
	}
}
