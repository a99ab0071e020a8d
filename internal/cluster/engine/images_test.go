package engine_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/docker/docker/api/types/image"
	"github.com/google/go-cmp/cmp"

	"github.com/tsbup/tsbup/internal/testing/enginetest"
)

func TestAPinnedImageIsRecognisedAfterItLostItsDigest(t *testing.T) {
	fake := enginetest.New(t)
	pinned := "kindest/node:v1@sha256:" + strings.Repeat("a", 64)

	fake.Images["kindest/node:v1"] = image.InspectResponse{ID: "loaded"}
	if found, err := connect(t).Ensure(t.Context(), pinned); err != nil || found.Name != "kindest/node:v1" {
		t.Errorf("got %+v, %v; want the image by its tag", found, err)
	}
	if changes := fake.Changes(); len(changes) > 0 {
		t.Errorf("got %v, want no pull", changes)
	}

	fake.Images["kindest/node:v1"] = image.InspectResponse{ID: "other", RepoDigests: []string{"kindest/node@sha256:b"}}
	if found, err := connect(t).Image(t.Context(), pinned); err != nil || found != nil {
		t.Errorf("got %+v, %v; want an image of another digest to be passed over", found, err)
	}
}

func TestAPullUsesTheLoginAndHappensOnce(t *testing.T) {
	fake := enginetest.New(t)
	write(t, filepath.Join(os.Getenv("HOME"), ".docker", "config.json"), `{"auths": {"registry.invalid": {"auth": "bWU6cHc="}}}`)
	fake.Registry["registry.invalid/app:1"] = image.InspectResponse{ID: "app"}
	for range 2 {
		if _, err := connect(t).Ensure(t.Context(), "registry.invalid/app:1"); err != nil {
			t.Fatal(err)
		}
	}
	if diff := cmp.Diff([]string{"pull registry.invalid/app:1 me"}, fake.Changes()); diff != "" {
		t.Error(diff)
	}
}
