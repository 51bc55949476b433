package sandbox

import (
	"archive/tar"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"strings"
	"sync"

	"github.com/moby/moby/client"

	"flinklab/harness/text/progress"
)

const (
	preparedImage = "flinklab-base"                // made by docker/prepare.sh
	publicImage   = "eclipse-temurin:17-jdk-noble" // The tag without a release moves to other core utilities.
	jdkLabel      = "flinklab.jdk"
)

// probeScript prints the JDK's folder, and then its release file or its properties.
const probeScript = `
javac=$JAVA_HOME/bin/javac
[[ -x $javac ]] || javac=$(command -v javac) || { echo "it has no javac" >&2; exit 1; }
javac=$(readlink -f "$javac")
home=${javac%/bin/javac}
echo "$home"
cat "$home/release" 2>/dev/null || "$home/bin/java" -XshowSettings:properties -version 2>&1`

// dockerRuntime runs the JDK of a base image in containers.
type dockerRuntime struct {
	engine   *engine
	progress progress.Reporter
	baseID   string
	jdk      JDK
	building sync.Map // by tag, a channel that is full while the image is looked for or built
}

func openDocker(ctx context.Context, e *engine, options Options) (Runtime, error) {
	name := cmp.Or(options.Image, os.Getenv("FLINKLAB_IMAGE"))
	if name == "" {
		name = publicImage
		if _, err := e.api.ImageInspect(ctx, preparedImage); err == nil {
			name = preparedImage
		}
	}
	base, err := e.image(ctx, name, options)
	if err != nil {
		return nil, fmt.Errorf("%w (docker/prepare.sh makes a base image with no pull, and --runtime local needs none)", err)
	}
	r := &dockerRuntime{engine: e, progress: options.Progress, baseID: base.ID}
	if known, err := e.api.ImageInspect(ctx, r.firstLayer().tagAbove(base.ID)); err == nil && known.Config != nil {
		if json.Unmarshal([]byte(known.Config.Labels[jdkLabel]), &r.jdk) == nil {
			return r, nil
		}
	}
	r.jdk, err = r.probe(ctx, base)
	if err != nil {
		return nil, fmt.Errorf("cannot use the image %s: %w; name one that has a JDK, bash and coreutils with --image", name, err)
	}
	if _, err := r.stack(ctx, []layer{r.firstLayer()}); err != nil {
		return nil, err
	}
	return r, nil
}

// firstLayer gives the user its home, and keeps what the probe found for the next Open.
func (r *dockerRuntime) firstLayer() layer {
	jdk, _ := json.Marshal(r.jdk) // Strings and a number always encode.
	return layer{
		title: "Preparing the base image", path: "/etc/passwd", content: passwd,
		labels: map[string]string{jdkLabel: string(jdk)},
		fill:   func(archive *tar.Writer) error { return addText(archive, "root/etc/passwd", passwd) },
	}
}

func (r *dockerRuntime) probe(ctx context.Context, base client.ImageInspectResult) (JDK, error) {
	box, err := r.engine.start(ctx, base.ID, "")
	if err != nil {
		return JDK{}, err
	}
	var output strings.Builder
	code, err := box.Exec(ctx, Command{Args: []string{"bash", "-c", probeScript}, Env: base.Config.Env, Stdout: &output, Stderr: &output})
	err = errors.Join(err, box.Close())
	if err != nil {
		return JDK{}, err
	}
	if code != 0 {
		return JDK{}, errors.New(strings.TrimSpace(output.String()))
	}
	// Bash may first warn of the image's locale.
	_, found, _ := strings.Cut("\n"+output.String(), "\n/")
	home, account, _ := strings.Cut(found, "\n")
	return describeJDK("/"+home, account, base.ID)
}

func (r *dockerRuntime) Name() string { return Docker }
func (r *dockerRuntime) JDK() JDK     { return r.jdk }

func (r *dockerRuntime) Start(ctx context.Context, mounts ...Mount) (Sandbox, error) {
	mounts, err := resolveMounts(mounts, r.jdk.Home)
	if err != nil {
		return nil, err
	}
	layers := []layer{r.firstLayer()}
	var emptyFolders []string
	for _, mount := range mounts {
		if mount.Empty {
			emptyFolders = append(emptyFolders, mount.Path)
		} else {
			layers = append(layers, mountLayer(mount))
		}
	}
	imageID, err := r.stack(ctx, layers)
	if err != nil {
		return nil, err
	}
	box, err := r.engine.start(ctx, imageID, r.jdk.Home, emptyFolders...)
	if err != nil {
		return nil, err
	}
	return box, nil
}
