//go:build e2e

package e2e

import (
	"fmt"
	"net"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"syscall"
	"testing"

	"github.com/tsbup/tsbup/bootstrap"
	"github.com/tsbup/tsbup/e2e/harness"
)

// dataProject is a project whose services have data.
type dataProject struct {
	harness.Cluster
	t *testing.T
}

func newDataProject(t *testing.T, files map[string]string) dataProject {
	p := dataProject{harness.Shared(t), t}
	for name, content := range files {
		p.write(name, content)
	}
	return p
}

func (p dataProject) write(name, content string) {
	p.t.Helper()
	path := filepath.Join(p.Dir, name)
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		p.t.Fatal(err)
	}
	if err := os.WriteFile(path, []byte(content), 0o644); err != nil { // A server reads some as its own user.
		p.t.Fatal(err)
	}
}

// says runs tsbup, which must end with status and print all the words.
func (p dataProject) says(status int, args string, words ...string) {
	p.t.Helper()
	result := p.Try("tsbup", strings.Fields(args)...)
	if result.Status != status {
		p.t.Fatalf("want status %d: %s", status, result)
	}
	for _, word := range words {
		mentions(p.t, result.String(), word)
	}
}

// sh runs a script with the services in reach, under exec with flags.
func (p dataProject) sh(flags, script string) string {
	p.t.Helper()
	return p.Tsbup(p.t, append(strings.Fields("exec "+flags), "--", "sh", "-ec", script)...)
}

const (
	selectNames = `psql "$DB_URI" -Atc "SELECT string_agg(name, ' ' ORDER BY name) FROM people"`
	listCopies  = `psql "$DB_URI" -Atc "SELECT count(*) FROM pg_database WHERE datname LIKE 'tsbup%'"`
)

func TestDataIsSeededSavedResetAndCopied(t *testing.T) {
	p := newDataProject(t, map[string]string{
		"tsbup.yaml": `
services:
  db: {class: postgresql, seed: legacy.sql}
  cache: {class: redis, seed: keys.redis}
setup:
  - run: cat migrations/* | psql "$DB_URI" -v ON_ERROR_STOP=1; echo ran >>runs
    inputs: migrations
  - {seed: fixtures, services: db}
`,
		"legacy.sql":       "CREATE DATABASE old;\n\\c old\nCREATE TABLE people (name text);\nINSERT INTO nope VALUES ('ada');\n",
		"keys.redis":       "SET colour red\n",
		"migrations/1.sql": "ALTER TABLE people ADD IF NOT EXISTS age int;\n",
		"fixtures/1.sql":   "INSERT INTO people VALUES ('bob', 30);\n",
	})
	p.says(1, "start", "legacy.sql:4", `relation "nope" does not exist`)
	editFile(t, filepath.Join(p.Dir, "legacy.sql"), "nope", "people")
	p.says(0, "start --diff", "service db: legacy.sql")
	p.says(0, "start", "seeded service db: legacy.sql", "seeded service db: fixtures")
	expect(t, p.sh("", selectNames), "ada bob")

	p.Input(t, "INSERT INTO people VALUES ('typed')", "tsbup", "shell", "db")
	p.Tsbup(t, "shell", "cache", "--", "set", "colour", "blue")
	p.says(1, "shell db -- -c nonsense", "syntax error")
	mentions(t, p.Tsbup(t, "dump", "db"), "typed")
	p.write("fixtures/2.sql", "INSERT INTO people VALUES ('cy', 40);\n")
	p.says(0, "start", "tsbup reset db")
	expect(t, p.Run(t, "cat", "runs"), "ran")

	var group sync.WaitGroup
	for i := range 8 {
		group.Go(func() {
			result := p.Try("tsbup", "exec", "--fresh", "--", "sh", "-ec",
				fmt.Sprintf(`psql "$DB_URI" -qc "INSERT INTO people VALUES ('n%d')"; %s; tsbup shell cache -- append colour %[1]d`, i, selectNames))
			if want := fmt.Sprintf("ada bob cy n%d\n4", i); result.Err() != nil || strings.TrimSpace(result.Stdout) != want {
				t.Errorf("want %q: %s", want, result)
			}
		})
	}
	group.Wait()
	expect(t, p.Run(t, "cat", "runs"), "ran\nran")
	expect(t, p.sh("", selectNames+"; tsbup shell cache -- get colour;"+listCopies), "ada bob typed\nblue\n1")
	p.says(2, "exec --fresh -- tsbup reset", "works on copies")

	// An open transaction blocks nothing, and a copy whose command was killed is removed.
	lines, stop := background(t, p.Command("tsbup", "exec", "--", "sh", "-c", `exec psql "$DB_URI" -qAt -c 'BEGIN; LOCK people IN SHARE MODE' -c '\echo locked' -c 'SELECT pg_sleep(600)'`))
	lines.Scan()
	p.says(0, "snapshot save mine", "cache, db")
	p.says(2, "snapshot save mine", "--force")
	killed := p.Try("tsbup", "exec", "--fresh", "--", "sh", "-c", "kill -9 $PPID")
	if killed.Err() == nil {
		t.Fatal(killed)
	}
	p.says(0, "reset", "cache, db")
	stop(syscall.SIGTERM)
	expect(t, p.sh("", selectNames+"; tsbup shell cache -- get colour;"+listCopies), "ada bob cy\nred\n2")
	p.says(0, "snapshot restore mine")
	expect(t, p.sh("", selectNames+"; tsbup shell cache -- get colour"), "ada bob typed\nblue")
	p.says(0, "snapshot list", "mine", "cache,db")
	p.says(0, "snapshot delete mine")
	expect(t, p.sh("", listCopies), "1")

	p.write("migrations/2.sql", "UPDATE people SET name = upper(name);\n")
	t.Run("from Go", func(t *testing.T) {
		env := bootstrap.Fresh(t, bootstrap.Options{Name: p.Name, Kubeconfig: p.Kubeconfig, Namespace: p.Namespace, File: p.Dir})
		expect(t, p.Run(t, "env", "DB_URI="+env["DB_URI"], "sh", "-c", selectNames), "ADA bob cy")
		expect(t, askRedis(t, env, "GET colour"), "red")
	})
	p.says(0, "start", "ran setup step")
	expect(t, p.sh("", selectNames), "ADA BOB TYPED")
}

