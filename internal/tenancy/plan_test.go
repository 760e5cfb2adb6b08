package tenancy_test

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
	"pgregory.net/rapid"
	"sigs.k8s.io/yaml"

	"github.com/lockstep/lockstep/generator"
	"github.com/lockstep/lockstep/internal/render"
	"github.com/lockstep/lockstep/internal/tenancy"
	"github.com/lockstep/lockstep/internal/testrig/rapidseed"
	"github.com/lockstep/lockstep/internal/values"
)

func TestMain(m *testing.M) { rapidseed.Main(m, 100) }

var charts = sync.OnceValues(func() (map[string][]byte, error) {
	set, err := generator.Load()
	if err != nil {
		return nil, err
	}
	return set.ChartsFor(nil, false)
})

func planner(t require.TestingT, text string) *tenancy.Planner {
	files, err := charts()
	require.NoError(t, err)
	v, err := values.Parse("v", []byte(text))
	require.NoError(t, err)
	bundle, err := render.Render(files, v, render.Options{Engine: "cel"})
	require.NoError(t, err)
	return &tenancy.Planner{Values: &bundle.Resolved, Release: "lockstep"}
}

// previews gives each pr- namespace some CPUs of a budget.
func previews(cpu, budget int) string {
	return fmt.Sprintf(`
tiers: {preview: {namespaces: ["pr-*"], quota: {requests.cpu: %d, pods: 5}}}
budgets: {previews: {namespaces: ["pr-*"], quota: {requests.cpu: %d}}}
`, cpu, budget)
}

// cluster stores what a plan says. Each namespace is a second younger than the one before.
type cluster struct {
	*tenancy.State
	t     require.TestingT
	clock int64
}

func newCluster(t require.TestingT, names ...string) *cluster {
	c := &cluster{State: tenancy.NewState(), t: t}
	c.add(names...)
	return c
}

func (c *cluster) add(names ...string) {
	for _, name := range names {
		c.clock++
		c.Namespaces[name] = tenancy.Namespace{Name: name, UID: types.UID(name), Created: time.Unix(c.clock, 0)}
	}
}

func (c *cluster) label(name, tier string) {
	namespace := c.Namespaces[name]
	namespace.Labels = map[string]string{"tier": tier}
	c.Namespaces[name] = namespace
}

func (c *cluster) remove(name string) {
	delete(c.Namespaces, name)
	maps.DeleteFunc(c.Objects, func(key tenancy.Key, _ tenancy.Object) bool { return key.Namespace == name })
}

func (c *cluster) store(manifest []byte) {
	u := &unstructured.Unstructured{}
	require.NoError(c.t, yaml.Unmarshal(manifest, u))
	object, err := tenancy.Decode(u)
	require.NoError(c.t, err)
	c.Objects[object.Key] = object
}

// quota stores one that was not written by sync. Its metadata is YAML, without the braces.
func (c *cluster) quota(namespace, metadata, hard string) {
	c.store(fmt.Appendf(nil, "{apiVersion: v1, kind: ResourceQuota, metadata: {name: lockstep, namespace: %s, %s}, spec: {hard: {%s}}}", namespace, metadata, hard))
}

const (
	printed = "labels: {app.kubernetes.io/name: lockstep, app.kubernetes.io/instance: lockstep}"
	helms   = printed + ", annotations: {meta.helm.sh/release-name: lockstep}"
	letGo   = printed + ", annotations: {meta.helm.sh/release-name: lockstep, helm.sh/resource-policy: keep}"
	edited  = printed + ", annotations: {lockstep/synced: other}"
)

func (c *cluster) write(change tenancy.Change) {
	if change.Verb == tenancy.Delete {
		delete(c.Objects, change.Old.Key)
		return
	}
	manifest, err := change.Manifest("lockstep")
	require.NoError(c.t, err)
	c.store(manifest)
}

func (c *cluster) plan(p *tenancy.Planner) *tenancy.Plan {
	plan, err := p.Plan(c.State)
	require.NoError(c.t, err)
	return plan
}

// sync writes a plan, after which there must be nothing left to do.
func (c *cluster) sync(text string) (lines []string) {
	p := planner(c.t, text)
	for _, change := range c.plan(p).Changes {
		c.write(change)
		lines = append(lines, change.String())
	}
	require.Empty(c.t, c.plan(p).Changes)
	return lines
}

