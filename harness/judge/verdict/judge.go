package verdict

import (
	"fmt"
	"os"
	"path"
	"runtime"
	"slices"
	"sync"

	"golang.org/x/sync/errgroup"

	"flinklab/harness/judge/evidence"
	"flinklab/harness/judge/witness"
	"flinklab/harness/model/experiment"
	"flinklab/harness/model/setting"
)

// Judge gives the verdicts of one saved run. Nothing else gives an outcome, or changes one.
type Judge struct {
	saved     *evidence.Saved
	prefix    string // of its folder, as seen from the root of the results
	artefacts map[string]Artefact
	problems  []string

	cluster      *witness.Evidence // what the jobs and TaskManagers of a running cluster share
	clusterMutex sync.Mutex
}

// Open reads the run in a folder. Paths in its verdicts are relative to root.
func Open(folder evidence.Folder, root string) (*Judge, error) {
	saved, err := evidence.Open(folder)
	if err != nil {
		return nil, err
	}
	addSurveyWatches(saved.Manifest.Cases)
	j := &Judge{saved: saved, artefacts: map[string]Artefact{}, problems: saved.Damaged}
	j.prefix, err = folder.Relative(root)
	if err != nil {
		return nil, err
	}
	for _, a := range saved.Manifest.Artefacts {
		artefact := Artefact{Artefact: a}
		data, err := os.ReadFile(folder.Path(evidence.CatalogueFile(a.Flink)))
		if err == nil {
			artefact.Catalogue, err = setting.ParseCatalogue(data)
		}
		if err != nil {
			j.problems = append(j.problems, fmt.Sprintf("%s is missing or damaged", folder.Path(evidence.CatalogueFile(a.Flink))))
		}
		_ = folder.ReadJSON(evidence.WitnessFile(a.Flink), &artefact.Learnt) // A snapshot that has lost its witnesses says so.
		j.artefacts[a.Flink] = artefact
	}
	return j, nil
}

// Cases lists what the run set out to do, control runs included.
func (j *Judge) Cases() []experiment.Case { return j.saved.Manifest.Cases }

// Artefact describes one of the run's Flinks.
func (j *Judge) Artefact(label string) Artefact { return j.artefacts[label] }

// Results holds some of this judge's verdicts, with what the run says of itself.
func (j *Judge) Results(root string, runs []Run) Results {
	results := Results{Root: root, Runs: runs}
	j.describe(&results)
	return results
}

// SubmissionEvidence is the evidence of one submission, and the name of its folder in the run.
type SubmissionEvidence struct {
	*witness.Evidence
	name string
}

// Evidence finds the submission that answers for a case. Where each setting had a cluster of its own, the key chooses one.
func (j *Judge) Evidence(id, key string) (SubmissionEvidence, bool) {
	submission, found := j.saved.Answer(id, key)
	if !found {
		return SubmissionEvidence{}, false
	}
	folder := evidence.Folder(j.saved.Folder.Path(submission.Name))
	return SubmissionEvidence{&witness.Evidence{Folder: folder, Record: submission.Record}, submission.Name}, true
}

func (j *Judge) runs() []Run {
	cases := slices.DeleteFunc(slices.Clone(j.Cases()), func(c experiment.Case) bool { return c.Control })
	runs := make([][]Run, len(cases))
	var group errgroup.Group
	group.SetLimit(runtime.GOMAXPROCS(0))
	for i, c := range cases {
		group.Go(func() error {
			runs[i] = j.Runs(j.watchingCode(c))
			if c.Surveys {
				// A round holds hundreds of options. Those that it did not reach are left to the survey's table.
				runs[i][0].Settings = slices.DeleteFunc(runs[i][0].Settings, func(s Setting) bool { return s.Winner == setting.Unread || s.Outcome == Skip })
			}
			return nil
		})
	}
	_ = group.Wait() // Nothing fails, since what cannot be read is a verdict.
	return settleFixedBugs(append([]Run{}, slices.Concat(runs...)...))
}

// settleFixedBugs calls a bug fixed only if no case of its scenario shows it. It may show in just one step of an order, or one subset.
func settleFixedBugs(runs []Run) []Run {
	type scenario struct{ name, flink, mode string }
	unsettled := map[scenario]bool{}
	for _, run := range runs {
		if worse(run.Outcome, Pass) != Pass {
			unsettled[scenario{run.Scenario, run.Flink, run.Mode}] = true
		}
	}
	for i, run := range runs {
		runs[i].Fixed = run.Fixed && !unsettled[scenario{run.Scenario, run.Flink, run.Mode}]
	}
	return runs
}

// paths spells files of a submission as the results do.
func (j *Judge) paths(submission string, files ...string) []string {
	all := make([]string, len(files))
	for i, file := range files {
		all[i] = path.Join(j.prefix, submission, file)
	}
	return all
}
