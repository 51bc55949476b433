package cluster

import (
	"bufio"
	"context"
	_ "embed"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strconv"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"flinklab/harness/sandbox"
)

//go:embed relay.sh
var relayScript string

// relay reaches the sandbox's loopback from inside, so that no port is ever published. One request runs at a time.
type relay struct {
	requests *io.PipeWriter
	answers  chan string
	ended    chan struct{}
}

func startRelay(life context.Context, box sandbox.Sandbox, patience time.Duration, jobManager string) *relay {
	stdin, requests := io.Pipe()
	replies, stdout := io.Pipe()
	r := &relay{requests: requests, answers: make(chan string), ended: make(chan struct{})}
	go func() {
		seconds := strconv.FormatFloat(patience.Seconds(), 'f', 1, 64)
		_, _ = box.Exec(life, sandbox.Command{Args: []string{"bash", "-c", relayScript, "relay", seconds, jobManager}, Stdin: stdin, Stdout: stdout})
		close(r.ended) // however it ended, the sandbox is of no more use
		_, _ = stdin.Close(), stdout.Close()
	}()
	go func() {
		reader := bufio.NewReader(replies)
		for {
			answer, err := reader.ReadString(0)
			if err != nil {
				return
			}
			select {
			case r.answers <- strings.TrimSuffix(answer, "\x00"):
			case <-r.ended:
			}
		}
	}()
	return r
}

func (r *relay) ask(ctx context.Context, method string, port int, path string) (string, error) {
	if strings.ContainsAny(path, " \r\n") {
		return "", fmt.Errorf("%q is not a path to ask for", path)
	}
	stop := context.AfterFunc(ctx, func() { _ = r.requests.Close() }) // a late answer must not be taken for the next one
	defer stop()
	if _, err := fmt.Fprintln(r.requests, method, port, path); err != nil {
		return "", sandbox.ErrGone
	}
	select {
	case answer := <-r.answers:
		return answer, nil
	case <-r.ended:
		return "", sandbox.ErrGone
	case <-ctx.Done():
		return "", ctx.Err()
	}
}

// file gives the text of a file in the sandbox, or nothing if there is none.
func (r *relay) file(ctx context.Context, path string) (string, error) {
	return r.ask(ctx, "FILE", 0, path)
}

// listens reports whether a port of one of the sandbox's addresses takes a connection.
func (r *relay) listens(ctx context.Context, address string, port int) bool {
	answer, _ := r.ask(ctx, "PROBE", port, address) // A lost sandbox shows in the next check.
	return answer != ""
}

var errNotFound = errors.New("404 Not Found")

// call gives a whole JSON reply with a good status, or says what was wrong with it.
func (r *relay) call(ctx context.Context, method string, port int, path string) (gjson.Result, error) {
	answer, err := r.ask(ctx, method, port, path)
	if err == nil {
		var body string
		body, err = replyBody(answer)
		if err == nil {
			return gjson.Parse(body), nil
		}
	}
	return gjson.Result{}, fmt.Errorf("%s %s: %w", method, path, err)
}

func replyBody(answer string) (string, error) {
	if answer == "" {
		return "", errors.New("no answer")
	}
	response, err := http.ReadResponse(bufio.NewReader(strings.NewReader(answer)), nil)
	if err != nil {
		return "", fmt.Errorf("not an HTTP reply: %w", err)
	}
	defer func() { _ = response.Body.Close() }()
	body, err := io.ReadAll(response.Body)
	switch {
	case err != nil:
		return "", errors.New("the reply was cut off")
	case response.StatusCode == http.StatusNotFound:
		return "", errNotFound
	case response.StatusCode >= http.StatusMultipleChoices:
		return "", errors.New(response.Status)
	case !gjson.ValidBytes(body):
		return "", errors.New("the reply is not JSON")
	}
	return string(body), nil
}
