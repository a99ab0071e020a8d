//go:build e2e

package e2e

import (
	"bufio"
	"encoding/json"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"syscall"
	"testing"

	"github.com/tsbup/tsbup/e2e/harness"
)

// withProject gives c a project file with the given content, and starts it.
func withProject(t *testing.T, c harness.Cluster, content string) {
	t.Helper()
	if err := os.WriteFile(filepath.Join(c.Dir, "tsbup.yaml"), []byte(content), 0o600); err != nil {
		t.Fatal(err)
	}
	c.Tsbup(t, "start")
}

// background starts cmd, and returns the lines that it prints, and a function that interrupts it and gives its status.
func background(t *testing.T, cmd *exec.Cmd) (lines *bufio.Scanner, stop func(os.Signal) int) {
	t.Helper()
	cmd.Stderr = t.Output()
	out, err := cmd.StdoutPipe()
	if err == nil {
		err = cmd.Start()
	}
	if err != nil {
		t.Fatal(err)
	}
	stop = func(signal os.Signal) int {
		_ = cmd.Process.Signal(signal) // Both fail the second time, and the status tells the rest.
		_ = cmd.Wait()
		return cmd.ProcessState.ExitCode()
	}
	t.Cleanup(func() { stop(syscall.SIGTERM) })
	return bufio.NewScanner(out), stop
}

// nextURL returns the next URL that "tsbup forward" prints.
func nextURL(t *testing.T, lines *bufio.Scanner) string {
	t.Helper()
	for lines.Scan() {
		if url := regexp.MustCompile(`http://localhost:\d+`).FindString(lines.Text()); url != "" {
			return url
		}
	}
	t.Fatal("forward ended without printing a URL")
	return ""
}

func fetchPage(t *testing.T, url string) string {
	t.Helper()
	// A kept connection would end with its pod.
	client := http.Client{Transport: &http.Transport{DisableKeepAlives: true}}
	response, err := client.Get(url)
	if err != nil {
		t.Fatal(err)
	}
	defer response.Body.Close()
	page, err := io.ReadAll(response.Body)
	if err != nil || response.StatusCode != http.StatusOK {
		t.Fatalf("GET %s: %s, %v", url, response.Status, err)
	}
	return string(page)
}

