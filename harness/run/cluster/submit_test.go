package cluster

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"flinklab/harness/judge/evidence"
	"flinklab/harness/model/experiment"
	"flinklab/harness/provision/kit"
)

type idlePlatform struct{ Instance }

func (idlePlatform) Failure() *evidence.Failure { return nil }
func (idlePlatform) Deployed() bool             { return true }

// usersAttempt is the submission of a user's jar to a session whose REST API gives these replies, and 404 for an empty one.
func usersAttempt(t *testing.T, reply func(path string) string) (*attempt, context.Context) {
	t.Helper()
	lines, requests := io.Pipe()
	fake := &relay{requests: requests, answers: make(chan string), ended: make(chan struct{})}
	go func() {
		for scanner := bufio.NewScanner(lines); scanner.Scan(); {
			words := strings.Fields(scanner.Text())
			switch body := reply(words[2]); {
			case words[0] == "FILE":
				fake.answers <- body
			case body == "":
				fake.answers <- "HTTP/1.1 404 Not Found\r\n\r\n"
			default:
				fake.answers <- fmt.Sprintf("HTTP/1.1 200 OK\r\ncontent-length: %d\r\n\r\n%s", len(body), body)
			}
		}
	}()
	t.Cleanup(func() { _ = requests.Close() })
	ctx, cancel := context.WithTimeout(t.Context(), 5*time.Second)
	t.Cleanup(cancel)
	setup := experiment.Setup{Mode: experiment.ModeWith(experiment.ContainerEngine, true), User: &experiment.UserJob{Jar: "job.jar"}}
	h := &host{relay: fake, restPort: 8081, platform: idlePlatform{}, processes: map[experiment.Role]*Process{}}
	return &attempt{worker: &Worker{host: h}, recipe: &Recipe{Setup: setup, job: setup.Job(), Kit: &kit.Kit{}}}, ctx
}

func TestAJobThatLeavesTheListDoesNotOutliveItsClient(t *testing.T) {
	client := &Process{title: "the client", log: evidence.ClientOutput, code: 1, Ended: make(chan struct{})}
	a, ctx := usersAttempt(t, func(path string) string {
		if path != "/jobs/overview" {
			return ""
		} else if hasEnded(client.Ended) {
			return `{"jobs": []}`
		}
		close(client.Ended)
		return `{"jobs": [{"jid": "a", "state": "INITIALIZING"}]}`
	})
	a.worker.host.processes[experiment.Client] = client
	assert.EqualError(t, a.awaitJob(ctx), "the client exited with code 1")
}

func TestAJobThatFailsAsItIsInitialisedIsARefusalAtOnce(t *testing.T) {
	a, ctx := usersAttempt(t, func(path string) string {
		return map[string]string{
			"/taskmanagers": `{"taskmanagers": []}`,
			"/jobs/a":       `{"state": "FAILED", "timestamps": {"RUNNING": 0}, "vertices": [{"parallelism": 1}]}`,
		}[path]
	})
	a.record.JobID = "a"
	var failure *evidence.Failure
	require.ErrorAs(t, a.settle(ctx), &failure)
	assert.True(t, failure.Refusal)
}
