package sandboxtest

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
)

// The variables that name what cannot be had on every machine.
const (
	// ImageVariable names an image of the engine's that has Flink 1.19 or newer, and the entrypoint of Flink's official image.
	ImageVariable = "FLINKLAB_TEST_IMAGE"
	// OperatorVariable is what --kubernetes-operator takes.
	OperatorVariable = "FLINKLAB_TEST_OPERATOR"
)

// entrypoint is the tests' own. It takes the variables and the words of Flink's, and treats a value in its own way: it keeps the blanks.
const entrypoint = `#!/bin/bash
file=$FLINK_HOME/conf/config.yaml
[[ -z $TASK_MANAGER_NUMBER_OF_TASK_SLOTS ]] || echo "taskmanager.numberOfTaskSlots: $TASK_MANAGER_NUMBER_OF_TASK_SLOTS" >>"$file"
printf '%s\n' "$FLINK_PROPERTIES" >>"$file"
case $1 in jobmanager | taskmanager | standalone-job) set -- "$FLINK_HOME/bin/$1.sh" start-foreground "${@:2}" ;; esac
((EUID != 0)) || set -- setpriv --reuid 9999 --regid 9999 --clear-groups "$@"
exec "$@"
`

const dockerfile = `FROM flinklab-base
COPY --chown=9999:9999 flink /opt/flink
COPY docker-entrypoint.sh /
RUN useradd --system --uid 9999 --home-dir /opt/flink flink && install -d -o flink /opt/flink/log
RUN sed -i -E 's/^( *(bind-host|bind-address):) localhost/\1 0.0.0.0/' /opt/flink/conf/config.yaml
ENV FLINK_HOME=/opt/flink PATH=/opt/flink/bin:/usr/sbin:/usr/bin:/sbin:/bin
WORKDIR /opt/flink
ENTRYPOINT ["/docker-entrypoint.sh"]
`

// AssembleImage makes an image of an installation of Flink, on the base that docker/prepare.sh makes, and gives its name. Nothing is pulled.
func AssembleImage(flinkHome string) (string, error) {
	name := fmt.Sprintf("flinklab-test:%.6x", sha256.Sum256([]byte(flinkHome+entrypoint+dockerfile)))
	has := func(image string) bool { return exec.Command("docker", "image", "inspect", image).Run() == nil }
	switch {
	case has(name):
		return name, nil
	case !has("flinklab-base"):
		return "", ErrNoBase
	}
	dir, err := os.MkdirTemp("", "flinklab-image-")
	if err != nil {
		return "", err
	}
	defer func() { _ = os.RemoveAll(dir) }()
	err = errors.Join(
		os.CopyFS(filepath.Join(dir, "flink"), os.DirFS(flinkHome)),
		os.WriteFile(filepath.Join(dir, "docker-entrypoint.sh"), []byte(entrypoint), 0o755),
		os.WriteFile(filepath.Join(dir, "Dockerfile"), []byte(dockerfile), 0o644))
	if err != nil {
		return "", err
	}
	if output, err := exec.Command("docker", "build", "--network", "none", "--tag", name, dir).CombinedOutput(); err != nil {
		return "", fmt.Errorf("%w: %s", err, strings.TrimSpace(string(output)))
	}
	return name, nil
}

// ErrNoBase means that no image can be assembled here.
var ErrNoBase = errors.New("the engine has no image flinklab-base; docker/prepare.sh makes it")
