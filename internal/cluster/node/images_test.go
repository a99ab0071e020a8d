package node

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"testing"

	"github.com/docker/docker/api/types/image"
	ocispec "github.com/opencontainers/image-spec/specs-go/v1"

	"github.com/tsbup/tsbup/internal/config"
	"github.com/tsbup/tsbup/internal/testing/enginetest"
)

const owned = markDir + "/" + markOwned

// containerd is as much of ctr as loading needs. The fake engine's archives are a name and an ID.
type containerd struct {
	images   map[string]storedImage
	commands []string
	help     string
}

func (c *containerd) exec(_ string, command []string, stdin []byte) (string, int) {
	c.commands = append(c.commands, strings.Join(command, " "))
	if command[0] == "bash" {
		return "[plugins.'io.containerd.cri.v1.images']\n  snapshotter = 'fuse-overlayfs'\n\x00" + c.help, 0
	}
	switch args := command[4:]; command[3] {
	case "import":
		name, id, _ := strings.Cut(string(stdin), " ")
		name = "docker.io/library/" + name
		c.images[name] = storedImage{"digest-of-" + id, c.images[name].source}
	case "label":
		c.images[args[0]] = storedImage{c.images[args[0]].digest, args[1]}
	}
	out := "REF TYPE DIGEST SIZE PLATFORMS LABELS\n"
	for name, stored := range c.images {
		out += fmt.Sprintf("%s manifest %s 1.0 MiB linux/amd64 %s,z=z\n", name, stored.digest, cmp.Or(stored.source, "a=a"))
	}
	return out, 0
}

func clusterWithStore(t *testing.T) (*enginetest.Engine, *containerd) {
	fake, store := enginetest.New(t), &containerd{images: map[string]storedImage{}}
	fake.AddNode("a", "control-plane", owned)
	fake.Exec = store.exec
	return fake, store
}

func TestAnImageIsPulledAndLoadedOnlyWhenItHasTo(t *testing.T) {
	fake, store := clusterWithStore(t)
	ensure := func(when, wantChanges, wantReplaced string) {
		t.Helper()
		store.commands = nil
		replaced, err := EnsureImages(t.Context(), "a", "app:1")
		if changes := strings.Join(fake.Changes(), ", "); err != nil || changes != wantChanges || strings.Join(replaced, "") != wantReplaced {
			t.Errorf("%s: the engine did %q, %v was replaced, error %v", when, changes, replaced, err)
		}
	}

	fake.Registry["app:1"] = image.InspectResponse{ID: "one"}
	ensure("nowhere", "pull app:1, save app:1", "")
	if ensure("unchanged", "", ""); len(store.commands) != 1 {
		t.Errorf("an unchanged image cost %q", store.commands)
	}
	fake.Images["app:1"] = image.InspectResponse{ID: "two"}
	ensure("rebuilt", "save app:1", "app:1")
	store.exec("", strings.Fields("ctr - images import -"), []byte("app:1 other"))
	ensure("displaced", "save app:1", "app:1")
	delete(fake.Images, "app:1")
	ensure("only in the node", "", "")
}

func TestOfAMultiPlatformImageOnlyTheNodesPlatformIsLoaded(t *testing.T) {
	fake, store := clusterWithStore(t)
	fake.Version, fake.Images["app:1"] = "1.48", image.InspectResponse{ID: "index", Architecture: "arm64"}
	if _, err := EnsureImages(t.Context(), "a", "app:1"); err != nil {
		t.Fatal(err)
	}
	if got, want := fake.Changes(), []string{`save app:1 {"architecture":"arm64","os":"linux"}`}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
	if want := "ctr --namespace=k8s.io images import --snapshotter fuse-overlayfs -"; !slices.Contains(store.commands, want) {
		t.Errorf("got %q, want among them %q", store.commands, want)
	}
}

func TestAnImportIsLocalWhereThatIsKnownAndSafe(t *testing.T) {
	fake, store := clusterWithStore(t)
	store.help = "   --no-unpack  Skip unpacking\n   --local  Run it locally\n"
	fake.Images["app:1"] = image.InspectResponse{ID: "one", Architecture: "arm", Variant: "v6"}
	cluster, err := Open(t.Context(), "a")
	if err != nil {
		t.Fatal(err)
	}
	_, err = cluster.EnsureImages(t.Context(), "app:1")
	archive := func() (io.ReadCloser, error) { return io.NopCloser(strings.NewReader("db:1 two")), nil }
	if err := errors.Join(err, cluster.Load(t.Context(), archive)); err != nil {
		t.Fatal(err)
	}
	got := slices.DeleteFunc(store.commands, func(command string) bool { return !strings.Contains(command, "images import") })
	const load = "ctr --namespace=k8s.io images import --snapshotter fuse-overlayfs"
	if want := []string{load + " --local --platform linux/arm/v6 -", load + " -"}; !slices.Equal(got[1:], want) {
		t.Errorf("got %q, want one question and then %q", got, want)
	}
}

