package cluster

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/tsbup/tsbup/internal/config"
)

func TestAPullTakesOnlyTheFallbacksThatTheProjectUses(t *testing.T) {
	t.Setenv("HOME", t.TempDir())
	t.Setenv("KUBECONFIG", "")
	opts := Options{Settings: config.Settings{NodeImage: "node:1"}, File: filepath.Join(t.TempDir(), config.FileName)}
	if err := os.WriteFile(opts.File, []byte("services: {nats: {}, queue: {traits: [amqp]}, db: {traits: [mysql]}}"), 0o600); err != nil {
		t.Fatal(err)
	}
	images, err := neededImages(t.Context(), opts)
	if err != nil {
		t.Fatal(err)
	}
	for name, want := range map[string]bool{"postgres:": true, "mariadb:": true, "nats:": true, "rabbitmq:": true, "mysql:": false, "mongo:": false} {
		if slices.ContainsFunc(images, func(image string) bool { return strings.HasPrefix(image, name) }) != want {
			t.Errorf("%s is wanted: %t; got %q", name, want, images)
		}
	}
}
