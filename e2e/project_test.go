//go:build e2e

package e2e

import (
	"fmt"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/tsbup/tsbup/e2e/harness"
	"github.com/tsbup/tsbup/internal/testing/osbtest"
)

func TestAProjectBringsItsOwnTemplateAndBroker(t *testing.T) {
	c := harness.SharedAlone(t)
	// The broker listens where pods reach this machine, and nowhere else.
	listener, err := net.Listen("tcp", net.JoinHostPort(gateway(t, c), "0"))
	if err != nil {
		t.Fatal(err)
	}
	broker := osbtest.New(t, osbtest.Service("from-the-laptop", "small"))
	server := &http.Server{Handler: broker.Handler()}
	go server.Serve(listener) //nolint:errcheck // It ends when it is closed.
	defer server.Close()

	if err := os.CopyFS(c.Dir, os.DirFS(harness.Path("e2e", "testdata", "project"))); err != nil {
		t.Fatal(err)
	}
	withProject(t, c, fmt.Sprintf(`
templates: ./templates
brokers:
  laptop: {url: "http://localhost:%d"}
services:
  queue: {class: from-the-laptop}
  words: {class: project-greeting, parameters: {GREETING: 1.10}}
`, listener.Addr().(*net.TCPAddr).Port))
	expect(t, c.Tsbup(t, "exec", "--", "printenv", "QUEUE_PASSWORD", "WORDS_GREETING"), osbtest.Password+"\n1.10")

	// The instance follows an edit of its template, and start says what is amiss with that.
	template, err := filepath.Glob(filepath.Join(c.Dir, "templates", "*"))
	check(t, err)
	editFile(t, template[0], "greeting: ${GREETING}", `greeting: v${GREETING}
  - {apiVersion: v1, kind: Service, metadata: {name: greeting}, spec: {clusterIP: None, selectr: {app: greeting}}}`)
	result := c.Try("tsbup", "start")
	mentions(t, result.Stdout, "updated template project-greeting", "updated service words: template project-greeting")
	mentions(t, result.Stderr, "warning: template project-greeting: ", "selectr")
	expect(t, c.Tsbup(t, "exec", "--", "printenv", "WORDS_GREETING"), "v1.10")

	c.Tsbup(t, "unbind", "queue")
	if result := c.Try("tsbup", "exec", "--", "true"); result.Status != 1 || !strings.Contains(result.Stderr, "queue is not bound") {
		t.Error(result)
	}

	withProject(t, c, "name: emptied")
	if result := c.Try("tsbup", "start"); !strings.Contains(result.Stderr, "--prune") || len(broker.Held()) == 0 {
		t.Errorf("want a warning, and the services kept:\n%s", result)
	}
	c.Tsbup(t, "start", "--prune")
	expect(t, c.Kubectl(t, "get", "serviceinstances,secrets", "-o", "name"), "")
	expect(t, len(broker.Held()), 0)
	mentions(t, c.Tsbup(t, "template", "list"), "project-greeting")
	mentions(t, c.Tsbup(t, "start", "--prune-all"), "removed template project-greeting")
}
