//go:build e2e

package e2e

import (
	"encoding/json"
	"fmt"
	"io"
	"net"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/tsbup/tsbup/e2e/harness"
	"github.com/tsbup/tsbup/internal/testing/testenv"
)

func freePort(t *testing.T) int {
	t.Helper()
	port, err := testenv.FreePort()
	if err != nil {
		t.Fatal(err)
	}
	return port
}

func loopback(port int) string { return fmt.Sprint("127.0.0.1:", port) }

func dialPort(t *testing.T, network, address string) net.Conn {
	t.Helper()
	conn, err := net.Dial(network, address)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { conn.Close() })
	return conn
}

func expectClosed(t *testing.T, port int) {
	t.Helper()
	if conn, err := net.Dial("tcp", loopback(port)); err == nil {
		conn.Close()
		t.Errorf("port %d is open", port)
	}
}

// uriAt returns the URI that env gives in a variable, which has to lead to port.
func uriAt(t *testing.T, c harness.Cluster, variable string, port int) string {
	t.Helper()
	var variables map[string]string
	if err := json.Unmarshal([]byte(c.Tsbup(t, "env", "-o", "json")), &variables); err != nil {
		t.Fatal(err)
	}
	if uri, err := url.Parse(variables[variable]); err != nil || uri.Host != loopback(port) {
		t.Fatalf("%s is %q, which does not lead to port %d", variable, variables[variable], port)
	}
	return variables[variable]
}

func proxyOf(c harness.Cluster) string { return c.Name + "-tsbup-proxy" }