// askRedis sends one command to the address that the variables give.
func askRedis(t *testing.T, env map[string]string, command string) string {
	conn, err := net.Dial("tcp", net.JoinHostPort(env["CACHE_HOST"], env["CACHE_PORT"]))
	if err != nil {
		t.Fatal(err)
	}
	defer conn.Close()
	fmt.Fprintf(conn, "AUTH %s\r\n%s\r\n", env["CACHE_PASSWORD"], command)
	var ok, length, reply string
	if _, err := fmt.Fscan(conn, &ok, &length, &reply); err != nil {
		t.Fatal(err)
	}
	return reply
}

func TestASetupJobRunsOnTheBaselineAndOldDataIsNotSeededOver(t *testing.T) {
	p := newDataProject(t, map[string]string{"tsbup.yaml": "services: {db: {class: mariadb}}", "rows.sql": "INSERT INTO t VALUES (1);", "job.yaml": `
apiVersion: batch/v1
kind: Job
metadata: {name: migrate}
spec:
  backoffLimit: 0
  template:
    spec:
      restartPolicy: Never
      containers:
        - name: migrate
          image: mariadb:11.8.3
          envFrom: [{secretRef: {name: db}}]
          command: [sh, -c, 'mariadb -h "$host" -u "$username" -p"$password" "$database" -e "CREATE TABLE IF NOT EXISTS t (n INT)"']
`})
	const sum = `tsbup shell db -- -Ne 'SELECT sum(n) FROM t'`
	p.says(0, "start")
	p.Input(t, "CREATE TABLE t (n INT); INSERT INTO t VALUES (10)", "tsbup", "shell", "db")
	p.write("tsbup.yaml", "services: {db: {class: mariadb}}\nmanifests: job.yaml\nsetup: [{job: migrate, inputs: job.yaml}, {seed: rows.sql}]")
	p.says(0, "start", "job: migrate", "tsbup reset db")
	expect(t, p.sh("--fresh", sum), "1")
	expect(t, p.sh("", sum), "10")
	p.says(0, "reset")
	expect(t, p.sh("", sum), "1")

	editFile(t, filepath.Join(p.Dir, "job.yaml"), "envFrom: [{secretRef: {name: db}}]", "env: [{name: password, valueFrom: {secretKeyRef: {name: db, key: password}}}]")
	p.says(2, "exec --fresh -- true", "job: migrate", "cannot be pointed at a copy")
}