func (c *cluster) hard(name string) corev1.ResourceList {
	return c.Objects[tenancy.Key{Namespace: name, Kind: tenancy.ResourceQuota}].Hard
}

// cpus lists the namespaces' quotas, in order of name.
func (c *cluster) cpus() string {
	var all []string
	for _, name := range slices.Sorted(maps.Keys(c.Namespaces)) {
		if amount, found := c.hard(name)[corev1.ResourceRequestsCPU]; found {
			all = append(all, name+"="+amount.String())
		}
	}
	return strings.Join(all, " ")
}

func TestObjectsFollowTheTier(t *testing.T) {
	const tiers = `
tiers:
  preview: {namespaces: ["pr-*"], quota: {pods: 5}, containerDefaults: {limits: {memory: 1Gi}}, networkPolicy: {}}
  gold: {namespaceLabels: {tier: gold}, quota: {pods: 9}}
tenants: {pr-big: {tier: gold, quota: {pods: 20}}}
`
	c := newCluster(t, "pr-1", "pr-big", "shop", "other")
	c.label("shop", "gold")
	assert.Equal(t, []string{
		"create the LimitRange of pr-1", "create the ResourceQuota of pr-1: pods 5", "create the NetworkPolicy of pr-1",
		"create the ResourceQuota of pr-big: pods 20", "create the ResourceQuota of shop: pods 9",
	}, c.sync(tiers))

	c.label("shop", "none")
	assert.Empty(t, c.sync(tiers+"actionOverride: warn\ncreate: {quotas: false}"), "breaking glass removes nothing")
	assert.Equal(t, []string{"update the ResourceQuota of pr-1: pods 6", "delete the NetworkPolicy of pr-1", "delete the ResourceQuota of shop"},
		c.sync(strings.Replace(tiers, "pods: 5", "pods: 6", 1)+"create: {networkPolicies: false}"))

	_, err := planner(t, "{}").Plan(c.State)
	require.ErrorContains(t, err, "these values hold no tier, so sync would remove all of its objects (3)")
	assert.Len(t, c.sync("allowEmpty: true"), 3)
}

func TestWhoseObjectsAreWritten(t *testing.T) {
	const tier = `tiers: {preview: {namespaces: ["pr-*"], quota: {pods: 5}}}`
	c := newCluster(t, "pr-printed", "pr-right", "pr-helm", "pr-let-go", "pr-theirs", "pr-edited", "helm", "theirs")
	c.quota("pr-printed", printed, "pods: 1, secrets: 1")
	c.quota("pr-right", printed, "pods: 5")
	c.quota("pr-let-go", letGo, "pods: 1")
	c.quota("pr-edited", edited, "pods: 100")
	for _, prefix := range []string{"", "pr-"} {
		c.quota(prefix+"helm", helms, "pods: 1")
		c.quota(prefix+"theirs", "", "pods: 1")
	}
	assert.Equal(t, []string{
		"update the ResourceQuota of pr-let-go: pods 5", "update the ResourceQuota of pr-printed: pods 5", "adopt the ResourceQuota of pr-right: pods 5",
	}, c.sync(tier+"\nactionOverride: warn"))
	assert.Equal(t, []string{"update the ResourceQuota of pr-edited: pods 5"}, c.sync(tier))
	assert.Len(t, c.plan(planner(t, tier)).Stale, 2)
	assert.Equal(t, []tenancy.Key{{Namespace: "pr-theirs", Kind: tenancy.ResourceQuota}}, c.plan(planner(t, tier)).Blocked)
}

