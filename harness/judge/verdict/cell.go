package verdict

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"flinklab/harness/judge/witness"
	"flinklab/harness/model/experiment"
	"flinklab/harness/model/setting"
)

func (j *Judge) subject(c experiment.Case, watch experiment.Watch) witness.Subject {
	catalogue := j.artefacts[c.Flink].Catalogue
	if watch.BySpelling || watch.ByFields {
		subject := witness.Traced(watch.Key, catalogue)
		subject.BySpelling, subject.ByFields = watch.BySpelling, watch.ByFields
		return subject
	}
	return witness.Resolve(watch.Key, catalogue, c.Setup.Mode).In(c.Setup)
}

// unjudgedCell shows a setting's layers where there is no evidence to decide among them.
func (j *Judge) unjudgedCell(c experiment.Case, watch experiment.Watch, outcome Outcome, reason string) Setting {
	subject := j.subject(c, watch)
	cell := undecided(subject, subject.Given(c.Setup.Values)).Setting
	cell.Key, cell.Expected, cell.Outcome, cell.Reason = watch.Key, watch.Expected, outcome, reason
	return cell
}

// cell decides one setting, and compares the winner with what is expected.
func (j *Judge) cell(c experiment.Case, watch experiment.Watch, s SubmissionEvidence) Setting {
	if j.artefacts[c.Flink].Catalogue == nil {
		return j.unjudgedCell(c, watch, Inconclusive, "without the option catalogue, defaults and old names are not known")
	}
	d, err := j.decideWithDefault(c, watch, s)
	switch {
	case c.Surveys:
		err = cmp.Or(err, j.crossCheck(&d, c, watch, s))
	case err == nil && d.doubt != "":
		err = errors.New(d.doubt)
	}
	if err != nil {
		d.clearWinner()
	}
	d.Key, d.Expected, d.Priority = watch.Key, watch.Expected, d.Winner.Priority()
	d.Outcome, d.Reason = d.outcome(c, watch, err)
	if !c.Surveys {
		j.addEchoes(&d, s)
	}
	return d.Setting
}

// decideWithDefault adds the default that Flink derives to the candidates. Only a run without the setting can show that.
func (j *Judge) decideWithDefault(c experiment.Case, watch experiment.Watch, s SubmissionEvidence) (decision, error) {
	subject := j.subject(c, watch)
	if flink := j.artefacts[c.Flink]; len(flink.Learnt) > 0 && !watch.BySpelling {
		subject.Learnt, subject.GivenKeys = flink.Learnt, witness.OptionKeys(slices.Concat(c.Setup.Values, s.Record.Added), flink.Catalogue)
	}
	candidates := subject.Given(slices.Concat(c.Setup.Values, s.Record.Added))
	isDefault := len(candidates) == 0 || watch.AssumeDefault
	var controlFiles []string
	var controlErr error
	if subject.Derived() && len(candidates) > 0 && watch.Control != "" {
		var shown []experiment.Value
		shown, controlFiles, controlErr = j.controlDefault(subject, watch.Control)
		candidates = append(candidates, shown...)
	}
	var users *experiment.Setup
	if !c.Setup.Job().Composed && !c.Surveys {
		users = &c.Setup
	}
	d, err := decide(subject, candidates, s.Evidence, users)
	if err == nil && subject.Derived() && isDefault && d.Winner == setting.None {
		d, err = decide(subject, append(candidates, defaultOf(subject, d.Observed, "derived by Flink: no layer sets it")), s.Evidence, users)
	}
	d.Evidence = append(j.paths(s.name, d.Evidence...), controlFiles...)
	return d, cmp.Or(err, controlErr)
}

