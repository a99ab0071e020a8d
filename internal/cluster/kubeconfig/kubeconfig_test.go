package kubeconfig

import (
	"context"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/synctest"

	"github.com/google/go-cmp/cmp"
	"k8s.io/client-go/tools/clientcmd/api"
)

const usersFile = `apiVersion: v1
kind: Config
current-context: work
clusters: [{name: work, cluster: {server: "https://work.invalid", certificate-authority: certs/ca.crt}}]
users: [{name: me, user: {exec: {apiVersion: client.authentication.k8s.io/v1, command: ./login, interactiveMode: Never}}}]
contexts: [{name: work, context: {cluster: work, user: me, namespace: team}}]
`

func credentials(name string) *api.Config {
	return &api.Config{
		CurrentContext: name,
		Clusters:       map[string]*api.Cluster{name: {Server: "https://127.0.0.1:1", CertificateAuthorityData: []byte(name)}},
		AuthInfos:      map[string]*api.AuthInfo{name: {Token: "t"}},
		Contexts:       map[string]*api.Context{name: {Cluster: name, AuthInfo: name}},
	}
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func usersConfig(t *testing.T) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "config")
	must(t, os.WriteFile(path, []byte(usersFile), 0o644))
	return path
}

func content(t *testing.T, path string) *api.Config {
	t.Helper()
	config, err := read(path)
	must(t, err)
	return config
}

func contexts(t *testing.T, path string) string {
	t.Helper()
	return strings.Join(slices.Sorted(maps.Keys(content(t, path).Contexts)), " ")
}

func TestOtherEntriesAndTheCurrentContextSurvive(t *testing.T) {
	path := usersConfig(t)
	before := content(t, path)
	must(t, Find(path).Add(t.Context(), credentials("kind-a"), false))
	if info, _ := os.Stat(path); info.Mode().Perm() != 0o600 {
		t.Errorf("the file's mode is %v", info.Mode())
	}
	must(t, Find(path).Remove(t.Context(), "kind-a", true))
	if diff := cmp.Diff(before, content(t, path)); diff != "" {
		t.Error(diff)
	}
}

func TestAContextGoesInTheFirstFileThatExistsAndComesOutOfAll(t *testing.T) {
	dir, existing := t.TempDir(), usersConfig(t)
	first, last := filepath.Join(dir, "first"), filepath.Join(dir, "new", "last")
	list := func(paths ...string) Files {
		t.Setenv("KUBECONFIG", strings.Join(paths, string(os.PathListSeparator)))
		return Find("")
	}
	must(t, list(first, last).Add(t.Context(), credentials("kind-a"), true))
	must(t, list(first, existing, last).Add(t.Context(), credentials("kind-a"), true))
	if got := contexts(t, existing) + ", " + contexts(t, last); got != "kind-a work, kind-a" {
		t.Errorf("got %s", got)
	}
	must(t, list(first, existing, last).Remove(t.Context(), "kind-a", false))
	if got := contexts(t, existing) + ", " + contexts(t, last) + content(t, last).CurrentContext; got != "work, " {
		t.Errorf("got %s", got)
	}
	if _, err := os.Stat(first); err == nil {
		t.Error("a file was made for nothing")
	}
}

func TestTenWritersLoseNoEntry(t *testing.T) {
	path := usersConfig(t)
	var group sync.WaitGroup
	for i := range 10 {
		group.Go(func() {
			if err := Find(path).Add(t.Context(), credentials(fmt.Sprint(i)), true); err != nil {
				t.Error(err)
			}
		})
	}
	group.Wait()
	if got := contexts(t, path); got != "0 1 2 3 4 5 6 7 8 9 work" {
		t.Errorf("got %s", got)
	}
}

func TestAnotherProgramsStaleLockIsNamedAndLeft(t *testing.T) {
	path := usersConfig(t)
	must(t, os.WriteFile(path+".lock", nil, 0))
	synctest.Test(t, func(t *testing.T) {
		if err := Find(path).Add(context.Background(), credentials("kind-a"), true); err == nil || !strings.Contains(err.Error(), path+".lock") {
			t.Errorf("got %v, want the lock's path", err)
		}
	})
	_, err := os.Stat(path + ".lock")
	must(t, err)
}

func TestALinkStaysALink(t *testing.T) {
	dir := t.TempDir()
	link := filepath.Join(dir, "link")
	must(t, os.Symlink("not-yet-there", link))
	must(t, Find(link).Add(t.Context(), credentials("kind-a"), true))
	if _, err := os.Readlink(link); err != nil || contexts(t, filepath.Join(dir, "not-yet-there")) != "kind-a" {
		t.Errorf("the link was replaced: %v", err)
	}
}

func TestARepeatWritesNothingAndKeepsTheUsersNamespace(t *testing.T) {
	path := usersConfig(t)
	must(t, Find(path).Add(t.Context(), credentials("kind-a"), true))
	must(t, edit(t.Context(), path, func(c *api.Config) { c.Contexts["kind-a"].Namespace = "mine" }))
	before, _ := os.Stat(path)
	must(t, Find(path).Add(t.Context(), credentials("kind-a"), true))
	if after, _ := os.Stat(path); !os.SameFile(before, after) || Find(path).Namespace("kind-a") != "mine" {
		t.Error("the file was rewritten")
	}
}

func TestAContextOfAnotherMakerCanBeSpared(t *testing.T) {
	path := usersConfig(t)
	must(t, Find(path).Remove(t.Context(), "work", true))
	if data, _ := os.ReadFile(path); string(data) != usersFile {
		t.Errorf("the file became:\n%s", data)
	}
}
