//go:build e2e

package e2e

import (
	"path/filepath"
	"testing"

	"github.com/tsbup/tsbup/e2e/harness"
)

func TestAClusterOfTheFirstReleaseIsUpgradedWithItsRowsAndCredentials(t *testing.T) {
	c := harness.Own(t).BootingPromptly()
	writeTestFile(t, filepath.Join(c.Dir, "tsbup.yaml"), "{apiVersion: tsbup.dev/v1alpha1, kind: Environment, services: {db: {class: postgresql}, cache: {class: redis}}}")
	old := c.FirstRelease()
	old.Tsbup(t, "start")

	// The clients are pods with nothing but a binding's Secret, so they check the credentials too.
	sql := func(statement string) string {
		return c.Script(t, postgresImage, "db", `psql "$uri" -Atqc "`+statement+`"`)
	}
	redis := func(command string) string {
		return c.Script(t, "redis:7.4.6", "cache", `redis-cli --no-auth-warning -u "$uri" `+command)
	}
	sql("CREATE TABLE kept AS SELECT n, md5(n::text) FROM generate_series(1, 1000) n")
	redis("rpush kept one two three")
	state := func() []string {
		return []string{
			sql("SELECT count(*), md5(string_agg(md5, '' ORDER BY n)) FROM kept"),
			redis("lrange kept 0 -1"),
			c.Kubectl(t, "get", "secrets", "db", "cache", "-o", "jsonpath={.items[*].data}"),
			c.Kubectl(t, "get", "serviceinstances,servicebindings,persistentvolumeclaims", "-o", "jsonpath={.items[*].metadata.uid}"),
		}
	}
	images := func() string {
		return c.Kubectl(t, "get", "deployment", "-n", "service-catalog", "catalog-apiserver", "-o", "jsonpath={..image}")
	}
	before, oldImage := state(), images()
	mentions(t, before[0], "1000|")
	expect(t, before[1], "one\ntwo\nthree")

	c.Tsbup(t, "start")
	if images() == oldImage {
		t.Fatal("the catalog still runs", oldImage)
	}
	expect(t, state(), before)

	// That renders today's template over the objects of the old one.
	c.Tsbup(t, "update", "db", "-p", "MEMORY_LIMIT=400Mi")
	c.Tsbup(t, "update", "cache", "-p", "MEMORY_LIMIT=200Mi")
	c.Tsbup(t, "snapshot", "save", "upgraded")
	c.Tsbup(t, "shell", "db", "--", "-c", "TRUNCATE kept")
	c.Tsbup(t, "snapshot", "restore", "upgraded")
	expect(t, state(), before)
}
