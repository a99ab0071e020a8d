//go:build e2e

package driver

import (
	"bytes"
	"compress/gzip"
	"context"
	"errors"
	"io/fs"
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"
	"time"

	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/client-go/tools/remotecommand"
)

// password would break out of any quoting that is wrong.
const password = `p'a"s $(w) d`

// container is a server in a container of the engine. The scripts need no cluster.
type container struct {
	*Server
	t *testing.T
	// flags make the client take its next argument as a query, and print bare rows.
	flags []string
}

func startContainer(t *testing.T, driver, probe string, flags []string, run ...string) container {
	t.Parallel()
	d, err := For(map[string]string{AnnotationName: driver})
	if err != nil {
		t.Fatal(err)
	}
	out, err := exec.Command("docker", append([]string{"run", "--detach", "--network=none", "--user=999:999"}, run...)...).Output()
	if err != nil {
		t.Fatalf("docker run: %v", err)
	}
	id := strings.TrimSpace(string(out))
	t.Cleanup(func() { _ = exec.Command("docker", "rm", "--force", "--volumes", id).Run() })
	c := container{t: t, flags: flags, Server: &Server{
		Driver: d, Owner: "test", Credentials: map[string]string{"username": "app", "password": password, "database": "my-app"},
		Exec: func(ctx context.Context, command []string, streams remotecommand.StreamOptions) error {
			cmd := exec.CommandContext(ctx, "docker", append([]string{"exec", "--interactive", id}, command...)...)
			cmd.Stdin, cmd.Stdout, cmd.Stderr = streams.Stdin, streams.Stdout, streams.Stderr
			return cmd.Run()
		},
	}}
	c.must(wait.PollUntilContextTimeout(t.Context(), 500*time.Millisecond, 3*time.Minute, false, func(ctx context.Context) (bool, error) {
		return c.Exec(ctx, []string{"sh", "-c", probe}, remotecommand.StreamOptions{}) == nil, nil
	}))
	return c
}

func (c container) must(err error) {
	c.t.Helper()
	if err != nil {
		c.t.Fatal(err)
	}
}

func (c container) expect(name, query, want string) {
	c.t.Helper()
	var out bytes.Buffer
	args := append(slices.Clone(c.flags), query)
	if c.flags == nil {
		args = strings.Fields(query)
	}
	err := c.Shell(c.t.Context(), name, args, remotecommand.StreamOptions{Stdin: strings.NewReader(""), Stdout: &out, Stderr: &out})
	if got := strings.TrimSpace(out.String()); err != nil || got != want {
		c.t.Errorf("%s in %q: got %q, %v; want %q", query, name, got, err, want)
	}
}

func (c container) expectEmpty(want bool) {
	c.t.Helper()
	if empty, initialized, err := c.Inspect(c.t.Context()); err != nil || empty != want || initialized {
		c.t.Errorf("empty: %v, initialized: %v, %v; want %v, false", empty, initialized, err, want)
	}
}

func (c container) load(name, seed string) error {
	return c.Load(c.t.Context(), name, Seed{Name: "seed", Content: strings.NewReader(seed)})
}

