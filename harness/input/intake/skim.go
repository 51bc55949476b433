package intake

import (
	"errors"
	"slices"

	"flinklab/harness/codec/conffile"
	"flinklab/harness/input/cmdline"
	"flinklab/harness/model/experiment"
	"flinklab/harness/model/given"
	"flinklab/harness/model/release"
	"flinklab/harness/model/setting"
)

// ReadForSkim is Read for a submission that will not be run, so that its jar and its interpreter need not be at hand.
// The request may be empty.
func ReadForSkim(request Request) (*Submission, error) {
	s := newSubmission(request)
	if err := s.readCommands(); errors.Is(err, errNoInput) {
		s.request.Environment = nil // FLINK_CONF_DIR may be another cluster's.
	} else if err != nil {
		return nil, err
	}
	if request.Session != "" {
		if err := s.findSession(); err != nil {
			return nil, err
		}
	}
	return s, s.readConf()
}

// withoutFlink reads folders as a release is known to, where that release is not at hand. Commands keep their skimmed reading.
type withoutFlink struct {
	Classes
	release.Release
}

func (w withoutFlink) Folder(files conffile.Files) (conffile.Folder, error) {
	return conffile.Guess(files, w.ConfFiles()...), nil
}

// Skim lists what the inputs seem to set, where there is no Flink to say how it reads them. Nothing is replayed,
// so only the remarks on how a value was written stay. unread names the inputs that may hold further settings.
func (s *Submission) Skim(r release.Release) (skimmed given.UserInputs, unread []string, err error) {
	s.classes, s.Mode, s.request.Environment = withoutFlink{Release: r}, experiment.Modes[0], nil
	if s.deployment != nil {
		s.Mode, skimmed.Assumptions = s.request.Mode, []given.Reason{given.OnlyOptionsCompared.Of()}
	} else {
		skimmed.Assumptions = slices.DeleteFunc(slices.Clone(s.assumptions), func(a given.Reason) bool { return a.Code == given.NoJobCommand })
	}
	if err := s.askFolders(r); err != nil {
		return skimmed, nil, err
	}
	b := s.newBuilder(Flink{Release: r, Catalogue: setting.Known()})
	addFiles := b.addFiles
	if s.deployment != nil {
		addFiles = b.addDeployment
	}
	if err := addFiles(); err != nil {
		return skimmed, nil, err
	}
	for _, c := range s.cluster {
		b.skimCommand(c, setting.Session)
	}
	b.skimCommand(s.job, "")
	b.addCode()
	for _, input := range b.listed.Inputs {
		if code := input.Withheld().Reason.Code; code == given.UnknownProperties || code == given.OddPropertyLine {
			unread = append(unread, setting.PropertiesVariable+" at "+input.Origin())
		}
		input.Remarks = slices.DeleteFunc(input.Remarks, func(r given.Remark) bool { return !isOnWriting(r) })
		if input.Form != given.Field && input.Layer != setting.PodTemplate {
			skimmed.Inputs = append(skimmed.Inputs, input)
		}
	}
	return skimmed, append(unread, s.notSkimmed()...), nil
}

func isOnWriting(r given.Remark) bool {
	return r.Effect != given.Untested && r.Effect != given.SetAside || slices.Contains([]given.Code{given.UnknownValue, given.UnknownValueLeftOut, given.Unfilled}, r.Reason.Code)
}

func (b *builder) skimCommand(c command, layer setting.Layer) {
	b.admitLine(c, layer)
	if len(c.ProgramArgs) == 0 {
		return
	}
	// The skim stops at a word that it does not know, and all that follows the jar is the job's.
	for _, found := range cmdline.Scan(c.Program, texts(c.words), c.ProgramArgs[0].Arg) {
		if found.Layer == setting.CLI {
			b.list(c.input(found, ""), given.Remark{Effect: given.MayBeTheJobs, Reason: given.AfterSkim.Of()})
		}
	}
}

func (s *Submission) notSkimmed() (unread []string) {
	if s.job.isRequest() {
		unread = append(unread, "the request")
	}
	if s.job.Has("f") || s.job.Has("i") {
		unread = append(unread, "the SQL files")
	}
	for _, c := range s.containers {
		unread = append(unread, "the container at "+c.Place.String())
	}
	if s.deployment != nil {
		for _, other := range s.deployment.passedOver {
			if other.Reason.Code == given.FurtherContainer {
				unread = append(unread, "the container "+other.Name)
			}
		}
	}
	return unread
}

// FreeText gives the job's arguments, the variables and the objects, whose text a running cluster may repeat.
func (s *Submission) FreeText() experiment.Setup {
	setup := experiment.Setup{User: &experiment.UserJob{}}
	for _, arg := range s.job.ProgramArgs {
		setup.ProgramArgs = append(setup.ProgramArgs, arg.Text)
	}
	for name, w := range s.job.env {
		setup.User.Env = append(setup.User.Env, name+"="+w.text)
	}
	if s.deployment != nil {
		for _, p := range s.deployment.processes {
			for _, variable := range p.Env {
				setup.User.Env = append(setup.User.Env, variable.Name+"="+variable.Value())
			}
		}
		for _, o := range s.deployment.objects {
			text, _ := o.JSON("") // What cannot be encoded cannot have been applied.
			setup.Deployment.Objects = append(setup.Deployment.Objects, text)
		}
	}
	slices.Sort(setup.User.Env)
	return setup
}
