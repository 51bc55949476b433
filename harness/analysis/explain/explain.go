package explain

import (
	"fmt"
	"os"
	"path"
	"regexp"
	"slices"

	"flinklab/harness/judge/evidence"
	"flinklab/harness/judge/verdict"
	"flinklab/harness/judge/witness"
	"flinklab/harness/model/experiment"
	"flinklab/harness/model/setting"
)

// Explanation is what became of a user's settings.
type Explanation struct {
	verdict.Results
	Findings    []verdict.Finding
	Assumptions []string
	// JobNotRun says why a test job stood in for the user's, if one did.
	JobNotRun string
	// ImageNotRun says what stood in for the user's image, if anything did.
	ImageNotRun string
	Patch       *verdict.Patch

	from *submission
}

// IsIn reports whether a run's folder holds an explanation.
func IsIn(folder evidence.Folder) bool {
	_, err := os.Stat(folder.Path(evidence.ExplainFile))
	return err == nil
}

// submission is a user's submission, its evidence and verdicts, and the findings so far.
type submission struct {
	runs      []verdict.Run // one for each job
	run       *verdict.Run  // the first, which also answers for the cluster
	setup     experiment.Setup
	seen      *witness.Evidence // nil if the submission was not run
	trace     *witness.Trace
	flink     verdict.Artefact
	catalogue *setting.Catalogue

	inputs   []Input // the brief's, and those of the job's own code
	objects  map[string]string
	code     []witness.CodeValue
	findings []verdict.Finding
	causes   []cause // one for each finding
}

// Load explains the run in a folder. Paths are relative to root.
func Load(root string, folder evidence.Folder) (Explanation, error) {
	var brief Brief
	if err := folder.ReadJSON(evidence.ExplainFile, &brief); err != nil {
		return Explanation{}, err
	}
	judge, err := verdict.Open(folder, root)
	if err != nil {
		return Explanation{}, err
	}
	if len(judge.Cases()) == 0 || judge.Cases()[0].Setup.Job().Composed {
		return Explanation{}, fmt.Errorf("%s has an %s, but not the run that goes with it", folder, evidence.ExplainFile)
	}
	c := judge.Cases()[0]
	flink := judge.Artefact(c.Flink)
	submitted, _ := judge.Evidence(c.ID, "")
	sub := &submission{setup: c.Setup, seen: submitted.Evidence, trace: &witness.Trace{}, flink: flink, catalogue: flink.Catalogue, inputs: brief.Inputs, objects: brief.Objects}
	// Without a catalogue or a trace, the judge leaves every setting undecided.
	if sub.catalogue != nil {
		sub.readTrace()
		sub.addCodeInputs(judge.CodeValues(c, submitted))
		sub.markRivalsOfUntested()
		c.Watches, c.StandIns = sub.watches(), sub.standIns()
	}
	sub.runs = judge.Runs(c)
	sub.run = &sub.runs[0]
	if sub.catalogue != nil {
		sub.makeFindings()
	}
	e := Explanation{Results: judge.Results(root, sub.runs), Findings: sub.findings, Assumptions: brief.Assumptions, JobNotRun: brief.JobNotRun, from: sub}
	e.ImageNotRun = brief.ImageNotRun
	return e, e.addReview(folder)
}

// FailsStrictly reports whether some setting was seen to have no effect, in a way that is a problem.
func (e Explanation) FailsStrictly() bool {
	return slices.ContainsFunc(e.Findings, func(f verdict.Finding) bool { return f.NoEffect && f.Fails() })
}

func (sub *submission) readTrace() {
	if sub.seen == nil {
		return
	}
	trace, err := sub.seen.Trace()
	if err == nil {
		sub.trace, sub.code = trace, trace.CodeValues(sub.catalogue)
	}
}

func (sub *submission) makeFindings() {
	if sub.run.Ending != "" {
		sub.explainEnding()
	}
	for _, input := range sub.inputs {
		known := sub.checkKey(input)
		sub.checkValue(input)
		sub.checkSplit(input)
		switch {
		case input.Kind == verdict.Refused: // The run's own ending says whether it was.
		case sub.checkField(input):
		case input.Kind != "" && (known || input.Kind != verdict.NotTested || !sub.looksLikeOption(input.Key)):
			sub.reportOutsideRun(input)
		case known && sub.seen != nil && sub.seen.Record.Failure == nil && !sub.checkEntrypoint(input):
			sub.explainInput(input)
		}
	}
	for _, s := range sub.run.Settings {
		sub.checkGrant(s)
	}
	sub.proposeFixes()
	sub.hideUntestedMemory()
	sub.hideDigests()
}

func (sub *submission) subject(key string) witness.Subject {
	return witness.Resolve(key, sub.catalogue, sub.setup.Mode).In(sub.setup)
}

// subjectOf is the setting that an input competes for.
func (sub *submission) subjectOf(input Input) witness.Subject {
	return sub.subject(witness.KeyOf(input.Value))
}

func (sub *submission) reportOutsideRun(input Input) {
	if input.Kind == verdict.NotTested {
		sub.note(input, input.Kind, input.Reason).Advice = input.Advice
		return
	}
	sub.problem(input, input.Kind, input.Reason).Advice = input.Advice
}

// note makes a finding that calls for no change. The result is valid until the next finding is made.
func (sub *submission) note(input Input, kind, message string, evidence ...string) *verdict.Finding {
	basis := verdict.WasObserved
	if input.Inferred {
		basis = verdict.Inferred
	}
	sub.findings = append(sub.findings, verdict.Finding{
		Key: input.Key, Kind: kind, Severity: verdict.Note, Basis: basis, Origin: input.Origin, Value: input.Text, Message: message,
		Evidence: append([]string{}, slices.Compact(slices.Clone(evidence))...),
	})
	sub.causes = append(sub.causes, cause{input: input})
	return &sub.findings[len(sub.findings)-1]
}

// problem makes a finding on an input that had no effect.
func (sub *submission) problem(input Input, kind, message string, evidence ...string) *verdict.Finding {
	finding := sub.note(input, kind, message, evidence...)
	finding.Severity, finding.NoEffect = verdict.Problem, true
	return finding
}

func (sub *submission) file(name string) string { return path.Join(sub.run.Folder, name) }

var digest = regexp.MustCompile(witness.Masked + `[0-9a-f-]{36}`)

// hideDigests leaves the tracer's digests of secrets in the trace. They would tell a reader nothing.
func (sub *submission) hideDigests() {
	hide := func(texts ...*string) {
		for _, text := range texts {
			*text = digest.ReplaceAllString(*text, "(hidden)")
		}
	}
	for i := range sub.findings {
		hide(&sub.findings[i].Value, &sub.findings[i].Message)
		if fix := sub.findings[i].Fix; fix != nil {
			hide(&fix.Text)
		}
	}
	for i := range sub.run.Settings {
		s := &sub.run.Settings[i]
		if digest.MatchString(s.Observed) {
			s.Declared = nil // an echo cannot be compared with a digest
		}
		hide(&s.Observed, &s.Value, &s.Reason)
		for n := range s.Layers {
			hide(&s.Layers[n].Value)
		}
		for n := range s.Parts {
			hide(&s.Parts[n].Observed)
		}
	}
}
