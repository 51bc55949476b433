package setting

// Variables maps each of Flink's environment variables to the key that it stands for.
var Variables = map[string]string{
	"FLINK_ENV_JAVA_OPTS":     "env.java.opts.all",
	"FLINK_ENV_JAVA_OPTS_JM":  "env.java.opts.jobmanager",
	"FLINK_ENV_JAVA_OPTS_TM":  "env.java.opts.taskmanager",
	"FLINK_ENV_JAVA_OPTS_CLI": "env.java.opts.client",
	"FLINK_JM_HEAP":           "jobmanager.heap.size",
	"FLINK_TM_HEAP":           "taskmanager.heap.size",
	"FLINK_PID_DIR":           "env.pid.dir",
	"MAX_LOG_FILE_NUMBER":     "env.log.max",
	"ROOT_LOG_LEVEL":          "env.log.level",
}

// PropertiesVariable holds settings, one a line, for the entrypoint of Flink's image.
const PropertiesVariable = "FLINK_PROPERTIES"

// ImageVariables maps the other variables of that entrypoint to the keys that they are meant for.
var ImageVariables = map[string]string{
	"TASK_MANAGER_NUMBER_OF_TASK_SLOTS": "taskmanager.numberOfTaskSlots",
	"JOB_MANAGER_RPC_ADDRESS":           "jobmanager.rpc.address",
}

// KeyOfVariable is the key that one of Flink's or its image's variables stands for. It is empty for any other.
func KeyOfVariable(name string) string { return Variables[name] + ImageVariables[name] }

// VariableFor is the environment variable that stands for a key.
func VariableFor(key string) (string, bool) {
	for _, variables := range []map[string]string{Variables, ImageVariables} {
		for name, standsFor := range variables {
			if standsFor == key {
				return name, true
			}
		}
	}
	return "", false
}
