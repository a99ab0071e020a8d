package volume

import (
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// volumes returns a folder with one volume, whose files hold their own names.
func volumes(t *testing.T, files string) string {
	dir := t.TempDir()
	must(t, os.Mkdir(filepath.Join(dir, "data"), 0o700))
	for name := range strings.FieldsSeq(files) {
		path := filepath.Join(dir, "data", name)
		must(t, os.MkdirAll(filepath.Dir(path), 0o750))
		must(t, os.WriteFile(path, []byte(filepath.Base(name)), 0o640))
	}
	return dir
}

func listing(t *testing.T, dir string) map[string]string {
	all := map[string]string{}
	must(t, filepath.Walk(dir, func(path string, info fs.FileInfo, err error) error {
		if err != nil || path == dir {
			return err
		}
		text, _ := os.ReadFile(path) // A folder has none.
		all[path[len(dir):]] = info.Mode().String() + " " + string(text)
		return nil
	}))
	return all
}

func expectSame(t *testing.T, want, got map[string]string) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}

func TestWhatWasSavedComesBack(t *testing.T) {
	live, saved := volumes(t, "a .hidden dir/b locked/c"), volumes(t, "")
	at := func(name string) string { return filepath.Join(live, "data", name) }
	run := func(a Action) { t.Helper(); must(t, a.Run(t.Context(), live, saved)) }
	must(t, os.Symlink("dir/b", at("soft")))
	must(t, os.Link(at("a"), at("hard")))
	must(t, os.Chmod(at("locked"), 0o500))
	t.Cleanup(func() { must(t, remove(saved)) })
	before := listing(t, live)
	run(Save)

	must(t, os.WriteFile(at("a"), []byte("changed"), 0o600))
	must(t, os.WriteFile(at("new"), nil, 0o600))
	changed := listing(t, live)
	run(Stage)
	run(Unstage)
	expectSame(t, changed, listing(t, live))

	run(Stage)
	run(Swap)
	run(Swap)
	expectSame(t, before, listing(t, live))
	must(t, os.WriteFile(at("a"), []byte("shared"), 0o600))
	if got := listing(t, live)["/data/hard"]; !strings.HasSuffix(got, "shared") {
		t.Errorf("the hard link has %q", got)
	}

	run(StageEmpty)
	run(Swap)
	expectSame(t, listing(t, volumes(t, "")), listing(t, live))
}

func TestASwapThatWasKilledIsFinished(t *testing.T) {
	for _, left := range []string{
		"old .tsbup-staged/a .tsbup-staged/dir/b",
		".tsbup-placing/a .tsbup-placing/dir/b",
		"a .tsbup-placing/dir/b",
		"a dir/made-since .tsbup-placing/dir/b",
	} {
		live := volumes(t, left+" lost+found/x")
		must(t, Swap.Run(t.Context(), live, ""))
		expectSame(t, listing(t, volumes(t, "a dir/b lost+found/x")), listing(t, live))
	}
}