func TestAServiceWithoutCopiesOfItsOwnHasItsVolumeCopied(t *testing.T) {
	p := newDataProject(t, map[string]string{"keys": "SET size big", "tsbup.yaml": `
templates: plain.yaml
services: {cache: {class: plain-store, seed: keys}}
setup: [{run: tsbup shell cache -- set colour red; echo ran >>runs, inputs: plain.yaml}]`})
	starter, err := os.ReadFile(harness.Path("templates", "redis.yaml"))
	if err != nil {
		t.Fatal(err)
	}
	p.write("plain.yaml", strings.NewReplacer("  name: redis\n  annotations", "  name: plain-store\n  annotations", "tags: database,cache,redis", "tags: plain",
		"tsbup.dev/data-driver: redis", `tsbup.dev/data-driver-spec: 'scripts: {shell: redis-cli "$@", load: redis-cli, inspect: redis-cli dbsize | sed s/^0$/empty/}'`).Replace(string(starter)))
	t.Cleanup(func() { p.Tsbup(t, "template", "remove", "plain-store") })
	p.Kubectl(t, "label", "namespace", p.Namespace, "pod-security.kubernetes.io/enforce=restricted")
	read := func() string { return p.Tsbup(t, "shell", "cache", "--", "mget", "size", "colour", "mine") }
	p.says(0, "start", "seeded service cache")
	p.says(0, "shell cache -- mset colour blue mine 1")
	p.says(2, "dump cache", "does not say how to dump")
	uri := p.Kubectl(t, "get", "secret", "cache", "-o", "jsonpath={.data.uri}")

	expect(t, p.sh("--fresh", `tsbup shell cache -- getset colour green; tsbup shell cache -- mget size mine`), "red\nbig")
	p.KillWhenRecorded(t, "cache", "stopped", "snapshot", "save", "lost")
	p.says(0, "snapshot save mine")
	expect(t, read(), "big\nblue\n1")
	p.says(0, "reset")
	expect(t, read(), "big\nred")
	expect(t, p.Run(t, "cat", "runs"), "ran\nran")

	p.KillWhenRecorded(t, "cache", "pending", "snapshot", "restore", "mine")
	p.says(0, "start")
	expect(t, read(), "big\nblue\n1")
	expect(t, p.Kubectl(t, "get", "secret", "cache", "-o", "jsonpath={.data.uri}"), uri)
	p.says(0, "snapshot delete mine")
	harness.Eventually(t, func() error {
		if left := p.Kubectl(t, "get", "pods,persistentvolumeclaims", "-o", "name"); len(strings.Fields(left)) != 3 {
			return fmt.Errorf("want the server, its claim and the baseline's: %s", left)
		}
		return nil
	})
}

func TestConsoleSavesResetsAndRestores(t *testing.T) {
	p := newDataProject(t, map[string]string{"tsbup.yaml": "services: {cache: {class: redis, seed: keys}}", "keys": "SET colour red"})
	p.says(0, "start")
	p.says(0, "shell cache -- set colour blue")
	page := openConsole(t, p.Cluster)
	page.Go("#/namespaces/" + p.Namespace + "/instances/cache")
	page.Type("#snapshot-name", "mine")
	page.Press("#save-snapshot")
	page.See("#snapshots", "mine")
	for _, step := range []struct{ button, toast, colour string }{{"#reset", "cache is reset", "red"}, {"#restore-mine", "cache is restored", "blue"}} {
		page.Press(step.button)
		page.Press("#confirm")
		page.See("#toasts", step.toast)
		expect(t, p.Tsbup(t, "shell", "cache", "--", "get", "colour"), step.colour)
	}
}

func TestTheBaselineOfAComposeServiceHasWhatItsInitScriptsMake(t *testing.T) {
	p := newDataProject(t, map[string]string{
		"tsbup.yaml":   "compose: compose.yaml\nsetup: [{seed: rows.sql}]",
		"compose.yaml": "services: {db: {image: 'postgres:17.6', environment: {POSTGRES_PASSWORD: secret}, volumes: ['./init.sql:/docker-entrypoint-initdb.d/init.sql']}}",
		"init.sql":     "CREATE ROLE reader; CREATE TABLE people (name text); INSERT INTO people VALUES ('ada');",
		"rows.sql":     "INSERT INTO people VALUES ('bob');",
	})
	p.says(0, "start", "seeded service db")
	p.Input(t, "INSERT INTO people VALUES ('typed')", "tsbup", "shell", "db")
	expect(t, p.sh("--fresh", selectNames), "ada bob")
	expect(t, p.sh("", selectNames), "ada bob typed")
	p.says(0, "reset")
	expect(t, p.sh("", selectNames), "ada bob")
}

func TestTheVolumeOfAnyComposeServiceIsCopied(t *testing.T) {
	p := newDataProject(t, map[string]string{
		"tsbup.yaml": "compose: compose.yaml",
		// The name is not one for DNS, so each pod looks its address up.
		"compose.yaml": "services: {my_site: {image: 'nginx:1.28.0', volumes: ['pages:/pages']}}\nvolumes: {pages: {}}",
	})
	inPod := func(script string) string { return p.Kubectl(t, "exec", "my-site-0", "--", "sh", "-ec", script) }
	p.says(0, "start")
	inPod("umask 077; : >/pages/saved; chown 12:34 /pages/saved")
	p.says(0, "snapshot save mine", "my-site")
	inPod("mv /pages/saved /pages/later")
	expect(t, p.sh("--fresh", "kubectl exec $(kubectl get pods -l tsbup.dev/data-session -o name) -- ls /pages"), "")
	p.says(0, "snapshot restore mine")
	expect(t, inPod("stat -c '%n %u:%g %a' /pages/*"), "/pages/saved 12:34 600")
}