func TestBudgetServesTheOldestAndTakesNothingBack(t *testing.T) {
	c := newCluster(t, "pr-c", "pr-b", "pr-z", "pr-a")
	assert.Contains(t, c.sync(previews(2, 5)), "create the ResourceQuota of pr-a: all 0, because the budget previews has no room for requests.cpu 2 within its 5")
	assert.Equal(t, "pr-a=0 pr-b=2 pr-c=2 pr-z=0", c.cpus())
	assert.Equal(t, "pods 0, requests.cpu 0", tenancy.Amounts(c.hard("pr-a")))

	c.Namespaces["pr-oldest"] = tenancy.Namespace{Name: "pr-oldest"}
	c.sync(previews(2, 5))
	assert.Equal(t, "pr-a=0 pr-b=2 pr-c=2 pr-oldest=0 pr-z=0", c.cpus(), "an older namespace takes no share away")
	c.remove("pr-oldest")

	c.sync(previews(3, 5))
	assert.Equal(t, "pr-a=0 pr-b=2 pr-c=3 pr-z=0", c.cpus(), "a raise goes as far as there is room")
	c.sync(previews(3, 1))
	assert.Equal(t, "pr-a=0 pr-b=2 pr-c=3 pr-z=0", c.cpus(), "a lower budget takes no share away")
	account := tenancy.Accounts(planner(t, previews(3, 1)).Values, c.State)[0]
	assert.Equal(t, "requests.cpu 5 granted of 1, 0 used; 2 waiting", account.Summary())
	assert.Equal(t, [][]string{{"pr-z", "pr-a"}, {"pr-b"}}, [][]string{account.Waiting, account.Short})
	assert.Contains(t, account.Remarks()[0], "add up to 5 of requests.cpu, which is more than its 1")

	ending := c.Namespaces["pr-c"]
	ending.Ending = true
	c.Namespaces["pr-c"] = ending
	c.sync(previews(2, 5))
	assert.Equal(t, "pr-a=0 pr-b=2 pr-c=3 pr-z=0", c.cpus(), "a namespace that is ending still has its Pods")
	c.remove("pr-c")
	c.sync(previews(2, 5))
	assert.Equal(t, "pr-a=0 pr-b=2 pr-z=2", c.cpus())
}

func TestBudgets(t *testing.T) {
	const tier = `tiers: {t: {namespaces: ["pr-*"], quota: {requests.cpu: 2}}}` + "\n"
	for name, test := range map[string]struct {
		values  string
		prepare func(*cluster)
		want    string
	}{
		"an exact fit":        {values: previews(2, 4), want: "pr-1=2 pr-2=2 pr-3=0"},
		"a thousandth short":  {values: tier + `budgets: {b: {namespaces: ["pr-*"], quota: {requests.cpu: 3999m}}}`, want: "pr-1=2 pr-2=0 pr-3=0"},
		"cpu is requests.cpu": {values: tier + `budgets: {b: {namespaces: ["pr-*"], quota: {cpu: 4}}}`, want: "pr-1=2 pr-2=2 pr-3=0"},
		"two budgets": {
			values: tier + `budgets: {all: {namespaces: ["pr-*"], quota: {cpu: 4}}, some: {namespaces: [pr-1, pr-2], quota: {cpu: 2}}}`,
			want:   "pr-1=2 pr-2=0 pr-3=2",
		},
		"a tenant's share is kept for it": {values: previews(2, 4) + "tenants: {pr-absent: {tier: preview}}", want: "pr-1=2 pr-2=0 pr-3=0"},
		"Helm has not yet lowered a tenant": {
			values: previews(2, 5) + "tenants: {pr-3: {tier: preview, quota: {requests.cpu: 1}}}", want: "pr-1=2 pr-2=0 pr-3=3",
			prepare: func(c *cluster) { c.quota("pr-3", helms, "requests.cpu: 3") },
		},
		"a printed quota is a share": {
			values: previews(2, 4), want: "pr-1=2 pr-2=0 pr-3=2",
			prepare: func(c *cluster) { c.quota("pr-3", printed, "requests.cpu: 2") },
		},
		"a quota on something else is none": {
			values: previews(2, 4), want: "pr-1=2 pr-2=2 pr-3=0",
			prepare: func(c *cluster) { c.quota("pr-3", printed, "pods: 2") },
		},
		"an edit does not jump the queue": {
			values: previews(2, 4), want: "pr-1=2 pr-2=2 pr-3=0",
			prepare: func(c *cluster) {
				c.quota("pr-3", printed+", annotations: {lockstep/synced: other, lockstep/waiting: full}", "requests.cpu: 2")
			},
		},
		"a deleted quota comes back": {
			values: previews(2, 4), want: "pr-1=2 pr-2=0 pr-3=2",
			prepare: func(c *cluster) {
				c.Shares = map[types.UID]corev1.ResourceList{"pr-3": {corev1.ResourceRequestsCPU: resource.MustParse("2")}}
			},
		},
		"a quota that cannot be lowered frees nothing": {
			values: previews(2, 6), want: "pr-1=2 pr-2=0 pr-3=4",
			prepare: func(c *cluster) {
				c.quota("pr-3", printed, "requests.cpu: 4")
				c.Stuck["pr-3"] = true
			},
		},
		"a tier without the budget's entry": {
			values: `{tiers: {t: {namespaceLabels: {tier: t}, quota: {pods: 1}}}, budgets: {b: {namespaces: ["pr-*"], quota: {requests.cpu: 9}}}}`,
			want:   "pr-1=0", prepare: func(c *cluster) { c.label("pr-1", "t") },
		},
	} {
		t.Run(name, func(t *testing.T) {
			c := newCluster(t, "pr-1", "pr-2", "pr-3")
			if test.prepare != nil {
				test.prepare(c)
			}
			c.sync(test.values)
			assert.Equal(t, test.want, c.cpus())
		})
	}
}

