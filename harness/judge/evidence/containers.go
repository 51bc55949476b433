package evidence

// The files of a submission that ran in containers.
const (
	// ContainerDir has a folder for each role, with the configuration file that its process found in its container.
	ContainerDir = "container"
	// Warnings are those that the API server gave for a user's objects.
	Warnings = "kubernetes/warnings.json"
)
