package cli

import (
	"context"
	"strconv"
	"sync"

	"github.com/spf13/cobra"

	"github.com/lockstep/lockstep/internal/command/check"
	"github.com/lockstep/lockstep/internal/command/report"
	"github.com/lockstep/lockstep/internal/diag"
	"github.com/lockstep/lockstep/internal/kube"
	"github.com/lockstep/lockstep/internal/manifest/listing"
)

// checkClusters visits the clusters side by side, and keeps the results so that the report has them in order.
func (r *checkRun) checkClusters(cmd *cobra.Command, newChecker checkerFactory) (checking, error) {
	var stderr sync.Mutex
	visits, err := kube.Visit(cmd.Context(), &r.fleet, func(ctx context.Context, client *kube.Client) (results []check.Result, err error) {
		lister, err := listing.New(client)
		if err != nil {
			return nil, err
		}
		checker, err := newChecker(ctx)
		if err != nil {
			return nil, err
		}
		release, warning := r.version.of(client)
		if checker.Target(release); warning != "" {
			results = append(results, check.Result{Notes: diag.List{{Problem: warning}}})
		}
		prefix := ""
		if r.fleet.Many() {
			prefix = client.Context + ": "
		}
		err = checker.RunCluster(ctx, check.Live{Lister: lister, Context: client.Context, Namespace: r.kube.Namespace}, func(result check.Result) error {
			if result.Progress != "" {
				stderr.Lock()
				defer stderr.Unlock()
				cmd.PrintErrln(report.Plain(prefix + result.Progress))
			} else if result.Subject != nil || result.Effects != nil || len(result.Problems)+len(result.Notes)+len(result.NotJudged) > 0 {
				results = append(results, result)
			}
			return nil
		})
		return results, err
	})
	if err != nil {
		return nil, err
	}
	if !r.fleet.Many() && visits[0].Err != nil {
		return nil, visits[0].Err
	}
	for _, visit := range visits {
		if r.fleet.Many() {
			r.report.Clusters = append(r.report.Clusters, visit.Context)
		}
	}
	return func(out *report.Check, emit func(check.Result) error) error {
		for _, visit := range visits {
			if visit.Err != nil {
				out.Unchecked(visit.Context, visit.Err)
				visit.Value = []check.Result{{Problems: diag.List{{Problem: visit.Err.Error()}}}}
			}
			for _, result := range visit.Value {
				if r.fleet.Many() {
					nameCluster(result, visit.Context)
				}
				if err := emit(result); err != nil {
					return err
				}
			}
		}
		return nil
	}, nil
}

// nameCluster says where a remark or an effect comes from. A Subject says so anyway.
func nameCluster(result check.Result, name string) {
	for _, remarks := range []diag.List{result.Problems, result.Notes, result.NotJudged} {
		for i := range remarks {
			remarks[i].Problem = "context " + strconv.Quote(name) + ": " + remarks[i].Problem
		}
	}
	if effects := result.Effects; effects != nil {
		for i := range effects.OverQuota {
			effects.OverQuota[i].Cluster = name
		}
		for i := range effects.Waiting {
			effects.Waiting[i].Cluster = name
		}
		for i := range effects.NetworkPolicies {
			effects.NetworkPolicies[i].Cluster = name
		}
		for i := range effects.Defaulted {
			effects.Defaulted[i].Cluster = name
		}
	}
}
