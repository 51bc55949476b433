package inspect

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"flinklab/harness/analysis/explain"
	"flinklab/harness/input/secret"
	"flinklab/harness/judge/evidence"
	"flinklab/harness/judge/verdict"
	"flinklab/harness/judge/witness"
	"flinklab/harness/model/experiment"
	"flinklab/harness/model/setting"
)

// Inspection has a run for each job, and one for each set of TaskManagers that are alike.
type Inspection struct {
	verdict.Results
	Findings    []verdict.Finding
	Assumptions []string
}

// IsIn reports whether a run's folder is that of an inspection.
func IsIn(folder evidence.Folder) bool { return folder.Has(evidence.InspectFile) }

var liveKeys = slices.Concat(witness.LiveTaskManagerKeys, witness.LiveJobKeys)

type inspector struct {
	Inspection
	brief     Brief
	judge     *verdict.Judge
	catalogue *setting.Catalogue
}

// Load judges the saved replies in a folder. Paths in the result are relative to root.
func Load(root string, folder evidence.Folder) (Inspection, error) {
	var in inspector
	if err := folder.ReadVersioned(evidence.InspectFile, &in.brief); err != nil {
		return Inspection{}, err
	}
	judge, err := verdict.Open(folder, root)
	if err != nil {
		return Inspection{}, err
	}
	var runs []verdict.Run
	for _, c := range judge.Cases() {
		runs = append(runs, judge.Runs(c)...)
	}
	in.judge, in.Results, in.Assumptions = judge, judge.Results(root, runs), in.brief.Assumptions
	if len(in.Artefacts) == 0 || in.Artefacts[0].Catalogue == nil {
		return Inspection{}, fmt.Errorf("%s has lost its catalogue", folder)
	}
	in.catalogue = in.Artefacts[0].Catalogue
	in.Incomplete = append(in.Incomplete, in.brief.Gaps...)
	if unread := in.brief.Unread; len(unread) > 0 {
		in.Assumptions = append(in.Assumptions, "Only explain reads "+strings.Join(unread, " and ")+", so a difference from your other inputs is only a note.")
	}
	in.compare()
	slices.SortStableFunc(in.Findings, func(a, b verdict.Finding) int { return strings.Compare(string(b.Severity), string(a.Severity)) })
	return in.Inspection, nil
}

func (in *inspector) compare() {
	for _, expected := range in.brief.Expected {
		in.compareExpected(expected)
	}
	for _, input := range in.brief.Inputs {
		in.compareInput(input)
	}
	for _, key := range liveKeys {
		in.compareDeclared(key)
	}
	if len(in.Incomplete) == 0 {
		in.noteDamage()
	}
	if len(in.brief.Gaps) > 0 {
		return
	}
	if !slices.ContainsFunc(in.Runs, func(run verdict.Run) bool { return run.TaskManagers == nil }) {
		in.note(experiment.Value{}, verdict.NotTested, "no job is running")
	}
	if !slices.ContainsFunc(in.Runs, func(run verdict.Run) bool { return run.TaskManagers != nil }) {
		in.note(experiment.Value{}, verdict.NotTested, "no TaskManager is registered")
	}
}

// noteDamage makes a gap of a reply that came, and that a witness cannot read.
func (in *inspector) noteDamage() {
	for _, run := range in.Runs {
		if at := slices.IndexFunc(run.Settings, func(s verdict.Setting) bool { return s.Outcome == verdict.Inconclusive }); at >= 0 {
			in.Incomplete = append(in.Incomplete, run.ID+": "+cmp.Or(run.Settings[at].Reason, run.Reason))
		}
	}
}

func (in *inspector) compareExpected(expected experiment.Value) {
	cells := slices.DeleteFunc(in.cellsOf(expected.Key), func(c cell) bool { return !isSameOption(expected.Key, c.Key, in.catalogue) })
	for _, group := range alike(cells, func(c cell) bool { return c.Outcome == verdict.Fail }) {
		f := group.differs(expected, verdict.Problem)
		f.Fix = &verdict.Fix{Text: group.remedy() + " with " + expected.Text}
		in.Findings = append(in.Findings, f)
	}
	var reasons []string
	for _, group := range alike(cells, func(c cell) bool { return !c.isShown() }) {
		reasons = append(reasons, "for "+group.where()+", "+group[0].Reason)
	}
	if len(cells) == 0 {
		reasons = append(reasons, in.compareWithDeclared(expected))
	}
	for _, reason := range reasons {
		in.Incomplete = append(in.Incomplete, fmt.Sprintf("--expect %s could not be checked: %s", expected.Key, reason))
	}
}

