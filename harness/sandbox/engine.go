package sandbox

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"time"

	"github.com/containerd/errdefs"
	imagespec "github.com/moby/docker-image-spec/specs-go/v1"
	"github.com/moby/moby/api/pkg/authconfig"
	"github.com/moby/moby/api/types/container"
	"github.com/moby/moby/api/types/network"
	"github.com/moby/moby/client"
	"github.com/testcontainers/testcontainers-go"
	"github.com/testcontainers/testcontainers-go/log"
)

const (
	// answerTime is how long an engine may take to show that it is there.
	answerTime = 10 * time.Second
	// removalTime is how long it may take to remove a container.
	removalTime = time.Minute
	// pullSilence is how long a pull may go without any progress.
	pullSilence = time.Minute
	noNetwork   = "none"
)

// ErrNoEngine is wrapped by every error that means no Docker engine answers.
var ErrNoEngine = errors.New("no Docker engine answers")

// ErrNoImage is wrapped by the error for an image that is absent and may not be pulled.
var ErrNoImage = errors.New("the engine has no image")

// engine is a Docker engine that has answered.
type engine struct {
	api      client.APIClient
	provider *testcontainers.DockerProvider
}

func init() {
	log.SetDefault(log.NewNoopLogger())
	// Ryuk needs a mapped port. Testcontainers reads this once, so it is set before any use.
	_ = os.Setenv("TESTCONTAINERS_RYUK_DISABLED", "true")
}

// connect finds the engine. Testcontainers' search has no deadline and may panic, so it runs in a goroutine.
func connect(ctx context.Context) (*engine, error) {
	search, cancel := context.WithTimeout(ctx, answerTime)
	defer cancel()
	found, failed := make(chan *engine, 1), make(chan error, 1)
	go func() {
		defer func() {
			if cause := recover(); cause != nil {
				failed <- fmt.Errorf("%v", cause)
			}
		}()
		e, err := findEngine(search)
		if err != nil {
			failed <- err
			return
		}
		found <- e
	}()
	var cause error
	select {
	case e := <-found:
		return e, nil
	case cause = <-failed:
	case <-search.Done():
		cause = fmt.Errorf("nothing within %s", answerTime)
	}
	if ctx.Err() != nil {
		return nil, ctx.Err()
	}
	return nil, fmt.Errorf("%w (%w): start one that your user may reach, or name one in DOCKER_HOST or with `docker context use`; "+
		"on Debian, docker/prepare.sh sets one up", ErrNoEngine, cause)
}

func findEngine(ctx context.Context) (*engine, error) {
	if err := useCurrentContext(); err != nil {
		return nil, err
	}
	var api client.APIClient
	// Testcontainers would pass over a DOCKER_HOST that is down, and take another engine.
	if os.Getenv(client.EnvOverrideHost) != "" {
		named, err := client.New(client.FromEnv)
		if err != nil {
			return nil, err
		}
		if _, err := named.Ping(ctx, client.PingOptions{NegotiateAPIVersion: true}); err != nil {
			return nil, err
		}
		api = named
	}
	// Without a default network, it would create one.
	provider, err := testcontainers.NewDockerProvider(testcontainers.WithDefaultBridgeNetwork(noNetwork))
	if err != nil {
		return nil, err
	}
	if api == nil {
		api = provider.Client()
	}
	provider.SetClient(plainImages{api})
	return &engine{api: api, provider: provider}, nil
}

// plainImages tells testcontainers that every image is present and exposes no port.
// It would otherwise pull images, and publish their ports, of its own accord.
type plainImages struct{ client.APIClient }

// NetworkList has the network none, which Podman does not list. testcontainers would create a bridge in its place.
func (plainImages) NetworkList(context.Context, client.NetworkListOptions) (client.NetworkListResult, error) {
	return client.NetworkListResult{Items: []network.Summary{{Network: network.Network{Name: noNetwork}}}}, nil
}

