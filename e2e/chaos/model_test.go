//go:build e2e

package chaos

import (
	"bufio"
	"fmt"
	"net"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"text/template"

	"github.com/tsbup/tsbup/e2e/harness"
	"github.com/tsbup/tsbup/internal/testing/testenv"
)

var optional = []string{"ingress", "metrics-server", "registry"}

// project is the files of testdata/project, and what its services must hold.
type project struct {
	harness.Cluster
	DBPort, StorePort int
	Memory, Clients   int
	Extra             bool
	Enabled           map[string]bool

	// rows are in both PostgreSQL and Redis.
	rows     []string
	password string
}

func newProject(t *testing.T, c harness.Cluster) *project {
	p := &project{Cluster: c, Memory: 400, Clients: 1000, Enabled: map[string]bool{}}
	for _, name := range optional {
		p.Enabled[name] = false
	}
	p.pickPorts(t)
	p.save(t)
	return p
}

func (p *project) pickPorts(t *testing.T) {
	for _, port := range []*int{&p.DBPort, &p.StorePort} {
		var err error
		if *port, err = testenv.FreePort(); err != nil {
			t.Fatal(err)
		}
	}
}

func (p *project) save(t *testing.T) {
	for _, file := range template.Must(template.ParseGlob(harness.Path("e2e", "chaos", "testdata", "project", "*"))).Templates() {
		var text strings.Builder
		if err := file.Execute(&text, p); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(filepath.Join(p.Dir, file.Name()), []byte(text.String()), 0o600); err != nil {
			t.Fatal(err)
		}
	}
}

// sql asks PostgreSQL through its open port, with the password that it had at first.
func (p *project) sql(t *testing.T, statement string) string {
	t.Helper()
	if p.password == "" {
		p.password = p.Kubectl(t, "get", "secret", "db", "-o", "go-template={{base64decode .data.password}}")
	}
	uri := url.URL{Scheme: "postgresql", User: url.UserPassword("app", p.password), Host: fmt.Sprint("127.0.0.1:", p.DBPort), Path: "app"}
	return p.Run(t, "psql", uri.String(), "-Atqc", statement)
}

// redis sends an inline command through Redis' open port, and returns the words of the answer.
func (p *project) redis(t *testing.T, command string) (words []string) {
	t.Helper()
	conn, err := net.Dial("tcp", fmt.Sprint("127.0.0.1:", p.StorePort))
	if err != nil {
		t.Fatal(err)
	}
	defer conn.Close()
	fmt.Fprintf(conn, "%s\r\nQUIT\r\n", command)
	for lines := bufio.NewScanner(conn); lines.Scan() && !strings.HasPrefix(lines.Text(), "-"); {
		if line := lines.Text(); line == "+OK" {
			return words
		} else if !strings.ContainsAny(line, "*$:") {
			words = append(words, line)
		}
	}
	t.Fatalf("Redis did not carry out %q", command)
	return nil
}

func (p *project) addRow(t *testing.T, row string) {
	t.Helper()
	p.sql(t, "INSERT INTO rows (v) VALUES ('"+row+"')")
	p.redis(t, "RPUSH rows "+row)
	p.rows = append(slices.Clone(p.rows), row)
}

// require checks, with no retry, that both servers have one of the allowed lists of rows, and that all else is as the files say.
func (p *project) require(t *testing.T, allowed ...[]string) {
	t.Helper()
	inDB, inStore := strings.Fields(p.sql(t, "SELECT v FROM rows ORDER BY n")), p.redis(t, "LRANGE rows 0 -1")
	if !slices.Equal(inDB, inStore) || !slices.ContainsFunc(allowed, func(rows []string) bool { return slices.Equal(rows, inDB) }) {
		t.Fatalf("PostgreSQL has %q and Redis %q; both should have one of %q", inDB, inStore, allowed)
	}
	p.rows = inDB

	const seeded = "SELECT count(*) FROM fixtures"
	instances, releases := []string{"db", "store"}, []string{"service-catalog", "template-service-broker"}
	same := func(what, got, want string) {
		t.Helper()
		if got != want {
			t.Fatalf("%s: got %q, want %q", what, got, want)
		}
	}
	same("the seed's rows", p.sql(t, seeded), "50000")
	if p.Extra {
		instances = append(instances, "extra")
		same("the seed's rows in the new service", p.Tsbup(t, "shell", "extra", "--", "-Atc", seeded), "50000")
	}
	for _, name := range optional {
		if p.Enabled[name] {
			releases = append(releases, name)
		}
	}
	slices.Sort(instances)
	slices.Sort(releases)
	same("instances", p.Kubectl(t, "get", "serviceinstances", "-o", "jsonpath={.items[*].metadata.name}"), strings.Join(instances, " "))
	same("releases", p.Run(t, "helm", "list", "--all", "--all-namespaces", "--short"), strings.Join(releases, "\n"))
	same("the pods' settings", p.Kubectl(t, "get", "pods", "db-0", "store-0", "-o", `jsonpath={.items[0].spec.containers[0].resources.limits.memory} {.items[1].spec.containers[0].args[-1:]}`),
		fmt.Sprintf("%dMi %d", p.Memory, p.Clients))
	p.Tsbup(t, "status")
}
