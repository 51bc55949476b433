package cluster

import (
	"context"

	"flinklab/harness/model/experiment"
)

// exercised waits until a record has come through the wide stream job. If that is to fail once, it has by then been restored.
func (a *attempt) exercised(ctx context.Context) error {
	setup := a.recipe.Setup
	if setup.Exercise == "" || setup.TestJob == experiment.SQLJob {
		return nil
	}
	return a.await(ctx, "a record to come through the job", func() error {
		reached, err := a.worker.host.relay.file(ctx, specDir+"/reached")
		if err != nil || reached != "" {
			return err
		}
		reply, _ := a.get(ctx, "/jobs/"+a.record.JobID+"/status") // The next look tells.
		if state := reply.Get("status").String(); state == "FAILED" || (state == "RESTARTING" && setup.Exercise != experiment.Recover) {
			return a.jobFailed(ctx, state)
		}
		return notYet(true, "none has")
	})
}
