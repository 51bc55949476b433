package cluster

import (
	"strings"

	"flinklab/harness/model/experiment"
	"flinklab/harness/model/setting"
)

// Properties is the text of FLINK_PROPERTIES that a scenario gives to one of its containers.
func (r *Recipe) Properties(role experiment.Role) string {
	var text strings.Builder
	if on := r.Setup.Deployment.PropertiesOn; on == "" || on == role {
		for _, value := range r.Setup.Delivered(experiment.InProperties) {
			text.WriteString(value.Key + ": " + value.Text + "\n")
		}
	}
	return text.String()
}

// hasUsersContainers reports whether the cluster's files are a user's own, in containers, so that the harness can add nothing to them.
func (r *Recipe) hasUsersContainers() bool { return r.Setup.Deployment.Tool != "" && !r.job.Composed }

// harnessArgs give the layer harness to the daemons in such containers.
func (r *Recipe) harnessArgs() (args []string) {
	for _, value := range r.Added {
		if value.Layer == setting.Harness {
			args = append(args, "-D", value.Key+"="+value.Text)
		}
	}
	return args
}

// Names reports whether the scenario names this key or a rival of it.
func (r *Recipe) Names(key string) bool { return r.named[key] }
