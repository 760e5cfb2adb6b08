package check

import (
	"context"
	"sync"

	"github.com/lockstep/lockstep/internal/engine"
	"github.com/lockstep/lockstep/internal/render"
)

// Renderer renders a bundle's values again, with other options.
type Renderer func(render.Options) (*render.Bundle, error)

// loadVariants prepares the engines that tell which exception has excused what. None of them decides a verdict, and each
// is built when it is first needed.
func (c *Checker) loadVariants(ctx context.Context) {
	if c.options.Render == nil {
		return
	}
	lazily := func(o render.Options) func() (engines, error) {
		o.Engine = "cel"
		return sync.OnceValues(func() (engines, error) {
			bundle, err := c.options.Render(o)
			if err != nil {
				return engines{}, err
			}
			return newEngines(ctx, bundle.Unstructured(), "cel", engine.WithNamespaces(c.namespaces))
		})
	}
	c.unexcused, c.alone = lazily(render.Options{NoExceptions: true, Offenders: true}), map[string]func() (engines, error){}
	for _, e := range c.bundle.Exceptions {
		c.alone[e.Name] = lazily(render.Options{OnlyException: e.Name})
	}
}
