package conffile

import "regexp"

// The patterns read lines and not YAML, so that they also know a template that was not filled in.
var (
	apiVersion = regexp.MustCompile(`(?m)(^\x{FEFF}?[ \t-]*|[{,]\s*)"?apiVersion"?\s*:`)
	kind       = regexp.MustCompile(`(?m)(^\x{FEFF}?[ \t-]*|[{,]\s*)"?kind"?\s*:`)
	deployment = regexp.MustCompile(`"?kind"?\s*:\s*["']?FlinkDeployment\b`)
	services   = regexp.MustCompile(`(?m)^\x{FEFF}?services\s*:`)
	service    = regexp.MustCompile(`(?m)(^\s+|[{,]\s*)(image|build|extends|command|environment|<<)\s*:`)
)

// CDCPipeline says what such a pipeline is, and what can be done.
const CDCPipeline = "a pipeline of Flink CDC; flinklab does not read those, and checks only the configuration of their cluster, with --conf"

var cdcParts = regexp.MustCompile(`(?m)^\x{FEFF}?(source|sink)\s*:`)

// IsCDCPipeline reports whether a file has both a source and a sink at its top.
func IsCDCPipeline(content []byte) bool { return len(cdcParts.FindAll(content, 2)) == 2 }

// Foreign names the kind of a file that is YAML for another program than Flink. It is empty for any other file.
func Foreign(content []byte) string {
	isManifest := apiVersion.Match(content) && kind.Match(content)
	switch {
	case isManifest && deployment.Match(content):
		return "a FlinkDeployment"
	case isManifest:
		return "a Kubernetes manifest"
	case services.Match(content) && service.Match(content):
		return "a Compose file"
	}
	return ""
}