// Namespaces come, go and change tiers, and each pass may end after any of its writes, which land in any order.
func TestNoWriteExceedsABudgetOrTakesAShare(t *testing.T) {
	p := planner(t, `
tiers:
  small: {namespaceLabels: {tier: small}, quota: {requests.cpu: 1, pods: 2}}
  wide: {namespaceLabels: {tier: wide}, quota: {requests.cpu: 1, pods: 6}}
  heavy: {namespaceLabels: {tier: heavy}, quota: {requests.cpu: 4, pods: 1}}
budgets:
  all: {namespaces: ["*"], quota: {requests.cpu: 7, pods: 12}}
  a: {namespaces: ["a*"], quota: {requests.cpu: 4}}
`)
	rapid.Check(t, func(t *rapid.T) {
		c := newCluster(t)
		write := func(changes []tenancy.Change) (whole bool) {
			count := len(changes)
			if rapid.Bool().Draw(t, "killed") {
				count = rapid.IntRange(0, count).Draw(t, "writes")
			}
			for _, change := range rapid.Permutation(changes).Draw(t, "order")[:count] {
				require.False(t, change.New.Waiting != "" && !change.Old.Hard.Pods().IsZero(), "%s takes a share away", change)
				c.write(change)
				for name, budget := range p.Values.Budgets {
					for entry, most := range budget.Quota {
						var sum resource.Quantity
						for namespace := range c.Namespaces {
							if budget.Has(namespace) {
								sum.Add(c.hard(namespace)[entry])
							}
						}
						require.LessOrEqual(t, sum.Cmp(most), 0, "%s exceeds the budget %s", change, name)
					}
				}
			}
			return count == len(changes)
		}
		for range 30 {
			for range rapid.IntRange(1, 3).Draw(t, "events") {
				name := rapid.SampledFrom([]string{"a1", "a2", "a3", "b1", "b2", "b3"}).Draw(t, "namespace")
				if _, exists := c.Namespaces[name]; !exists {
					c.add(name)
				}
				tier := rapid.SampledFrom([]string{"small", "wide", "heavy", "none", "deleted"}).Draw(t, "tier")
				if c.label(name, tier); tier == "deleted" {
					c.remove(name)
				}
			}
			if write(c.plan(p).Releases) {
				plan := c.plan(p)
				require.Empty(t, plan.Releases)
				if write(plan.Changes) {
					require.Empty(t, c.plan(p).Changes)
				}
			}
		}
	})
}

// BenchmarkPlan is a pass that finds nothing to do, in a budget that fits half of the namespaces.
func BenchmarkPlan(b *testing.B) {
	for _, count := range []int{500, 5000, 50000} {
		b.Run(strconv.Itoa(count), func(b *testing.B) {
			c, p := newCluster(b), planner(b, previews(2, count))
			for i := range count {
				c.add(fmt.Sprint("pr-", i))
			}
			c.sync(previews(2, count))
			b.ReportAllocs()
			for b.Loop() {
				c.plan(p)
			}
			b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(b.N*count), "ns/namespace")
		})
	}
}
