package intake

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"flinklab/harness/codec/conffile"
	"flinklab/harness/input/cmdline"
	"flinklab/harness/model/experiment"
	"flinklab/harness/model/setting"
)

// modeOf finds the mode in which a client's job runs under a target.
func modeOf(target string) (experiment.Mode, bool) {
	modes := experiment.ModesWhere(func(spec experiment.ModeSpec) bool { return spec.HasClient() && spec.Target == target })
	if len(modes) == 0 {
		return "", false
	}
	return modes[0], true
}

// chooseMode starts the cluster that Flink says it would aim at.
func (s *Submission) chooseMode() error {
	target, origin := s.sqlTarget()
	if target == "" {
		target, origin = s.job.Target, s.originOfTarget()
	}
	if err := s.takeTarget(target, origin); err != nil {
		return err
	}
	if err := s.findSession(); err != nil {
		return err
	}
	if s.Mode == "" {
		if err := s.takeSessionsTarget(target); err != nil {
			return err
		}
	}
	return s.keepUsedClusters()
}

// chooseModeEarly refuses what is wrong whichever target Flink chooses, or with a target that the command plainly names.
func (s *Submission) chooseModeEarly() error {
	var targets []string
	for _, option := range s.job.Settings {
		if option.Key == cmdline.KeyTarget && s.job.words[option.Arg].unknown == "" {
			targets = append(targets, option.Value)
		}
	}
	targets = slices.Compact(targets)
	isPlain := len(targets) == 1 && s.job.Has("t")
	if isPlain || s.job.Program == cmdline.StandaloneJob || s.job.Action == "gateway" {
		if err := s.takeTarget(cmp.Or(targets...), s.job.origin); err != nil {
			return err
		}
	}
	isKnown := s.Mode != ""
	// If the mode is not known yet, assume one that accepts --session and --hadoop-conf, so that both are checked.
	s.Mode = cmp.Or(s.Mode, experiment.PlatformWithSessionFile().SessionMode().Mode)
	if s.request.Session == "" {
		return nil
	}
	if err := s.findSession(); err != nil || !isKnown {
		return err
	}
	return s.keepUsedClusters()
}

// originOfTarget is the line of the client's file that names the target which Flink chose, or else the command.
func (s *Submission) originOfTarget() string {
	origin := s.job.origin
	for _, f := range s.files {
		if f.layer == setting.ClusterFile || f.name != f.folder.Read || s.job.Sets(cmdline.KeyTarget) {
			continue
		}
		parsed, _ := conffile.Parse(f.content, conffile.SyntaxOf(f.name)) // Its error is reported when the file is added.
		for _, entry := range parsed.Entries {
			if entry.Key == cmdline.KeyTarget && entry.Value == s.job.Target {
				origin = f.at(entry.Line)
			}
		}
	}
	return origin
}

// takeTarget sets the mode, if the program, the target or --mode names one.
func (s *Submission) takeTarget(target, origin string) error {
	asked := s.request.Mode
	named, known := modeOf(target)
	ofProgram := experiment.ModesWhere(func(spec experiment.ModeSpec) bool {
		return !spec.HasClient() && spec.JobScript == string(s.job.Program)
	})
	if len(ofProgram) > 0 {
		named, known, target, origin = ofProgram[0], true, "", s.job.origin
	}
	switch {
	case target == "local" || s.job.Action == "gateway":
		return fmt.Errorf("%s: this command submits to no cluster; explain runs the modes %s", cmp.Or(origin, s.job.origin), modeNames(experiment.Modes))
	case known && asked != named && s.deployment != nil:
		return fmt.Errorf("%s: this submits to %s, and not to the cluster that the containers start", origin, named)
	case known && asked != "" && asked != named:
		return fmt.Errorf("--mode %s contradicts %s, which asks for %s", asked, origin, named)
	case known:
		s.Mode = named
	case asked != "" && !asked.Spec().HasClient() && !s.job.assumed:
		return fmt.Errorf("%s does not go through this command; give %s and its arguments after --", asked, asked.Spec().JobScript)
	case asked != "":
		s.Mode = asked
		if spec := asked.Spec(); spec.HasClient() && !spec.Session {
			s.target = spec.Target
			s.assume("The target %s is added to the command, for --mode.", spec.Target)
		}
	case target == "" && s.job.Action == "run-application":
		applications := experiment.ModesWhere(func(spec experiment.ModeSpec) bool { return spec.HasClient() && spec.MainIn == experiment.JobManager })
		return fmt.Errorf("%s: run-application names no target that is known; give --mode %s", s.job.origin, modeNames(applications))
	}
	return nil
}

func modeNames(modes []experiment.Mode) string {
	names := make([]string, len(modes))
	for i, mode := range modes {
		names[i] = string(mode)
	}
	return strings.Join(names, ", ")
}
