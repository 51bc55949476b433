package explainer

import (
	"context"
	"path/filepath"

	"flinklab/harness/input/intake"
	"flinklab/harness/run/lab"
)

// ConfOnBoth runs a test job with a user's configuration on two Flinks. It gives the folders of the two explanations, which lie in out.
func ConfOnBoth(ctx context.Context, l *lab.Lab, conf string, flinks [2]string, out string) (dirs []string, err error) {
	l.TakeCachedPatch()
	for i, name := range []string{"conf-before", "conf-after"} {
		e, err := Read(Options{Request: intake.Request{Conf: conf, Flink: flinks[i]}, skipBlame: true})
		if err != nil {
			return nil, err
		}
		result, err := e.Run(ctx, l.Another(filepath.Join(out, name)))
		if err != nil {
			return nil, err
		}
		dirs = append(dirs, string(result.Folder))
	}
	return dirs, nil
}