// controlDefault measures a control run. It gives no value if Flink does not run without the setting.
func (j *Judge) controlDefault(subject witness.Subject, id string) (shown []experiment.Value, files []string, err error) {
	control, found := j.Evidence(id, "")
	if !found {
		return nil, nil, errors.New("the control run, which shows the default, has no evidence")
	}
	if failure := control.Record.Failure; failure != nil {
		cause, found := control.Cause()
		if failure.Refusal && found && !cause.OfMachine() {
			return nil, nil, nil
		}
		return nil, nil, fmt.Errorf("the control run, which shows the default, failed: %s", failure.What)
	}
	measurement, err := subject.Measure(control.Evidence)
	if err != nil {
		return nil, nil, fmt.Errorf("in the control run, which shows the default: %s", err.Error())
	}
	shown = []experiment.Value{defaultOf(subject, measurement.Value, "control run "+j.paths(control.name, "")[0])}
	return shown, j.paths(control.name, measurement.Evidence...), nil
}

// crossCheck adds what a survey claims beside the winner: that every task ran, and what the processes read of a measured option.
func (j *Judge) crossCheck(d *decision, c experiment.Case, watch experiment.Watch, s SubmissionEvidence) error {
	if d.Grade != Measured {
		if s.Record.Idle != "" {
			return errors.New("the job's tasks did not run: " + s.Record.Idle)
		}
		return nil
	}
	traced := witness.Traced(watch.Key, j.artefacts[c.Flink].Catalogue)
	byReads, err := decide(traced, traced.Given(c.Setup.Values), s.Evidence, nil)
	if _, disagrees := errors.AsType[disagreement](err); disagrees || isNotInUse(err) {
		return nil
	}
	d.Reads = byReads.Parts
	return err
}

func isNotInUse(err error) bool {
	_, is := errors.AsType[witness.NotInUse](err)
	return is
}

func (d *decision) outcome(c experiment.Case, watch experiment.Watch, err error) (Outcome, string) {
	mismatch := Fail
	if excuses(c, string(d.Winner)) {
		mismatch = Known
	}
	_, disagrees := errors.AsType[disagreement](err)
	switch {
	case (isNotInUse(err) || disagrees) && (c.Surveys || !c.Setup.Job().Composed):
		return Skip, err.Error()
	case errors.Is(err, witness.ErrNotHooked):
		return Error, err.Error()
	case err != nil:
		return Inconclusive, err.Error()
	case watch.Expected != "" && !d.Winner.Is(watch.Expected):
		return mismatch, fmt.Sprintf("expected %s to win, but %s", watch.Expected, d.winnerInWords())
	case watch.Value != "" && d.subject.Canonical(watch.Value) != d.Observed:
		return mismatch, fmt.Sprintf("expected the value %s, but %s", watch.Value, d.winnerInWords())
	case watch.Expected == "" && watch.Value == "":
		return Observed, ""
	}
	return Pass, ""
}

func (d *decision) winnerInWords() string {
	switch d.Winner {
	case setting.None:
		return "no layer gave the observed " + d.Value
	case setting.Split:
		return "processes " + map[Grade]string{Held: "hold", Read: "read"}[d.Grade] + " different layers: " + d.Value
	case setting.Unread:
		return "no process read the key"
	default:
		return fmt.Sprintf("%s won with %s", d.Winner, cmp.Or(d.Value, "no value"))
	}
}

func (j *Judge) addEchoes(d *decision, s SubmissionEvidence) {
	if d.Winner == "" || d.subject.View != "" || d.Observed == "" {
		return
	}
	echoes := s.Echoes(d.subject.Keys)
	for _, echo := range echoes {
		// A source that lists the winning key declares that one, whatever it says of its rivals.
		isRival := d.Winner != setting.Default && echo.Key != d.WinningKey &&
			slices.ContainsFunc(echoes, func(e witness.Echo) bool { return e.Source == echo.Source && e.Key == d.WinningKey })
		if !isRival && echo.Key != witness.OverridesKey && strings.Trim(echo.Value, "*") != "" {
			agrees := d.subject.Canonical(echo.Value) == d.Observed
			d.Declared = append(d.Declared, Declaration{Source: echo.Source, Value: echo.Value, Agrees: agrees, Evidence: j.paths(s.name, echo.Evidence)[0]})
		}
	}
}