func TestServicesAreUsedFromThisMachine(t *testing.T) {
	c := harness.SharedAlone(t)
	c.Env = []string{"XDG_CACHE_HOME=" + t.TempDir()}
	withProject(t, c, "services:\n  db: {class: postgresql, env: {DATABASE_URL: uri}}\n  cache: {class: redis}\n")

	t.Run("exec gives working variables", func(t *testing.T) {
		expect(t, c.Tsbup(t, "exec", "--", "sh", "-ec", `
			psql -tA "$DATABASE_URL" -c 'select 1'
			PGPASSWORD=$DB_PASSWORD psql -tA -h "$DB_HOST" -p "$DB_PORT" -U "$DB_USERNAME" "$DB_DATABASE" -c 'select 2'
			kubectl get secret db -o name
			cd / && tsbup exec -- sh -c 'psql -tA "$DATABASE_URL" -c "select 3"'`), "1\n2\nsecret/db\n3")
	})

	t.Run("exec delivers what a command wrote as it exited", func(t *testing.T) {
		const connect = `exec 3<>"/dev/tcp/$CACHE_HOST/$CACHE_PORT"; printf 'AUTH %s\r\n' "$CACHE_PASSWORD" >&3; `
		c.Input(t, strings.Repeat("INCR n\r\n", 1000), "tsbup", "exec", "--", "bash", "-ec", connect+"cat >&3")
		mentions(t, c.Tsbup(t, "exec", "--", "bash", "-ec", connect+`printf 'GET n\r\nQUIT\r\n' >&3; cat <&3`), "\n1000\r")
	})

	t.Run("a user who may not forward is told the missing right", func(t *testing.T) {
		c.Kubectl(t, "create", "role", "reader", "--verb=get,list", "--resource=services,pods,secrets,servicebindings,serviceinstances")
		c.Kubectl(t, "create", "rolebinding", "reader", "--role=reader", "--serviceaccount="+c.Namespace+":default")
		reader := c
		reader.Kubeconfig = filepath.Join(t.TempDir(), "kubeconfig")
		writeTestFile(t, reader.Kubeconfig, c.Kubectl(t, "config", "view", "--raw"))
		reader.Kubectl(t, "config", "set-credentials", "reader", "--token", c.Kubectl(t, "create", "token", "default"))
		reader.Kubectl(t, "config", "set-context", "kind-"+c.Name, "--user", "reader")
		refused(t, reader.Try("tsbup", "exec", "--", "true"), 1, "may not create pods/portforward")
	})

	t.Run("the command's kubeconfig is private, and goes with it", func(t *testing.T) {
		path := c.Tsbup(t, "exec", "--", "sh", "-c", `find "$KUBECONFIG" -perm 600`)
		if _, err := os.Stat(path); path == "" || err == nil {
			t.Errorf("%q is not 0600, or is still there", path)
		}
	})

	t.Run("exec passes signals and the status through, and forwards to the end", func(t *testing.T) {
		lines, stop := background(t, c.Command("tsbup", "exec", "--", "sh", "-c",
			`trap 'kill $!; exit $(psql -tA "$DB_URI" -c "select 42")' INT; sleep 600 & echo ready; wait`))
		lines.Scan()
		expect(t, stop(syscall.SIGINT), 42)
	})

	t.Run("a forward survives the loss of the pod", func(t *testing.T) {
		expect(t, c.Tsbup(t, "exec", "--", "sh", "-ec", `
			psql -q "$DB_URI" -c 'create table kept as select 7'
			kubectl delete pods --all >&2
			psql -tA "$DB_URI" -c 'table kept'`), "7")
	})

	t.Run("env warns when nothing is forwarded", func(t *testing.T) {
		if result := c.Try("tsbup", "env"); result.Status != 0 || !strings.Contains(result.Stderr, "tsbup forward") {
			t.Error(result)
		}
	})

	t.Run("forward serves the ports that env prints", func(t *testing.T) {
		before := c.Tsbup(t, "env", "-o", "json")
		lines, stop := background(t, c.Command("tsbup", "forward"))
		lines.Scan()
		if result := c.Try("tsbup", "env", "-o", "json"); result.Stdout != before || result.Stderr != "" {
			t.Error("the variables changed, or there is a warning:", result.Stderr)
		}
		expect(t, c.Try("tsbup", "forward").Status, 1)

		var variables map[string]string
		if err := json.Unmarshal([]byte(before), &variables); err != nil {
			t.Fatal(err)
		}
		resetConnections(t, net.JoinHostPort(variables["DB_HOST"], variables["DB_PORT"]))
		expect(t, c.Run(t, "sh", "-ec", `eval "$(tsbup env)"; psql -tA "$DATABASE_URL" -c 'select 1'`), "1")

		c.Tsbup(t, "provision", "site", "--class", "static-site")
		if page := fetchPage(t, nextURL(t, lines)); page == "" {
			t.Error("the site that came later gave an empty page")
		}
		expect(t, stop(syscall.SIGINT), 130)

		lines, _ = background(t, c.Command("tsbup", "exec", "--", "sh", "-c", `echo "$SITE_URL"; exec sleep 600`))
		lines.Scan()
		fetchPage(t, lines.Text())
	})
}

// resetConnections has PostgreSQL answer a request for TLS, and then resets the connection.
func resetConnections(t *testing.T, address string) {
	t.Helper()
	for range 3 {
		conn, err := net.Dial("tcp", address)
		if err != nil {
			t.Fatal(err)
		}
		fmt.Fprint(conn, "\x00\x00\x00\x08\x04\xd2\x16\x2f")
		if _, err := conn.Read(make([]byte, 1)); err != nil {
			t.Fatal(err)
		}
		if err := conn.(*net.TCPConn).SetLinger(0); err != nil {
			t.Fatal(err)
		}
		conn.Close()
	}
}
