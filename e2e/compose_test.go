//go:build e2e

package e2e

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/tsbup/tsbup/e2e/harness"
)

func TestAComposeProjectPassesTheSameChecksUnderComposeAndUnderRun(t *testing.T) {
	c := harness.Own(t)
	if err := os.CopyFS(c.Dir, os.DirFS(harness.Path("examples", "menu"))); err != nil {
		t.Fatal(err)
	}
	c.Env = []string{"COMPOSE_PROJECT_NAME=" + c.Name, "CAFE_PORT=0", "CAFE_DB_PORT=0"}
	t.Cleanup(func() { c.Try("docker", "rmi", c.Name+"-web", c.Name+"-kitchen") })

	var underCompose string
	t.Run("docker compose", func(t *testing.T) {
		c := c
		c.Env = append(c.Env, "DOCKER_BUILDKIT=0") // An engine may have no buildx.
		compose := func(args ...string) string {
			if _, err := exec.LookPath("docker-compose"); err == nil {
				return c.Run(t, "docker-compose", args...)
			}
			return c.Run(t, "docker", append([]string{"compose"}, args...)...)
		}
		t.Cleanup(func() { compose("down", "--volumes", "--timeout=0") })
		compose("up", "--detach", "--build")
		hostPort := func(service, port string) string {
			address := compose("port", service, port)
			return address[strings.LastIndex(address, ":")+1:]
		}
		c.Env = append(c.Env, "WEB_PORT="+hostPort("web", "80"), "DB_URI=postgresql://cafe:only-for-development@127.0.0.1:"+hostPort("db", "5432"))
		underCompose = c.Run(t, "bash", "check.sh")
	})
	if got := c.Tsbup(t, "run", "--compose", "compose.yaml", "--", "bash", "check.sh"); got != underCompose || got == "" {
		t.Errorf("under tsbup:\n%s\nunder Compose:\n%s", got, underCompose)
	}
}

func TestComposeServicesFollowEditsAndKeepTheirData(t *testing.T) {
	c := harness.Shared(t)
	write := func(name, text string) {
		t.Helper()
		if err := os.WriteFile(filepath.Join(c.Dir, name), []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	start := func(flags ...string) harness.Result {
		return c.Try("tsbup", append([]string{"start", "--compose", "compose.yaml"}, flags...)...)
	}
	redis := func(service string, command ...string) string {
		return c.Kubectl(t, append([]string{"exec", "statefulset/" + service, "--", "redis-cli"}, command...)...)
	}
	// The script tells each time that it runs, and reaches the server by a name that DNS refuses.
	const file = `services:
  SERVER:
    image: redis:7.4.6
    container_name: my_store
    command: --appendonly yes
    volumes: [data:/data]
  script:
    image: redis:7.4.6
    user: redis
    command: [sh, -c, 'redis-cli -h my_store rpush runs "$$(id -u) $$NOTE"']
    environment: {NOTE: "$$(HOME)"}
    volumes: [{type: tmpfs, target: /data}]
    depends_on: [SERVER]
volumes: {data: }
`
	write("compose.yaml", strings.ReplaceAll(file, "SERVER", "redis"))
	for range 2 {
		if err := start().Err(); err != nil {
			t.Fatal(err)
		}
	}
	if got := redis("redis", "lrange", "runs", "0", "-1"); got != "999 $(HOME)" {
		t.Errorf("the script's runs: %q", got)
	}
	c.Tsbup(t, "provision", "starter", "--class", "redis", "--dry-run")

	write("compose.yaml", strings.ReplaceAll(file, "SERVER", "store"))
	if result := start(); !strings.Contains(result.Stderr, "two servers would ruin its data") {
		t.Errorf("a second server got the volume:\n%s", result)
	}
	if err := start("--prune").Err(); err != nil {
		t.Fatal(err)
	}
	if got := redis("store", "llen", "runs"); got != "2" {
		t.Errorf("after a rename, the list has %s items, want the old one and a new one", got)
	}

	redis("store", "set", "old", "yes")
	c.Tsbup(t, "deprovision", "store", "--unbind", "--no-wait")
	if err := start().Err(); err != nil {
		t.Fatal(err)
	}
	if got := redis("store", "exists", "old"); got != "0" {
		t.Error("a service that was being deleted came back with its data")
	}
}