func (plainImages) ImageInspect(context.Context, string, ...client.ImageInspectOption) (client.ImageInspectResult, error) {
	var plain client.ImageInspectResult
	plain.Config = &imagespec.DockerOCIImageConfig{}
	return plain, nil
}

// image finds an image, and pulls it only if it is absent.
func (e *engine) image(ctx context.Context, name string, options Options) (client.ImageInspectResult, error) {
	image, err := e.api.ImageInspect(ctx, name)
	if errdefs.IsNotFound(err) {
		if options.Offline {
			return image, fmt.Errorf("%w %s, and --offline forbids a pull: pull or load it first", ErrNoImage, name)
		}
		done := options.Progress.Step("Pulling " + name)
		err = e.pull(ctx, name)
		if err == nil {
			image, err = e.api.ImageInspect(ctx, name)
		}
		done(err)
	}
	if err != nil {
		return image, fmt.Errorf("cannot get the image %s: %w; check its name, or pull or load it first", name, err)
	}
	if image.Config == nil {
		image.Config = &imagespec.DockerOCIImageConfig{}
	}
	return image, nil
}

// pull makes one attempt. Testcontainers' own would try for 15 minutes, and drop the engine's reason.
func (e *engine) pull(ctx context.Context, name string) error {
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	silence := time.AfterFunc(pullSilence, func() { cancel(fmt.Errorf("the pull made no progress for %s", pullSilence)) })
	defer silence.Stop()

	var options client.ImagePullOptions
	if _, login, err := testcontainers.DockerImageAuth(ctx, name); err == nil { // A public image needs none.
		options.RegistryAuth, _ = authconfig.Encode(login)
	}
	response, err := e.api.ImagePull(ctx, name, options)
	if err != nil {
		return cmp.Or(context.Cause(ctx), err)
	}
	defer func() { _ = response.Close() }()
	for message, err := range response.JSONMessages(ctx) {
		if err != nil {
			return cmp.Or(context.Cause(ctx), err)
		}
		if message.Error != nil {
			return message.Error
		}
		silence.Reset(pullSilence)
	}
	return nil
}

// create makes a container that has no network, is marked as this process's, and runs cat.
func (e *engine) create(ctx context.Context, imageID string, confine func(*container.HostConfig)) (testcontainers.Container, error) {
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	// A cancelled request may still make a container that nobody would remove, so this one is never cancelled.
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), removalTime)
	defer cancel()
	var wanted container.HostConfig
	confine(&wanted)
	hostname := "localhost"
	if wanted.NetworkMode.IsContainer() {
		hostname = "" // It comes with the network.
	}
	return e.provider.CreateContainer(ctx, testcontainers.ContainerRequest{
		Image:      imageID,
		Name:       newContainerName(),
		Labels:     map[string]string{ownerLabel: ownerOf(os.Getpid())},
		Entrypoint: []string{"cat"},
		ConfigModifier: func(config *container.Config) {
			config.Image = imageID // without any registry prefix from the user's testcontainers settings
			config.Hostname, config.User, config.WorkingDir = hostname, "0:0", "/"
			config.OpenStdin, config.StdinOnce = true, true
			config.Healthcheck = &container.HealthConfig{Test: []string{"NONE"}}
		},
		HostConfigModifier: func(host *container.HostConfig) {
			host.NetworkMode = noNetwork
			confine(host)
		},
	})
}

// remove returns once the container and its volumes are gone, whoever removed them.
func (e *engine) remove(ctx context.Context, id string) error {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), removalTime)
	defer cancel()
	for {
		_, err := e.api.ContainerRemove(ctx, id, client.ContainerRemoveOptions{Force: true, RemoveVolumes: true})
		if err == nil || errdefs.IsNotFound(err) {
			return nil
		}
		if !errdefs.IsConflict(err) {
			return fmt.Errorf("remove the container %.12s: %w", id, err)
		}
		time.Sleep(20 * time.Millisecond) // it is removing itself
	}
}
