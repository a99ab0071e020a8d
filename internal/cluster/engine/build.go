package engine

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"time"

	"github.com/tsbup/tsbup/internal/failure"
)

// stopTimeout is how long an interrupted build may take to end by itself.
const stopTimeout = 3 * time.Second

// Build says how to build an image. Its fields mean what those of Compose's build do.
type Build struct {
	// Tags name the image. There must be one.
	Tags []string
	// Context is a folder, or a URL that the engine understands.
	Context string
	// Dockerfile is relative to Context. DockerfileInline is the text of one, and takes its place.
	Dockerfile, DockerfileInline string
	// Target is the stage to stop at.
	Target string

	Args, Labels, AdditionalContexts map[string]string
	// Secrets and SSH are as --secret and --ssh take them, such as "id=npm,src=/home/me/.npmrc" and "default".
	Secrets, SSH []string
	// Env adds variables, each as NAME=VALUE, for Secrets to name.
	Env []string
	// ExtraHosts are each HOST:ADDRESS.
	ExtraHosts []string
	CacheFrom  []string

	Network, Platform string
	NoCache, Pull     bool
}

// Build builds an image, and passes each line of the output to progress, which may be nil.
// It runs the engine's own command, so that BuildKit, the cache, .dockerignore and logins are as the user knows them.
func (e *Engine) Build(ctx context.Context, b Build, progress func(string)) (*Image, error) {
	args, err := b.arguments(e.Command)
	if err != nil {
		return nil, err
	}
	cmd := exec.CommandContext(ctx, e.Command, args...)
	cmd.Stdin, cmd.Env = strings.NewReader(b.DockerfileInline), append(cmd.Environ(), b.Env...)
	return e.runBuild(ctx, b.Tags[0], cmd, progress)
}

// BuildWith has a shell run line in dir, which must leave the image in the engine. Its name is in $IMAGE.
func (e *Engine) BuildWith(ctx context.Context, image, dir, line string, progress func(string)) (*Image, error) {
	cmd := exec.CommandContext(ctx, "sh", "-c", line)
	if runtime.GOOS == "windows" {
		// cmd.exe does not undo the quoting that an argument gets, but it expands a variable before it parses.
		cmd = exec.CommandContext(ctx, "cmd", "/C", "%TSBUP_BUILD_COMMAND%")
		cmd.Env = append(cmd.Environ(), "TSBUP_BUILD_COMMAND="+line)
	}
	cmd.Dir = dir
	cmd.Env = append(cmd.Environ(), "IMAGE="+image)
	return e.runBuild(ctx, image, cmd, progress)
}

func (e *Engine) runBuild(ctx context.Context, image string, cmd *exec.Cmd, progress func(string)) (*Image, error) {
	output := &tail{progress: progress}
	cmd.Stdout, cmd.Stderr = output, output
	// An attestation has the time in it, and would give an unchanged image a new ID. The user's own setting comes later, and wins.
	cmd.Env = append([]string{"BUILDX_NO_DEFAULT_ATTESTATIONS=1", "DOCKER_CLI_HINTS=false"}, cmd.Environ()...)
	cmd.WaitDelay = stopTimeout
	if runtime.GOOS != "windows" {
		cmd.Cancel = func() error { return cmd.Process.Signal(os.Interrupt) }
	}
	// ErrWaitDelay means success, with a daemon such as Gradle's left holding the pipe.
	if err := cmd.Run(); ctx.Err() != nil {
		return nil, fmt.Errorf("build image %s: %w", image, ctx.Err())
	} else if err != nil && !errors.Is(err, exec.ErrWaitDelay) {
		return nil, fmt.Errorf("build image %s: %w%s", image, err, output)
	}
	built, err := e.Image(ctx, image)
	if built == nil && err == nil {
		err = failure.Hint(fmt.Errorf("build image %s: the build succeeded, but the engine has no image of that name%s", image, output),
			"see what it made with: %s images", e.Command)
	}
	return built, err
}

// arguments leaves out the flags that b does not need, since an older engine lacks some.
func (b Build) arguments(command string) ([]string, error) {
	if len(b.Tags) == 0 {
		return nil, errors.New("an image to build needs a name")
	}
	args := []string{"build"}
	add := func(flag string, values ...string) {
		for _, value := range values {
			if value != "" {
				args = append(args, "--"+flag+"="+value)
			}
		}
	}
	for _, tag := range b.Tags {
		// Podman would put a short name under localhost/, where no pod looks for it.
		named, err := ParseReference(tag)
		if err != nil {
			return nil, err
		}
		add("tag", named.String())
	}
	switch info, err := os.Stat(b.Context); {
	case b.DockerfileInline != "":
		add("file", "-")
	case b.Dockerfile != "" && !filepath.IsAbs(b.Dockerfile) && err == nil && info.IsDir():
		add("file", filepath.Join(b.Context, b.Dockerfile))
	default:
		add("file", b.Dockerfile)
	}
	add("target", b.Target)
	add("build-arg", pairs(b.Args)...)
	add("label", pairs(b.Labels)...)
	add("build-context", pairs(b.AdditionalContexts)...)
	add("secret", b.Secrets...)
	add("ssh", b.SSH...)
	add("add-host", b.ExtraHosts...)
	add("cache-from", b.CacheFrom...)
	add("network", b.Network)
	add("platform", b.Platform)
	if b.NoCache {
		args = append(args, "--no-cache")
	}
	if b.Pull {
		args = append(args, "--pull")
	}
	if command == "podman" {
		add("format", "docker") // The OCI format drops HEALTHCHECK and SHELL.
	} else if os.Getenv("BUILDX_BUILDER") != "" {
		args = append(args, "--load") // Any builder but the default one keeps the result to itself.
	}
	return append(args, "--", b.Context), nil
}

func pairs(values map[string]string) []string {
	var all []string
	for _, key := range slices.Sorted(maps.Keys(values)) {
		all = append(all, key+"="+values[key])
	}
	return all
}