// TestPortsAreKeptOpen leaves stops, restarts and changes of address to [TestAClustersLife].
func TestPortsAreKeptOpen(t *testing.T) {
	c := harness.SharedAlone(t) // A change of ports ends every connection through the proxy.
	c.Env = []string{"XDG_CACHE_HOME=" + t.TempDir()}
	db, stream, datagram := freePort(t), freePort(t), freePort(t)
	writeTestFile(t, filepath.Join(c.Dir, "tsbup.yaml"), fmt.Sprintf(`
templates: [%q]
services:
  db: {class: postgresql, port: %d}
  echo: {class: slow-echo, parameters: {IMAGE: %q}, port: {stream: %d, 7000/udp: %d}}
`, harness.Path("e2e", "testdata", "slow-echo.yaml"), db, postgresImage, stream, datagram))
	local := filepath.Join(c.Dir, "tsbup.local.yaml")
	query := func(t *testing.T, port int) {
		t.Helper()
		expect(t, c.Run(t, "psql", uriAt(t, c, "DB_URI", port), "-Atc", "SELECT 1"), "1")
	}

	taken, err := net.Listen("tcp", loopback(db))
	if err != nil {
		t.Fatal(err)
	}
	refused(t, c.Try("tsbup", "start"), 1, loopback(db)+" is taken", "service db", "tsbup.local.yaml")
	expect(t, c.Kubectl(t, "get", "serviceinstances", "-o", "name"), "")
	taken.Close()

	mentions(t, c.Tsbup(t, "start"), loopback(db), loopback(stream))
	query(t, db)

	t.Run("they are shown and used, and are on loopback alone", func(t *testing.T) {
		mentions(t, c.Tsbup(t, "status"), loopback(db))
		mentions(t, c.Tsbup(t, "describe", "instance", "db"), loopback(db))
		expect(t, c.Tsbup(t, "exec", "--", "printenv", "DB_PORT"), fmt.Sprint(db))
		expect(t, c.Try("tsbup", "env").Stderr, "")
		for line := range strings.Lines(c.Run(t, "docker", "port", proxyOf(c))) {
			mentions(t, line, "-> 127.0.0.1:")
		}
	})

	t.Run("a start with nothing to do leaves the proxy alone", func(t *testing.T) {
		before := c.Run(t, "docker", "inspect", "--format", "{{.Id}}", proxyOf(c))
		c.Tsbup(t, "start")
		expect(t, c.Run(t, "docker", "inspect", "--format", "{{.Id}}", proxyOf(c)), before)
	})

	t.Run("a slow reply follows a half-close", func(t *testing.T) {
		conn := dialPort(t, "tcp", loopback(stream)).(*net.TCPConn)
		fmt.Fprint(conn, "hello")
		if err := conn.CloseWrite(); err != nil {
			t.Fatal(err)
		}
		if reply, err := io.ReadAll(conn); err != nil || string(reply) != "hello" {
			t.Errorf("got %q, %v", reply, err)
		}
	})

	t.Run("the kernel forwards, with no help from the proxy's process", func(t *testing.T) {
		uri := uriAt(t, c, "DB_URI", db)
		c.Run(t, "docker", "pause", proxyOf(c))
		defer c.Run(t, "docker", "unpause", proxyOf(c))
		expect(t, c.Run(t, "env", "PGCONNECT_TIMEOUT=30", "psql", uri, "-Atc", "SELECT 1"), "1")
	})

	t.Run("datagrams are answered", func(t *testing.T) {
		conn, reply := dialPort(t, "udp", loopback(datagram)), make([]byte, len("hello"))
		harness.Eventually(t, func() error {
			fmt.Fprint(conn, "hello")
			_ = conn.SetReadDeadline(time.Now().Add(time.Second)) // A datagram may be lost.
			_, err := conn.Read(reply)
			return err
		})
		expect(t, string(reply), "hello")
	})

	t.Run("a port outlasts resets and the loss of its pod", func(t *testing.T) {
		resetConnections(t, loopback(db))
		c.Kubectl(t, "delete", "pod", "db-0")
		query(t, db)
	})

	t.Run("a proxy that is gone is named, bypassed and repaired", func(t *testing.T) {
		c.Run(t, "docker", "rm", "--force", proxyOf(c))
		refused(t, c.Try("tsbup", "status"), 1, loopback(db)+" is closed")
		expect(t, c.Tsbup(t, "exec", "--", "sh", "-c", `psql "$DB_URI" -Atc 'SELECT 2'`), "2")
		c.Tsbup(t, "start")
		query(t, db)
	})

	t.Run("a checkout changes one port and drops another", func(t *testing.T) {
		other := freePort(t)
		writeTestFile(t, local, fmt.Sprintf("services: {db: {port: %d}, echo: {port: none}}", other))
		defer os.Remove(local)
		changes := []string{"port db: from " + loopback(db) + " to " + loopback(other), "port echo"}
		mentions(t, c.Try("tsbup", "start", "--diff").Stdout, changes...)
		query(t, db)
		mentions(t, c.Tsbup(t, "start"), changes...)
		query(t, other)
		expectClosed(t, db)
		expectClosed(t, stream)
	})

	t.Run("provision opens one, and deprovision closes it", func(t *testing.T) {
		port := freePort(t)
		mentions(t, c.Tsbup(t, "provision", "site", "--class", "static-site", "--port", fmt.Sprint(port)), loopback(port))
		fetchPage(t, uriAt(t, c, "SITE_URL", port))
		refused(t, c.Try("tsbup", "provision", "second", "--class", "redis", "--port", fmt.Sprint(port)), 1, "already leads to service site")
		c.Tsbup(t, "deprovision", "site")
		expectClosed(t, port)
	})

	t.Run("without an open port, forward takes the project's", func(t *testing.T) {
		writeTestFile(t, local, "services: {db: {port: none}, echo: {port: none}}")
		c.Tsbup(t, "start")
		if err := os.Remove(local); err != nil {
			t.Fatal(err)
		}
		expectClosed(t, db)
		lines, _ := background(t, c.Command("tsbup", "forward", "--context", "kind-"+c.Name))
		lines.Scan()
		query(t, db)
	})
}
