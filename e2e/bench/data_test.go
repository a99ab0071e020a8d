//go:build e2e

package bench

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/tsbup/tsbup/bootstrap"
	"github.com/tsbup/tsbup/e2e/harness"
)

var (
	newContainer = &series{name: "D: `docker run`, first answer, seed", unit: "s"}
	freshQuery   = &series{name: "`exec --fresh` of one query", unit: "s"}
	freshPair    = &series{name: "`exec --fresh` with PostgreSQL and Redis", unit: "s"}
	freshFromGo  = &series{name: "`bootstrap.Fresh`", unit: "s"}
	reset        = &series{name: "`reset`", unit: "s"}
	restore      = &series{name: "`snapshot restore`", unit: "s"}

	otherProvision = &series{name: "its `provision --bind`", unit: "s"}
	otherFresh     = &series{name: "`exec --fresh`, a service without a driver", unit: "s"}
	otherReset     = &series{name: "`reset`, a service without a driver", unit: "s"}
	otherRestore   = &series{name: "`snapshot restore`, a service without a driver", unit: "s"}
)

// benchSeed is Chinook, or without the corpus a seed of about its size.
func benchSeed() string {
	if chinook, err := os.ReadFile(harness.Path("..", "shared", "corpus", "seeds", "Chinook_PostgreSql.sql")); err == nil {
		return string(chinook)
	}
	var seed strings.Builder
	for _, table := range strings.Fields("track a b c d e f g h i j") {
		fmt.Fprintf(&seed, "CREATE TABLE %s (id int PRIMARY KEY, name text);\nINSERT INTO %[1]s VALUES (0, '')", table)
		for id := 1; id < 1400; id++ {
			fmt.Fprintf(&seed, ",\n(%d, 'the name of row number %[1]d')", id)
		}
		seed.WriteString(";\n")
	}
	return seed.String()
}

func measureData(b *testing.B, c harness.Cluster) {
	if !wanted("data") {
		return
	}
	c.Dir = b.TempDir()
	write := func(name, content string) { must(b, os.WriteFile(filepath.Join(c.Dir, name), []byte(content), 0o600)) }
	tsbup := func(args ...string) float64 { return seconds(func() { c.Tsbup(b, args...) }) }
	query := []string{"exec", "--fresh", "--", "sh", "-c", `psql "$DB_URI" -c 'SELECT count(*) FROM track'`}
	seed := benchSeed()
	write("seed.sql", seed)
	write("tsbup.yaml", "services: {db: {class: postgresql, seed: seed.sql}, cache: {class: redis}}")
	c.Tsbup(b, "start")
	defer c.Tsbup(b, "delete", "--yes")
	c.Tsbup(b, query...)
	c.Tsbup(b, "snapshot", "save", "mine", "db")
	for range 3 {
		freshPair.add(tsbup(query...))
	}

	write("tsbup.yaml", "services: {db: {class: postgresql, seed: seed.sql}}")
	for range 3 {
		var id string
		newContainer.add(seconds(func() {
			id = c.Run(b, "docker", "run", "--detach", "--publish", "127.0.0.1::5432", "--env", "POSTGRES_PASSWORD=bench", postgresImage)
			uri := "postgresql://postgres:bench@" + c.Run(b, "docker", "port", id, "5432")
			harness.Eventually(b, func() error { return c.Try("psql", uri, "-c", "SELECT 1").Err() })
			c.Input(b, seed, "psql", uri, "-v", "ON_ERROR_STOP=1")
		}))
		c.Run(b, "docker", "rm", "--force", "--volumes", id)
		freshQuery.add(tsbup(query...))
		reset.add(tsbup("reset"))
		restore.add(tsbup("snapshot", "restore", "mine"))
		copies := &cleanups{TB: b}
		freshFromGo.add(seconds(func() {
			bootstrap.Fresh(copies, bootstrap.Options{Name: c.Name, Kubeconfig: c.Kubeconfig, File: c.Dir})
		}))
		copies.run()
	}

	// Without its driver, Redis is any other service with a volume.
	starter, err := os.ReadFile(harness.Path("templates", "redis.yaml"))
	must(b, err)
	write("plain.yaml", strings.NewReplacer("  name: redis\n  annotations", "  name: plain-store\n  annotations", "tsbup.dev/data-driver: redis", "").Replace(string(starter)))
	write("tsbup.yaml", "services: {other: {class: plain-store}}")
	c.Tsbup(b, "template", "add", "plain.yaml")
	otherProvision.add(tsbup("provision", "other", "--class", "plain-store", "--bind"))
	c.Tsbup(b, "snapshot", "save", "other")
	otherFresh.add(tsbup("exec", "--fresh", "--", "true"))
	otherReset.add(tsbup("reset"))
	otherRestore.add(tsbup("snapshot", "restore", "other"))
}

// cleanups lets a copy be removed before its cluster is.
type cleanups struct {
	testing.TB
	all []func()
}

func (c *cleanups) Cleanup(cleanup func()) { c.all = append(c.all, cleanup) }

func (c *cleanups) run() {
	for _, cleanup := range c.all {
		cleanup()
	}
}