func (in *inspector) compareInput(input explain.Input) {
	cells := in.cellsOf(input.Key)
	switch {
	case input.Kind != "":
		in.note(input.Value, input.Kind, input.Reason)
		return
	case len(cells) == 0 || !witness.IsComparable(input.Key, input.Text):
		in.compareWithDeclared(input.Value)
		return
	}
	for _, group := range alike(cells, func(c cell) bool { return !c.isShown() }) {
		in.note(input.Value, verdict.NotTested, "for "+group.where()+", "+group[0].Reason)
	}
	isInput := func(l verdict.LayerValue) bool {
		return l.Origin == input.Origin && l.Key == input.Key && l.Value == input.Text
	}
	fitsNone := func(c cell) bool { return c.isShown() && c.agreeing(nil).Origin == "" }
	fitsAnother := func(c cell) bool { return c.agreeing(nil).Origin != "" && c.agreeing(isInput).Origin == "" }
	for _, group := range append(alike(cells, fitsNone), alike(cells, fitsAnother)...) {
		f := group.differs(input.Value, verdict.Note)
		f.NoEffect = true
		switch other := group[0].agreeing(nil); {
		case other.Origin != "":
			f.Message += fmt.Sprintf(", and %s has that value", strings.Replace(other.Origin, "command line", "the command line", 1))
		case group[0].run.TaskManagers == nil && slices.ContainsFunc(cells, func(c cell) bool { return c.agreeing(nil).Origin != "" }):
			f.Message += "; your inputs fit another job, and --job keeps to one"
		case !in.isCertain(input.Key, group[0]):
			f.Basis = verdict.Inferred
		default:
			f.Severity, f.Advice = verdict.Problem, "flinklab explain, with the same inputs, shows which place wins"
			f.Fix = &verdict.Fix{Text: group.remedy() + " with " + input.Text + ", or write what is in force here"}
		}
		in.Findings = append(in.Findings, f)
	}
}

// isCertain reports whether a cell has to show a key's value, if the key is in force and the inputs are all that was given.
func (in *inspector) isCertain(key string, c cell) bool {
	// REST names a custom backend by another class than its key does.
	if !isSameOption(key, c.Key, in.catalogue) || strings.Contains(c.Observed, "statebackend") || len(in.brief.Unread) > 0 {
		return false
	}
	keys := witness.Resolve(key, in.catalogue).Keys
	return !slices.ContainsFunc(in.brief.Inputs, func(other explain.Input) bool {
		return slices.Contains(keys, other.Key) && (other.Kind == verdict.NotTested || other.Key == witness.OverridesKey)
	})
}

// compareDeclared notes where the JobManager's own list of settings would mislead its reader. A job that sets its own values is no fault.
func (in *inspector) compareDeclared(key string) {
	misleads := func(c cell) bool {
		return len(c.Declared) > 0 && !slices.ContainsFunc(c.Declared, func(d verdict.Declaration) bool { return d.Agrees })
	}
	for _, group := range alike(in.cellsOf(key), misleads) {
		declared := group[0].Declared[0]
		f := group.differs(experiment.Value{Key: key, Text: declared.Value, Origin: declared.Source}, verdict.Note)
		f.Message = fmt.Sprintf("the cluster declares %s, but %s", declared.Value, f.Message)
		f.Evidence = append(f.Evidence, declared.Evidence)
		in.Findings = append(in.Findings, f)
	}
}

// rewritten lists the starts of keys whose value a JobManager replaces as it starts.
var rewritten = []string{"jobmanager.rpc.", "rest.address", "rest.port", "blob.server.port", "web.tmpdir", "execution.target"}

// compareWithDeclared is for a value that nothing here shows in force. It gives that value a finding, and returns the message.
func (in *inspector) compareWithDeclared(v experiment.Value) string {
	option, _ := in.catalogue.Lookup(v.Key)
	echoes := in.judge.Declared(append([]string{v.Key, option.Key}, option.Old...)...)
	why := "REST does not show it in force"
	isShownOption := func(key string) bool { return isSameOption(v.Key, key, in.catalogue) }
	if slices.ContainsFunc(liveKeys, isShownOption) && witness.IsComparable(v.Key, v.Text) {
		why = "no job or TaskManager was seen that would show it"
	}
	isAlike := func(e witness.Echo) bool {
		return e.Value == v.Text || option.Canonical(e.Value) == option.Canonical(v.Text)
	}
	switch {
	case len(echoes) == 0:
		return in.note(v, verdict.NotTested, why+", and the cluster declares nothing for it")
	case slices.ContainsFunc(echoes, isAlike):
		return in.note(v, verdict.NotTested, why+"; the cluster declares the same value")
	case strings.Trim(echoes[0].Value, "*") == "" || secret.HasToken(v.Text) && (option.List || option.Type == setting.Map):
		return in.note(v, verdict.NotTested, why+", and the value that the cluster declares is hidden")
	case slices.ContainsFunc(rewritten, func(start string) bool { return strings.HasPrefix(v.Key, start) }):
		return in.note(v, verdict.NotTested, why+", and a JobManager fills it in as it starts")
	}
	message := in.note(v, verdict.Differs, fmt.Sprintf("the cluster declares %s; %s", echoes[0].Value, why))
	in.Findings[len(in.Findings)-1].Evidence = []string{echoes[0].Evidence}
	return message
}

// note adds a finding that rests on no measurement, and returns its message.
func (in *inspector) note(v experiment.Value, kind, message string) string {
	in.Findings = append(in.Findings, verdict.Finding{
		Key: v.Key, Kind: kind, Severity: verdict.Note, Basis: verdict.Inferred, Origin: v.Origin, Value: v.Text, Message: message,
	})
	return message
}