// lifecycle takes a seed through all scripts. Count is a query that gives 2 after it, and 3 after add.
func (c container) lifecycle(seed, count, add, bad, complaint string) {
	ctx := c.t.Context()
	c.expectEmpty(true)
	var zipped bytes.Buffer
	zip := gzip.NewWriter(&zipped)
	_, _ = zip.Write([]byte("\ufeff" + strings.ReplaceAll(seed, "\n", "\r\n")))
	c.must(zip.Close())
	c.must(c.Create(ctx, "tsbup_a"))
	c.must(c.load("tsbup_a", zipped.String()))
	c.expectEmpty(true)
	c.must(c.Swap(ctx, "tsbup_a"))
	c.expect(Live, count, "2")
	c.expectEmpty(false)

	c.must(c.Clone(ctx, Live, "tsbup_saved"))
	_, err := c.CloneAndOpen(ctx, "tsbup_saved", "tsbup_b")
	c.must(err)
	c.must(c.load("tsbup_b", add))
	c.expect("tsbup_b", count, "3")
	c.expect(Live, count, "2")
	c.must(c.Swap(ctx, "tsbup_b"))
	c.must(c.Swap(ctx, "tsbup_b")) // As after a kill.
	c.expect(Live, count, "3")

	var dump strings.Builder
	c.must(c.Dump(ctx, Live, &dump))
	c.must(c.Create(ctx, "tsbup_c"))
	c.must(c.load("tsbup_c", dump.String()))
	_, err = c.Open(ctx, "tsbup_c")
	c.must(err)
	c.expect("tsbup_c", count, "3")
	if err := c.load("tsbup_c", bad); err == nil || !strings.HasPrefix(err.Error(), complaint) {
		c.t.Errorf("a bad seed gave %v, want %s", err, complaint)
	}
	if err := c.load("tsbup_c", zipped.String()[:zipped.Len()-4]); err == nil || !strings.Contains(err.Error(), "unexpected EOF") {
		c.t.Errorf("a truncated seed gave %v", err)
	}
	c.must(c.Drop(ctx, "tsbup_c"))
	names, err := c.List(ctx)
	if names = slices.DeleteFunc(names, func(name string) bool { return !strings.HasPrefix(name, "tsbup_") }); err != nil || !slices.Equal(names, []string{"tsbup_saved"}) {
		c.t.Errorf("the copies are %v, %v", names, err)
	}
}

// fullDisk has a clone fail for lack of room in dir, which is small.
func (c container) fullDisk(dir, query, want string) {
	ctx := c.t.Context()
	c.must(c.Exec(ctx, []string{"sh", "-c", `! cat /dev/zero >"$0/filler"`, dir}, remotecommand.StreamOptions{}))
	if err := c.Clone(ctx, "tsbup_saved", "tsbup_full"); err == nil || !strings.Contains(err.Error(), "No space left") {
		c.t.Errorf("a clone on a full disk gave %v", err)
	}
	c.must(c.Exec(ctx, []string{"rm", dir + "/filler"}, remotecommand.StreamOptions{}))
	c.must(c.Drop(ctx, "tsbup_full"))
	c.expect(Live, query, want)
}

// chinook loads a public dump, which is not part of this repository.
func (c container) chinook(file, query string) {
	c.t.Run("Chinook", func(t *testing.T) {
		c.t = t
		seed, err := os.ReadFile("../../../../shared/corpus/seeds/" + file)
		if errors.Is(err, fs.ErrNotExist) {
			t.Skip("needs ../shared/corpus beside the checkout")
		}
		c.must(c.Create(t.Context(), "tsbup_d"))
		c.must(c.load("tsbup_d", string(seed)))
		c.must(c.Swap(t.Context(), "tsbup_d"))
		c.expect(Live, query, "3503")
	})
}

func TestPostgreSQL(t *testing.T) {
	c := startContainer(t, "postgresql", "pg_isready -h 127.0.0.1", []string{"-Atc"},
		"--tmpfs=/var/lib/postgresql/data:size=256m,uid=999", "-e", "POSTGRES_USER=app", "-e", "POSTGRES_PASSWORD="+password, "-e", "POSTGRES_DB=my-app", "-e", "PGDATA=/var/lib/postgresql/data/pg", "postgres:17.6")
	c.lifecycle(`DROP DATABASE "my-app";
CREATE DATABASE shop
  WITH ENCODING 'UTF8';
ALTER DATABASE shop SET search_path TO s;
\connect shop
CREATE ROLE reader;
ALTER ROLE reader WITH NOLOGIN;
DROP ROLE IF EXISTS app;
ALTER ROLE app WITH NOSUPERUSER NOLOGIN PASSWORD 'another';
CREATE SCHEMA s;
CREATE TABLE s.t (v text);
ALTER TABLE s.t OWNER TO nobody;
GRANT SELECT ON s.t TO nobody;
COPY s.t (v) FROM stdin;
it's
DROP DATABASE x;
\.
`, "SELECT count(*) FROM s.t", "INSERT INTO t VALUES ('c')", "CREATE DATABASE\nx;\nSELECT * FROM nope;\n", `seed:3: ERROR:  relation "nope" does not exist`)
	c.expect(Live, "SELECT count(*) FROM t WHERE v = 'DROP DATABASE x;'", "1")

	for _, format := range []string{"custom", "tar"} {
		var archive strings.Builder
		c.must(c.Exec(t.Context(), []string{"pg_dump", "-U", "app", "--format", format, "my-app"}, remotecommand.StreamOptions{Stdout: &archive}))
		c.must(c.Create(t.Context(), "tsbup_"+format))
		c.must(c.load("tsbup_"+format, archive.String()))
		c.expect("tsbup_"+format, "SELECT count(*) FROM s.t", "3")
	}
	c.fullDisk("/var/lib/postgresql/data", "SELECT count(*) FROM t", "3")
	c.must(c.Exec(t.Context(), []string{"dropdb", "-U", "app", "my-app"}, remotecommand.StreamOptions{}))
	c.expectEmpty(false)
	c.chinook("Chinook_PostgreSql.sql", "SELECT count(*) FROM track")
}

