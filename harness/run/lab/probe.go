package lab

import (
	"cmp"
	"context"
	"fmt"
	"path"
	"slices"
	"strings"
	"time"

	"flinklab/harness/analysis/learn"
	"flinklab/harness/model/experiment"
	"flinklab/harness/provision/kit"
	"flinklab/harness/run/cluster"
	"flinklab/harness/run/platforms"
	"flinklab/harness/sandbox"
)

// Prober runs a test job with or without the release's history server. It may be called side by side.
type Prober func(ctx context.Context, title string, setup experiment.Setup, history bool) (learn.Result, error)

// Prober equips a Flink for runs in these modes that also trace the values that its methods pass on.
func (l *Lab) Prober(ctx context.Context, k *kit.Kit, modes []experiment.Mode) (Prober, error) {
	own := *k // The kit itself may be in use, as it was equipped.
	own.Mounts = slices.Clone(k.Mounts)
	if err := l.equipPlatforms(ctx, &own, platforms.Of(modes...)); err != nil {
		return nil, err
	}
	if err := l.workshop.AddKeyStore(ctx, &own); err != nil {
		return nil, err
	}
	// The agent then weaves classes as long as the process lives, which JDK 17 does not survive with a class-data archive.
	clear(own.Archives)
	return func(ctx context.Context, title string, setup experiment.Setup, history bool) (learn.Result, error) {
		recipe, err := platforms.NewRecipe(&own, setup, l.options.Stock)
		if err := cmp.Or(ctx.Err(), err); err != nil {
			return learn.Result{}, err
		}
		recipe.JVMFlags = append(recipe.JVMFlags, "-Dflinklab.passed=true")
		if history {
			addHistoryServer(recipe)
		}
		const longestPhase = 90 * time.Second
		done := l.options.Progress.Step(title)
		result, err := l.sample(ctx, recipe, longestPhase)
		if err = cmp.Or(err, ctx.Err()); err == nil && result.Failure != "" {
			done(fmt.Errorf("%.400s", result.Failure))
		} else {
			done(err)
		}
		return result, err
	}, nil
}

// addHistoryServer gives that server SSL for REST, which the cluster cannot have, since flinklab speaks plain HTTP to it.
func addHistoryServer(r *cluster.Recipe) {
	conf := path.Join(cluster.StageDirs[0], "conf/history")
	for _, file := range r.Cluster.Files {
		if path.Ext(file.Path) == ".yaml" {
			file.Content = slices.Concat(file.Content, []byte("security.ssl.rest.enabled: true\n"))
		}
		r.Cluster.Files = append(r.Cluster.Files, sandbox.File{Path: path.Join(conf, path.Base(file.Path)), Content: file.Content})
	}
	step := r.Step("historyserver", "historyserver.sh", "start-foreground")
	step.Env = append(slices.DeleteFunc(step.Env, func(variable string) bool { return strings.HasPrefix(variable, "FLINK_CONF_DIR=") }), "FLINK_CONF_DIR="+conf)
	r.Cluster.Steps = append(r.Cluster.Steps, step)
}

// RunExcerpts runs the parts of a Flink's methods that read options, with no cluster.
func (l *Lab) RunExcerpts(ctx context.Context, k *kit.Kit, markers string) (string, error) {
	return l.workshop.RunExcerpts(ctx, k, markers)
}
