// Command untested says which tests this machine has to skip, as go test is silent about skips.
package main

import (
	"context"
	"fmt"
	"os"
	"os/exec"

	"flinklab/harness/provision/sandboxtest"
	"flinklab/harness/sandbox"
)

func main() {
	sandbox.Init()
	if _, err := sandbox.Open(context.Background(), sandbox.Options{Runtime: sandbox.Docker, Offline: true}); err != nil {
		fmt.Println("NOT TESTED on docker:", err)
	}
	if err := sandboxtest.LacksKubernetes(); err != nil {
		fmt.Println("NOT TESTED on Kubernetes:", err)
	}
	for what, variable := range map[string]string{
		"the entrypoint of Flink's official image": sandboxtest.ImageVariable, "the Kubernetes operator": sandboxtest.OperatorVariable,
	} {
		if os.Getenv(variable) == "" || os.Getenv("FLINKLAB_TEST_ALL") == "" {
			fmt.Printf("NOT TESTED live, only on recordings: %s; make test-all runs it where %s names it\n", what, variable)
		}
	}
	if _, err := exec.LookPath("chromium"); err != nil {
		fmt.Println("NOT TESTED in a browser: install chromium")
	}
}
