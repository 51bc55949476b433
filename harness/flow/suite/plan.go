package suite

import (
	"context"
	"fmt"
	"strings"

	"flinklab/harness/judge/evidence"
	"flinklab/harness/model/experiment"
	"flinklab/harness/run/lab"
	"flinklab/harness/text/progress"
	"flinklab/reports"
)

// Plan is what a run would do.
type Plan struct {
	Format      int               `json:"format"`
	Cells       int               `json:"cells"`
	Submissions int               `json:"submissions"`
	Clusters    []PlannedCluster  `json:"clusters"`
	Skipped     map[string]string `json:"skipped"`
	// Text is the same for people.
	Text string `json:"-"`
}

// PlannedCluster is one cluster of a Plan.
type PlannedCluster struct {
	Flink       string          `json:"flink"`
	Mode        experiment.Mode `json:"mode"`
	Submissions [][]string      `json:"submissions"` // the cases of each
}

// DryRun plans cases, and starts no cluster.
func DryRun(ctx context.Context, l *lab.Lab, cases []experiment.Case) (Plan, error) {
	cases, clusters, err := l.Plan(ctx, cases)
	if err != nil {
		return Plan{}, err
	}
	planned := Plan{Format: evidence.Format, Clusters: []PlannedCluster{}, Skipped: map[string]string{}}
	var text strings.Builder
	for n, cluster := range clusters {
		one := PlannedCluster{Flink: cluster.Kit.Flink.Label, Mode: cluster.Submissions[0].Setup.Mode}
		fmt.Fprintf(&text, "cluster %d: Flink %s, %s\n", n+1, one.Flink, one.Mode)
		for _, submission := range cluster.Submissions {
			planned.Submissions, planned.Cells = planned.Submissions+1, planned.Cells+submission.Cells()
			fmt.Fprintf(&text, "  submission %d: %s\n", planned.Submissions, reports.Plural(submission.Cells(), "cell"))
			var ids []string
			for _, c := range submission.Cases {
				ids = append(ids, strings.TrimSpace(c.ID+" "+submission.Only))
				fmt.Fprintf(&text, "    %s\n", progress.Printable(ids[len(ids)-1]))
			}
			one.Submissions = append(one.Submissions, ids)
		}
		planned.Clusters = append(planned.Clusters, one)
	}
	for _, c := range cases {
		if c.Skip != "" {
			planned.Skipped[c.ID] = c.Skip
			fmt.Fprintf(&text, "skip %s\n", progress.Printable(c.ID+": "+c.Skip))
		}
	}
	planned.Text = fmt.Sprintf("%s\n%s in %s on %s\n", text.String(),
		reports.Plural(planned.Cells, "cell"), reports.Plural(planned.Submissions, "submission"), reports.Plural(len(clusters), "cluster"))
	return planned, nil
}
