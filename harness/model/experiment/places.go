package experiment

// What a setup may rely on in every sandbox.
const (
	FlinkHome = "/opt/flink"
	// InputDir is where a user's own jar and further files go. It is not copied into the evidence.
	InputDir = "/work/input"
	// SessionID stands for the id that a session gets once it runs.
	SessionID = "@APPLICATION_ID@"
	// InImage starts the address of a file that a pod has in its image.
	InImage = "local://"
)
