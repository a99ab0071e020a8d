//go:build unix

package engine_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/docker/docker/api/types/image"
	"github.com/google/go-cmp/cmp"

	"github.com/tsbup/tsbup/internal/cluster/engine"
	"github.com/tsbup/tsbup/internal/testing/enginetest"
)

func TestABuildGoesThroughTheEnginesCommand(t *testing.T) {
	enginetest.New(t).Images["shop:dev"] = image.InspectResponse{ID: "built"}
	t.Setenv("BUILDX_BUILDER", "")
	e, dir := connect(t), t.TempDir()
	t.Setenv("PATH", os.Getenv("PATH")+":/bin:/usr/bin")
	e.Command = filepath.Join(dir, "docker")
	if err := os.WriteFile(e.Command, []byte("#!/bin/sh\nprintf '%s\\n' \"$@\" $BUILD_TOKEN; cat\n"), 0o700); err != nil {
		t.Fatal(err)
	}
	const tag = "--tag=docker.io/library/shop:dev"
	for _, c := range []struct {
		build engine.Build
		want  []string
	}{
		{engine.Build{Context: dir}, []string{"build", tag, "--", dir}},
		{
			engine.Build{Context: dir, Dockerfile: "ci/Dockerfile", Target: "dev", Args: map[string]string{"B": "$(two) words", "A": ""}, NoCache: true},
			[]string{"build", tag, "--file=" + dir + "/ci/Dockerfile", "--target=dev", "--build-arg=A=", "--build-arg=B=$(two) words", "--no-cache", "--", dir},
		},
		{
			engine.Build{Context: dir, Secrets: []string{"id=token,env=BUILD_TOKEN"}, Env: []string{"BUILD_TOKEN=t"}},
			[]string{"build", tag, "--secret=id=token,env=BUILD_TOKEN", "--", dir, "t"},
		},
		{engine.Build{Context: "https://git.invalid/shop.git", Dockerfile: "ci/Dockerfile"}, []string{"build", tag, "--file=ci/Dockerfile", "--", "https://git.invalid/shop.git"}},
		{engine.Build{Context: dir, Dockerfile: "Dockerfile", DockerfileInline: "FROM scratch\n"}, []string{"build", tag, "--file=-", "--", dir, "FROM scratch"}},
	} {
		var got []string
		c.build.Tags = []string{"shop:dev"}
		if built, err := e.Build(t.Context(), c.build, func(line string) { got = append(got, line) }); err != nil || built.ID != "built" {
			t.Fatalf("got %+v, %v", built, err)
		}
		if diff := cmp.Diff(c.want, got); diff != "" {
			t.Error(diff)
		}
	}
}

func TestAFailedBuildGivesTheEndOfItsOutput(t *testing.T) {
	enginetest.New(t)
	t.Setenv("PATH", os.Getenv("PATH")+":/bin:/usr/bin")
	const line = `i=0; while [ $i -lt 100 ]; do i=$((i+1)); echo "step $i."; done; printf '\033[91mno rule for %s\033[0m' "$IMAGE" >&2; exit 2`
	_, err := connect(t).BuildWith(t.Context(), "shop:dev", t.TempDir(), line, nil)
	if err == nil || !strings.HasSuffix(err.Error(), "step 100.\n  no rule for shop:dev") || strings.Contains(err.Error(), "step 1.") {
		t.Errorf("got %v", err)
	}
	if _, err = connect(t).BuildWith(t.Context(), "shop:dev", t.TempDir(), "true", nil); err == nil || !strings.Contains(err.Error(), "has no image of that name") {
		t.Errorf("a command that makes no image: got %v", err)
	}
}