func TestMariaDB(t *testing.T) { testMySQL(t, "mariadb:11.8.3", "MARIADB", password) }

func testMySQL(t *testing.T, image, prefix, password string) {
	c := startContainer(t, "mysql", "grep -q ':0CEA 0*:0000 0A' /proc/net/tcp /proc/net/tcp6", []string{"-Ne"},
		"-e", prefix+"_USER=app", "-e", prefix+"_PASSWORD="+password, "-e", prefix+"_DATABASE=my-app", "-e", prefix+"_ROOT_PASSWORD=r"+password, image)
	c.Credentials["password"] = password
	c.lifecycle("/*!40000 DROP DATABASE IF EXISTS `my-app`*/;\n"+`CREATE SCHEMA shop;
USE shop
CREATE TABLE shop.t (id INT PRIMARY KEY, v TEXT) COLLATE=utf8mb4_0900_ai_ci;
CREATE TABLE log (id INT, FOREIGN KEY (id) REFERENCES shop.t (id));
CREATE FUNCTION unit() RETURNS INT DETERMINISTIC RETURN 1;
CREATE DEFINER=nobody@localhost VIEW logged AS SELECT unit(), (SELECT max(v) FROM shop.t WHERE t.id = l.id) v FROM shop.log l;
DELIMITER ;;
CREATE TRIGGER logs AFTER INSERT ON shop.t FOR EACH ROW BEGIN INSERT INTO log VALUES (NEW.id); END;;
DELIMITER ;
INSERT INTO t VALUES (1, 'it\'s;
USE x;'), (2, 'from shop.t');
`, "SELECT count(*) FROM logged", "INSERT INTO t VALUES (3, 'c')", "CREATE DATABASE\nx;\nSELECT * FROM nope;\n", "seed:3: ERROR 1146")
	c.expect(Live, "INSERT INTO t VALUES (4, 'd'); SELECT count(*) FROM log", "4")
	c.expect(Live, "SELECT count(*) FROM t WHERE v = 'from shop.t' OR v LIKE '%USE x;'", "2")
	c.expect(Live, "DROP DATABASE `my-app`", "")
	c.chinook("Chinook_MySql.sql", "SELECT count(*) FROM Track")
}

func TestRedis(t *testing.T) { testRedis(t, "redis:7.4.6", "redis-cli") }

func testRedis(t *testing.T, image, client string) {
	c := startContainer(t, "redis", client+" ping", nil, "--tmpfs=/data:size=16m,uid=999", image, "--appendonly", "yes", "--requirepass", password)
	c.lifecycle("# Two keys.\nSET a 1\n\nRPUSH b \"x y\"\n", "dbsize", "SET c 1", "SET d 1\n\nNOPE\nSET e 1\n", "seed:3: (error) ERR unknown command")
	c.expect(Live, "set writable yes", "OK")
	c.fullDisk("/data", "dbsize", "4")
}
