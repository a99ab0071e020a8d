package project

import (
	"slices"
	"strings"
	"testing"

	"github.com/tsbup/tsbup/internal/config"
)

func TestImagesAreToldWithoutACluster(t *testing.T) {
	images, err := Images(&config.Environment{
		Images:   []string{"shop:dev"},
		Settings: config.Settings{With: []string{"redis", "of-another-broker"}},
		Services: map[string]config.Service{
			"db": {Class: "postgresql", Parameters: map[string]any{"IMAGE": "postgis/postgis:17-3.5"}},
		},
	})
	if err != nil {
		t.Fatal(err)
	}
	hasRedis := slices.ContainsFunc(images, func(image string) bool { return strings.Contains(image, "redis:") })
	if len(images) != 3 || !hasRedis || !slices.Contains(images, "shop:dev") || !slices.Contains(images, "postgis/postgis:17-3.5") {
		t.Errorf("got %q", images)
	}
}
