package cluster

import (
	"context"
	"regexp"
	"slices"
	"time"

	"flinklab/harness/judge/evidence"
	"flinklab/harness/model/experiment"
	"flinklab/harness/model/setting"
)

// ModuleFlags replace those of the stock file, where that is not in effect. They never rescue a user's job unseen.
func (r *Recipe) ModuleFlags() []string {
	isStocks := func(v experiment.Value) bool { return v.Layer == setting.Stock && v.Key == "env.java.opts.all" }
	hasStocks := r.Setup.Environment == "" && slices.ContainsFunc(r.Added, isStocks)
	if hasStocks || !r.job.Scripted && !r.job.Composed && !r.job.HasOpenModules && r.closedPackage == "" {
		return nil
	}
	return r.Kit.ModuleFlags()
}

var notOpened = regexp.MustCompile(`module ([\w.]+) does not "?(?:opens|exports?) ([\w.]+)"? to unnamed module`)

// closedPackageIn gives the package that a message of the JVM's finds closed, as in java.base/java.util.
func closedPackageIn(messages string) string {
	if match := notOpened.FindStringSubmatch(messages); match != nil {
		return match[1] + "/" + match[2]
	}
	return ""
}

// OpenModules adds the stock flags to a recipe that has failed for want of one, and reports whether it did.
// The next run's record keeps that fault, and its evidence answers for the other settings.
func (r *Recipe) OpenModules(failure string) bool {
	if len(r.ModuleFlags()) > 0 || r.job.Composed || r.closedPackage != "" {
		return false
	}
	r.closedPackage = closedPackageIn(failure)
	return r.closedPackage != ""
}

// watchFirstRecords gives the tasks of a user's job a moment to fail, where their JVM lacks some of the stock flags.
// Kryo meets a closed package only with the first record.
func (a *attempt) watchFirstRecords(ctx context.Context) error {
	const patience, longestDelay = 2 * time.Second, 12 * time.Second
	lacks, err := a.worker.host.relay.file(ctx, clusterDir+"/"+evidence.LackedFlags(experiment.TaskManager))
	if lacks == "" || a.record.Held || len(a.recipe.ModuleFlags()) > 0 {
		return err
	}
	started := time.Now()
	return a.await(ctx, "the job's first records", func() error {
		status, _ := a.get(ctx, "/jobs/"+a.record.JobID+"/status") // A cluster that has gone has no more to tell.
		reply, _ := a.get(ctx, "/jobs/"+a.record.JobID+"/exceptions")
		failure, state := reply.Get("exceptionHistory.entries.0.stacktrace").Str, status.Get("status").Str
		a.record.ClosedPackage = closedPackageIn(failure)
		// A failure is listed only when the delay before the restart is over.
		mayCome := state != "FINISHED" && time.Since(started) < patience || state == "RESTARTING" && time.Since(started) < longestDelay
		return notYet(failure == "" && mayCome, "no task has failed")
	})
}