func TestNoImageGoesIntoAClusterThatIsNotOurs(t *testing.T) {
	enginetest.New(t).AddNode("theirs", "control-plane")
	for _, name := range []string{"theirs", "absent"} {
		if _, err := EnsureImages(t.Context(), name, "app:1"); !errors.Is(err, ErrNoCluster) {
			t.Errorf("%s: got %v", name, err)
		}
	}
}

func TestANameWithNoTagLoadsOnlyLatest(t *testing.T) {
	fake, _ := clusterWithStore(t)
	fake.Images["shop:latest"], fake.Images["shop:old"] = image.InspectResponse{ID: "new"}, image.InspectResponse{ID: "old"}
	_, err := EnsureImages(t.Context(), "a", "shop")
	if changes := fake.Changes(); err != nil || !slices.Equal(changes, []string{"save shop:latest"}) {
		t.Errorf("the engine did %q, error %v", changes, err)
	}
}

func TestImagesThatFailAreAllNamedAndDoNotHoldUpAnother(t *testing.T) {
	fake, store := clusterWithStore(t)
	fake.Images["broken:1"], fake.Images["sound:1"] = image.InspectResponse{ID: "one"}, image.InspectResponse{ID: "two"}
	fake.Unsavable = []string{"broken:1"}
	_, err := EnsureImages(t.Context(), "a", "absent:1", "broken:1", "sound:1")
	expectError(t, err, "pull image absent:1")
	expectError(t, err, "read image broken:1")
	if store.images["docker.io/library/sound:1"].source == "" {
		t.Errorf("the node has %v", store.images)
	}
}

func TestOnlyANodeImageGoesByItsTagWhenItsDigestCannotBePulled(t *testing.T) {
	fake, store := clusterWithStore(t)
	digest := "@sha256:" + strings.Repeat("a", 64)
	fake.Images["app:v1"] = image.InspectResponse{ID: "other", Descriptor: &ocispec.Descriptor{Digest: "sha256:other"}}

	_, err := EnsureImages(t.Context(), "a", "app:v1"+digest)
	expectError(t, err, "pull image app:v1"+digest)
	if changes := fake.Changes(); !slices.Equal(changes, []string{"pull app" + digest}) || len(store.images) > 0 {
		t.Errorf("the engine did %q, and the node has %v", changes, store.images)
	}

	var warnings []string
	spec := parse(t, config.Settings{NodeImage: "app:v1" + digest, Workers: new(1)})
	kind, err := spec.Fetch(t.Context(), open(t).Engine(), "b", func(warning string) { warnings = append(warnings, warning) })
	if err != nil || kind.Nodes[1].Image != "app:v1" || len(warnings) != 1 || !strings.Contains(warnings[0], "another digest") {
		t.Fatalf("got %+v, the warnings %q, error %v", kind, warnings, err)
	}

	// The same settings must start that cluster again.
	for _, node := range kind.Nodes {
		var mounts []string
		for _, mount := range node.ExtraMounts {
			mounts = append(mounts, mount.ContainerPath)
		}
		fake.AddNode("b", string(node.Role), mounts...)
	}
	made, err := Open(t.Context(), "b")
	if err != nil {
		t.Fatal(err)
	}
	expectError(t, made.CheckCompatible(t.Context(), spec), "")
}

func TestOfARepositoryOnlyTheTagsThatAreNotKeptAreRemoved(t *testing.T) {
	fake, store := clusterWithStore(t)
	store.images = map[string]storedImage{"r:new": {digest: "1"}, "r:alias": {digest: "1"}, "r:used": {digest: "2"}, "r:old": {digest: "3"}}
	var removed []string
	fake.Exec = func(node string, command []string, stdin []byte) (string, int) {
		if command[0] != "crictl" {
			return store.exec(node, command, stdin)
		}
		removed = command[2:]
		return "", 0
	}
	if err := open(t).RemoveOtherTags(t.Context(), "r", []string{"r:new", "r:used", "postgres"}); err != nil || !slices.Equal(removed, []string{"r:old"}) {
		t.Errorf("removed %q, error %v", removed, err)
	}
}
