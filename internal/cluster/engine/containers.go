package engine

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"fmt"
	"io"
	"regexp"
	"strings"
	"time"

	cerrdefs "github.com/containerd/errdefs"
	"github.com/docker/docker/api/types"
	"github.com/docker/docker/api/types/container"
	"github.com/docker/docker/api/types/filters"
	"github.com/docker/docker/pkg/stdcopy"
	"k8s.io/apimachinery/pkg/util/wait"

	"github.com/tsbup/tsbup/internal/interrupt"
)

// stopGrace is how many seconds a container has to shut down before it is killed.
const stopGrace = 10

// Container is all that the engine knows of one.
type Container = container.InspectResponse

// Containers returns those, running or not, that have a label, given as KEY or KEY=VALUE.
func (e *Engine) Containers(ctx context.Context, label string) ([]Container, error) {
	ctx, cancel := context.WithTimeout(ctx, queryTimeout)
	defer cancel()
	list, err := e.api.ContainerList(ctx, container.ListOptions{All: true, Filters: filters.NewArgs(filters.Arg("label", label))})
	if err != nil {
		return nil, e.explain(err)
	}
	var containers []Container
	for _, summary := range list {
		found, err := e.api.ContainerInspect(ctx, summary.ID)
		if cerrdefs.IsNotFound(err) {
			continue
		} else if err != nil {
			return nil, e.explain(err)
		}
		found.Name = strings.TrimPrefix(found.Name, "/")
		containers = append(containers, found)
	}
	return containers, nil
}

// Start starts a stopped container, and gives it back the restart policy that kind set.
func (e *Engine) Start(ctx context.Context, name string) error {
	if err := e.api.ContainerStart(ctx, name, container.StartOptions{}); err != nil {
		return fmt.Errorf("start %s: %w", name, err)
	}
	return e.setRestartPolicy(ctx, name, container.RestartPolicy{Name: container.RestartPolicyOnFailure, MaximumRetryCount: 1})
}

// Stop stops a container for good. A node exits with a status other than zero,
// which a restarting Docker would otherwise take as a reason to run it again.
func (e *Engine) Stop(ctx context.Context, name string) error {
	if err := e.setRestartPolicy(ctx, name, container.RestartPolicy{Name: container.RestartPolicyDisabled}); err != nil {
		return err
	}
	if err := e.api.ContainerStop(ctx, name, container.StopOptions{Timeout: new(stopGrace)}); err != nil {
		return fmt.Errorf("stop %s: %w", name, err)
	}
	return nil
}

func (e *Engine) setRestartPolicy(ctx context.Context, name string, policy container.RestartPolicy) error {
	if e.Command == "podman" {
		return nil // It has no daemon to restart anything.
	}
	if _, err := e.api.ContainerUpdate(ctx, name, container.UpdateConfig{RestartPolicy: policy}); err != nil {
		return fmt.Errorf("set the restart policy of %s: %w", name, err)
	}
	return nil
}

// Remove removes a container and its volumes, or waits for a removal that is under way.
func (e *Engine) Remove(ctx context.Context, id string) error {
	return wait.PollUntilContextCancel(ctx, 100*time.Millisecond, true, func(ctx context.Context) (bool, error) {
		switch err := e.api.ContainerRemove(ctx, id, container.RemoveOptions{Force: true, RemoveVolumes: true}); {
		case cerrdefs.IsConflict(err):
			return false, nil
		case cerrdefs.IsNotFound(err):
			return true, nil
		default:
			return true, err
		}
	})
}

// ExitError is the failure of a command that did run.
type ExitError struct {
	Status int
	Stderr string
}

func (e *ExitError) Error() string { return fmt.Sprintf("exit status %d: %s", e.Status, e.Stderr) }

// Exec runs a command in a container and returns its output. stdin may be nil.
func (e *Engine) Exec(ctx context.Context, name string, stdin io.Reader, command ...string) ([]byte, error) {
	out, err := e.exec(ctx, name, stdin, command)
	if ctx.Err() != nil {
		err = ctx.Err()
	}
	if err != nil {
		return out, fmt.Errorf("run %s in %s: %w", command[0], name, err)
	}
	return out, nil
}

func (e *Engine) exec(ctx context.Context, name string, stdin io.Reader, command []string) ([]byte, error) {
	created, err := e.api.ContainerExecCreate(ctx, name, container.ExecOptions{
		Cmd: command, AttachStdin: stdin != nil, AttachStdout: true, AttachStderr: true,
	})
	if err != nil {
		return nil, err
	}
	stream, err := e.attach(ctx, created.ID)
	if err != nil {
		return nil, err
	}
	defer stream.Close()
	defer context.AfterFunc(ctx, stream.Close)()

	if stdin != nil {
		go func() {
			// Input that breaks off shows as the failure of the command.
			_, _ = io.Copy(stream.Conn, stdin)
			_ = stream.CloseWrite()
		}()
	}
	var stdout, stderr bytes.Buffer
	_, readErr := stdcopy.StdCopy(&stdout, &stderr, stream.Reader)

	// The engine may close the stream a moment before it knows the status.
	var result container.ExecInspect
	err = wait.PollUntilContextCancel(ctx, 5*time.Millisecond, true, func(ctx context.Context) (done bool, err error) {
		result, err = e.api.ContainerExecInspect(ctx, created.ID)
		return !result.Running, err
	})
	switch {
	case err != nil:
		return nil, err
	case result.ExitCode != 0:
		return stdout.Bytes(), &ExitError{result.ExitCode, strings.TrimSpace(stderr.String())}
	}
	return stdout.Bytes(), readErr
}

// attach starts a command. Docker's client ignores ctx while it waits for the engine's answer to that.
func (e *Engine) attach(ctx context.Context, id string) (types.HijackedResponse, error) {
	return interrupt.Call(ctx, func() (types.HijackedResponse, error) {
		return e.api.ContainerExecAttach(ctx, id, container.ExecAttachOptions{})
	}, func(late types.HijackedResponse) { late.Close() })
}

// AwaitLog follows a container's log from the given time on, until it has a match for line.
func (e *Engine) AwaitLog(ctx context.Context, name string, since time.Time, line *regexp.Regexp) error {
	options := container.LogsOptions{ShowStdout: true, ShowStderr: true, Follow: true}
	if !since.IsZero() {
		options.Since = since.Format(time.RFC3339Nano)
	}
	log, err := e.api.ContainerLogs(ctx, name, options)
	if err != nil {
		return fmt.Errorf("read the log of %s: %w", name, err)
	}
	defer log.Close()
	// Without a terminal each line has a header, which does not get in the way of a match.
	lines := bufio.NewScanner(log)
	for lines.Scan() {
		if line.Match(lines.Bytes()) {
			return nil
		}
	}
	return fmt.Errorf("look for %q in the log of %s: %w", line, name, cmp.Or(lines.Err(), io.EOF))
}

// HasFile reports whether a container, which need not run, has a file.
func (e *Engine) HasFile(ctx context.Context, name, path string) (bool, error) {
	_, err := e.api.ContainerStatPath(ctx, name, path)
	if err != nil && !cerrdefs.IsNotFound(err) {
		return false, fmt.Errorf("look for %s in %s: %w", path, name, err)
	}
	return err == nil, nil
}
