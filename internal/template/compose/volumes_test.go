package compose

import (
	"crypto/rand"
	"encoding/json"
	"io/fs"
	"net"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/tsbup/tsbup/internal/template/compose/podinit"
)

func plans(t *testing.T, service translated) []podinit.Plan {
	t.Helper()
	all := make([]podinit.Plan, len(service.pod.Spec.InitContainers))
	for i, container := range service.pod.Spec.InitContainers {
		if err := json.Unmarshal([]byte(container.Env[0].Value), &all[i]); err != nil {
			t.Fatal(err)
		}
	}
	return all
}

// node stands in for a kubelet: a claim is a folder that lasts, and any other volume a new one for each pod.
type node struct{ claims, image string }

func newNode(t *testing.T) node { return node{t.TempDir(), t.TempDir()} }

// start runs the plans of the service's init containers, and returns where its container would find each mount.
func (n node) start(t *testing.T, service translated) map[string]string {
	t.Helper()
	root := t.TempDir()
	for _, volume := range service.pod.Spec.Volumes {
		dir := t.TempDir()
		if claim := volume.PersistentVolumeClaim; claim != nil {
			dir = filepath.Join(n.claims, claim.ClaimName)
		}
		must(t, os.MkdirAll(dir, 0o777))
		must(t, os.Symlink(dir, filepath.Join(root, volume.Name)))
		if volume.Projected == nil {
			continue
		}
		for _, source := range volume.Projected.Sources {
			i := slices.IndexFunc(service.Attachments, func(o client.Object) bool { return o.GetName() == source.Secret.Name })
			write(t, filepath.Join(dir, source.Secret.Items[0].Path), string(service.Attachments[i].(*corev1.Secret).Data["part"]))
		}
	}
	self := &podinit.Owner{UID: os.Getuid(), GID: os.Getgid()}
	for _, plan := range plans(t, service) {
		plan.Install, plan.Archive = "", strings.Replace(plan.Archive, initRoot, root, 1)
		for i, files := range plan.Files {
			plan.Files[i].Store, plan.Files[i].Owner = strings.Replace(files.Store, initRoot, root, 1), self
		}
		for i, volume := range plan.Volumes {
			plan.Volumes[i].Store = strings.Replace(volume.Store, initRoot, root, 1)
			if volume.From != "" {
				plan.Volumes[i].From = n.image + volume.From
			}
		}
		must(t, plan.Run(t.Context()))
	}
	mounts := map[string]string{}
	for _, m := range service.main.VolumeMounts {
		mounts[m.MountPath] = filepath.Join(root, m.Name, m.SubPath)
	}
	return mounts
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// tree returns the text of each file at or below path.
func tree(t *testing.T, path string) map[string]string {
	t.Helper()
	files := map[string]string{}
	must(t, filepath.Walk(path, func(file string, info fs.FileInfo, err error) error {
		if err == nil && !info.IsDir() {
			data, _ := os.ReadFile(file)
			files[strings.TrimPrefix(file[len(path):], "/")] = strings.TrimSpace(string(data))
		}
		return err
	}))
	return files
}

func mode(t *testing.T, path string) fs.FileMode {
	t.Helper()
	info, err := os.Stat(path)
	must(t, err)
	return info.Mode().Perm()
}

func TestVolumesStartAsTheImageHasThemAndLast(t *testing.T) {
	all := translateText(t, `
services:
  writer: {image: i, volumes: ["shared:/srv", {type: volume, source: bare, target: /bare, volume: {nocopy: true}}]}
  reader: {image: other, volumes: ["shared:/in:ro"]}
  heir: {image: other, volumes_from: [writer]}
volumes: {shared: , bare: }
`, map[string]Image{"i": {Volumes: []string{"/srv/", "/declared"}}})
	n := newNode(t)
	for _, dir := range []string{"/srv", "/declared", "/bare"} {
		must(t, os.Mkdir(n.image+dir, 0o750))
		write(t, n.image+dir+"/seed", "image")
	}
	expect(t, "claims", all["writer"].names("PersistentVolumeClaim"), []string{"shop-bare", "shop-shared", "writer-volumes"})
	expect(t, "fsGroup, which would change owners", all["writer"].pod.Spec.SecurityContext.FSGroup, nil)

	n.start(t, all["reader"])
	writer := n.start(t, all["writer"])
	expect(t, "seeded", tree(t, writer["/srv"]), map[string]string{"seed": "image"})
	expect(t, "mode", mode(t, writer["/srv"]), 0o750)
	expect(t, "nocopy", tree(t, writer["/bare"]), map[string]string{})
	write(t, writer["/srv"]+"/seed", "edited")
	write(t, writer["/declared"]+"/row", "kept")

	expect(t, "the image's own volume", tree(t, n.start(t, all["writer"])["/declared"]), map[string]string{"seed": "image", "row": "kept"})
	expect(t, "shared", tree(t, n.start(t, all["reader"])["/in"]), map[string]string{"seed": "edited"})
	expect(t, "volumes_from", tree(t, n.start(t, all["heir"])["/declared"])["row"], "kept")
}

func TestMountedFilesArriveAndFollowEdits(t *testing.T) {
	enter(t, `
services:
  app:
    image: i
    volumes: ["./src:/app", /app/modules, "./run.sh:/run.sh:ro", "./absent:/absent", "./big.bin:/big.bin:ro"]
    secrets: [{source: key, mode: 0400}]
    configs: [{source: motd, target: /etc/motd}]
secrets: {key: {environment: KEY}}
configs: {motd: {content: hello}}
-- run.sh --
echo
-- src/edited --
old
-- src/removed/file --
old
-- src/touched --
old
-- src/modules/huge --
hidden by a volume
`)
	big := make([]byte, 3*partSize)
	rand.Read(big)
	write(t, "big.bin", string(big))
	must(t, os.Chmod("run.sh", 0o755))
	n := newNode(t)
	start := func() map[string]string {
		return n.start(t, translateAll(t, load(t, Source{Environ: []string{"KEY=k"}}), Options{})["app"])
	}

	app := start()
	expect(t, "folder", tree(t, app["/app"]), map[string]string{"edited": "old", "removed/file": "old", "touched": "old"})
	expect(t, "missing source", tree(t, app["/absent"]), map[string]string{})
	expect(t, "secret and config", []string{tree(t, app["/run/secrets/key"])[""], tree(t, app["/etc/motd"])[""]}, []string{"k", "hello"})
	expect(t, "modes", []fs.FileMode{mode(t, app["/run.sh"]), mode(t, app["/run/secrets/key"]), mode(t, app["/etc/motd"])}, []fs.FileMode{0o755, 0o400, 0o444})
	if got, _ := os.ReadFile(app["/big.bin"]); string(got) != string(big) {
		t.Error("the large file differs")
	}

	write(t, app["/app"]+"/touched", "service's")
	write(t, app["/app"]+"/own", "service's")
	write(t, "src/edited", "new")
	must(t, os.RemoveAll("src/removed"))
	expect(t, "after an edit", tree(t, start()["/app"]), map[string]string{"edited": "new", "touched": "service's", "own": "service's"})
}

func TestADatabasesFolderIsCopiedOnce(t *testing.T) {
	enter(t, `
services:
  db: {image: postgres, volumes: ["./data:/var/lib/postgresql/data"]}
  backup: {image: i, volumes: ["./data:/from:ro"]}
-- data/table --
first
`)
	n := newNode(t)
	db := n.start(t, translateAll(t, load(t, Source{}), Options{})["db"])
	write(t, db["/var/lib/postgresql/data"]+"/table", "live")
	write(t, "data/table", "another server's")
	all := translateAll(t, load(t, Source{}), Options{})
	n.start(t, all["db"])
	expect(t, "data", tree(t, n.start(t, all["backup"])["/from"]), map[string]string{"table": "live"})
}

func TestAFolderThatTheNodesHaveIsSharedAndAHugeOneRefused(t *testing.T) {
	enter(t, "services:\n  app: {image: i, volumes: [./src:/app]}\n-- src/huge --\n")
	must(t, os.Truncate("src/huge", 33*MaxFilesSize))
	project := load(t, Source{})
	expect(t, "too large", texts(translateAll(t, project, Options{})["app"].Missing), []string{"compose.yaml:2: service app: volumes"})

	app := translateAll(t, project, Options{NodeMounts: []NodeMount{{project.model.WorkingDir, "/project"}}})["app"]
	expect(t, "path in the node", app.pod.Spec.Volumes[0].HostPath.Path, "/project/src")
	expect(t, "notes", texts(app.Missing, app.Notes), nil)
}

func TestAServiceThatJoinsASharedFolderLeavesWhatAnotherWrote(t *testing.T) {
	enter(t, `
services:
  migrate: {image: i, volumes: ["./data:/data"]}
  app: {image: i, volumes: ["./data:/var/data"]}
-- data/app.db --
empty
-- data/settings --
old
`)
	n := newNode(t)
	start := func(name string) map[string]string {
		return n.start(t, translateAll(t, load(t, Source{}), Options{})[name])
	}
	write(t, start("migrate")["/data"]+"/app.db", "migrated")
	expect(t, "at first", tree(t, start("app")["/var/data"]), map[string]string{"app.db": "migrated", "settings": "old"})

	write(t, "data/app.db", "replaced")
	write(t, "data/settings", "new")
	write(t, start("migrate")["/data"]+"/app.db", "migrated again")
	expect(t, "after an edit", tree(t, start("app")["/var/data"]), map[string]string{"app.db": "migrated again", "settings": "new"})
}

func TestWhatIsNotSharedAsUnderComposeIsSaid(t *testing.T) {
	all := translateText(t, `
services:
  app: {image: i, volumes: ["./site:/site", "./app.db:/app.db", "a-b:/one"]}
  folder: {image: i, volumes: ["./site/public:/public:ro"]}
  file: {image: i, volumes: ["./app.db:/app.db:ro"]}
  same: {image: i, volumes: ["./site:/site:ro"]}
  twin: {image: i, volumes: ["a_b:/two"]}
volumes: {a-b: , a_b: }
-- site/public/index --
-- app.db --
`, nil)
	expect(t, "notes", texts(all["folder"].Notes, all["file"].Notes, all["same"].Notes),
		[]string{"compose.yaml:3: service folder: volumes", "compose.yaml:4: service file: volumes"})
	expect(t, "problems", texts(all["app"].Problems, all["twin"].Problems), []string{"compose.yaml:6: service twin: volumes"})
}

func TestASocketInACopiedFolderIsNotDroppedInSilence(t *testing.T) {
	enter(t, "services: {app: {image: i, volumes: [\"./run:/run:ro\"]}}\n-- run/pid --\n")
	listener, err := net.Listen("unix", "run/agent")
	must(t, err)
	defer listener.Close()
	notes := translateAll(t, load(t, Source{}), Options{})["app"].Notes
	if len(notes) != 1 || !strings.Contains(notes[0].Message, filepath.Join("run", "agent")) {
		t.Errorf("got %v", notes)
	}
}
