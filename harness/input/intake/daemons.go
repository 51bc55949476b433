package intake

import (
	"slices"
	"strings"

	"flinklab/harness/input/cmdline"
	"flinklab/harness/model/experiment"
	"flinklab/harness/model/given"
	"flinklab/harness/model/setting"
)

// startedBy lists the processes that each of a cluster's scripts starts.
var startedBy = map[cmdline.Program][]experiment.Role{
	cmdline.YARNSession:       {experiment.Session},
	cmdline.KubernetesSession: {experiment.Session},
	cmdline.JobManager:        {experiment.JobManager},
	cmdline.TaskManager:       {experiment.TaskManager},
	cmdline.StartCluster:      {experiment.JobManager, experiment.TaskManager},
}

// addClusterCommands gives each of the cluster's scripts its own arguments, variables and folder.
func (b *builder) addClusterCommands() {
	b.listUnusedClusters()
	job := b.setup.User
	job.ClusterArgs, job.ClusterShells = map[experiment.Role][]string{}, map[experiment.Role]experiment.Shell{}
	for _, c := range b.cluster {
		roles, bare := startedBy[c.Program], c.Program == cmdline.JobManager && b.sessionNamesNoScript()
		if bare {
			roles = startedBy[cmdline.StartCluster]
		}
		roles = slices.DeleteFunc(slices.Clone(roles), func(role experiment.Role) bool {
			_, taken := job.ClusterArgs[role]
			return taken || role == experiment.JobManager && !b.Mode.Spec().Session
		})
		if len(roles) == 0 {
			b.skipCommand(c)
			continue
		}
		l := b.admitLine(c, setting.Session)
		args := l.kept(0, len(l.args))
		if c.Program == cmdline.StartCluster {
			args = nil
		}
		for _, role := range roles {
			job.ClusterArgs[role] = args
			if c.env != nil {
				job.ClusterShells[role] = experiment.Shell{Dir: c.workingDir(), Env: b.environmentOf(c)}
			}
		}
		if bare {
			job.ClusterArgs[experiment.TaskManager] = dynamicProperties(l)
		}
	}
}

// listUnusedClusters lists the settings of the clusters that the job does not go to. For a job that goes to another session, that is a mistake.
func (b *builder) listUnusedClusters() {
	for _, c := range b.unused {
		if b.Mode.Spec().Session && !b.job.assumed && b.request.Mode == "" && c.platform().SessionKey != "" && c.platform() != b.Mode.Spec().Platform {
			b.list(given.Value{Layer: setting.Session, Span: c.span}, given.Remark{
				Effect: given.OtherCluster, Reason: given.MissedSession.Of(b.Mode.Spec().Target), Advice: given.NameTarget.Of(c.platform().SessionMode().Target),
			})
		}
		for _, s := range c.Settings {
			b.list(c.input(s, setting.Session), setAside(given.UnusedCluster.Of()))
		}
	}
}

// skipCommand lists the settings of a command whose process another command has started.
func (b *builder) skipCommand(c command) {
	b.assume(given.ProcessNotRun, c.Program, c.span)
	for _, s := range c.Settings {
		b.list(c.input(s, setting.Session), setAside(given.FurtherProcess.Of()))
	}
}

// sessionNamesNoScript reports whether --session holds only arguments, which are then meant for the whole cluster.
func (s *Submission) sessionNamesNoScript() bool {
	words := strings.Fields(s.request.Session)
	return len(words) > 0 && !slices.ContainsFunc(words, func(text string) bool {
		_, named := cmdline.ProgramOf(strings.TrimRight(text, ";"))
		return named
	})
}

// dynamicProperties lists the line's -D options alone.
func dynamicProperties(l *line) (args []string) {
	for _, option := range l.Options {
		if option.Name == "D" {
			args = append(args, l.kept(option.First, option.Last+1)...)
		}
	}
	return args
}
