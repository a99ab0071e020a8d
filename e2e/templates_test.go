//go:build e2e

package e2e

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/tsbup/tsbup/e2e/harness"
)

// awkwardPassword has what a URI must escape, and what a shell or the kubelet might expand.
const awkwardPassword = `p@ss:/?#% "$(HOME)`

func TestEachStarterServesItsClient(t *testing.T) {
	const mariadb = `mariadb --host="$host" --port="$port" --user="$username" --password="$password" --skip-column-names "$database" -e `
	t.Parallel()
	for _, starter := range []struct {
		class, image, parameter string
		write, read             string
		durable                 bool
	}{
		{
			class: "postgresql", image: postgresImage, parameter: "PASSWORD=" + awkwardPassword, durable: true,
			write: `psql "$uri" -c "CREATE TABLE t AS SELECT 'kept' AS v"`,
			read:  `psql "$uri" -Atc "SELECT v FROM t"`,
		},
		{
			class: "mariadb", image: "mariadb:11.8.3", parameter: "PASSWORD=" + awkwardPassword, durable: true,
			write: mariadb + `"CREATE TABLE t AS SELECT 'kept' AS v"`,
			read:  mariadb + `"SELECT v FROM t"`,
		},
		{
			class: "redis", image: "redis:7.4.6", parameter: "PASSWORD=" + awkwardPassword, durable: true,
			write: `redis-cli --no-auth-warning -e -u "$uri" SET v kept`,
			read:  `redis-cli --no-auth-warning -e -u "$uri" GET v`,
		},
		{
			class: "memcached", image: "memcached:1.6.39", parameter: "CACHE_SIZE=32",
			read: `bash -ec 'exec 3<>"/dev/tcp/$host/$port"; printf "set v 0 0 4\r\nkept\r\nget v\r\nquit\r\n" >&3; sed -n 3p <&3'`,
		},
		{
			class: "static-site", image: "nginx:1.28.0", parameter: "INDEX_HTML=kept",
			read: `curl --fail --silent --show-error "$uri"`,
		},
	} {
		t.Run(starter.class, func(t *testing.T) {
			c := harness.Shared(t)
			c.Tsbup(t, "provision", "it", "--class", starter.class, "-p", starter.parameter, "--bind")
			if starter.durable {
				c.Script(t, starter.image, "it", starter.write)
				replacePod(t, c, "it")
			}
			expect(t, strings.TrimSpace(c.Script(t, starter.image, "it", starter.read)), "kept")
			if !starter.durable {
				return
			}

			// With no Secret left, the password is generated anew, and the server has to take it.
			c.Kubectl(t, "delete", "secrets,statefulsets", "--all")
			if listed := c.Tsbup(t, "get", "instances"); !strings.Contains(listed, "Unhealthy") {
				t.Errorf("without its Secrets and StatefulSet, the instance is listed as:\n%s", listed)
			}
			c.Tsbup(t, "update", "it", "--unset", "PASSWORD")
			expect(t, strings.TrimSpace(c.Script(t, starter.image, "it", starter.read)), "kept")
		})
	}
}

// replacePod deletes the pod behind a Service, and waits until another serves in its place.
func replacePod(t *testing.T, c harness.Cluster, service string) {
	t.Helper()
	serving := func() string {
		return c.Kubectl(t, "get", "endpointslices", "-l", "kubernetes.io/service-name="+service,
			"-o", "go-template={{range .items}}{{range .endpoints}}{{if .conditions.ready}}{{.targetRef.uid}}{{end}}{{end}}{{end}}")
	}
	old := serving()
	c.Kubectl(t, "delete", "pods", "-l", "app.kubernetes.io/instance="+service)
	harness.Eventually(t, func() error {
		if now := serving(); now == "" || now == old {
			return fmt.Errorf("no new pod serves %s", service)
		}
		return nil
	})
}

// The two templates have one name, so the second also shows that replacing a template spares its instances.
func TestOpenShiftsPostgreSQLTemplatesRunUnchanged(t *testing.T) {
	corpus := harness.Path("..", "shared", "corpus", "templates")
	if _, err := os.Stat(corpus); err != nil {
		t.Skip("no corpus beside the checkout:", err)
	}
	c := harness.Shared(t)
	c.Tsbup(t, "load", postgresImage)

	files := map[string]string{"old": "library-2019--postgresql-persistent.json", "new": "sclorg--postgresql-persistent-template.json"}
	for name, file := range files {
		c.Tsbup(t, "template", "add", corpus+"/"+file)
		c.Tsbup(t, "provision", name, "--class", "postgresql-persistent", "-p", "DATABASE_SERVICE_NAME="+name+"-db", "--bind")
	}
	c.Tsbup(t, "template", "remove", "postgresql-persistent")
	for name := range files {
		answer := c.Script(t, postgresImage, name, `PGPASSWORD="$password" psql -h "$host" -p "$port" -U "$username" "$database_name" -Atc "SELECT 1"`)
		expect(t, strings.TrimSpace(answer), "1")
	}
}
