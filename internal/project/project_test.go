package project

import (
	"slices"
	"strings"
	"testing"

	"github.com/tsbup/tsbup/internal/config"
	"github.com/tsbup/tsbup/internal/failure"
)

func TestImagesAreToldWithoutACluster(t *testing.T) {
	p, err := Read(t.Context(), &config.Environment{
		Images:   []config.Image{{Name: "shop:dev"}},
		Settings: config.Settings{With: []string{"redis", "of-another-broker"}},
		Services: map[string]config.Service{
			"db": {Class: "postgresql", Parameters: map[string]any{"IMAGE": "postgis/postgis:17-3.5"}},
		},
	}, ReadOptions{})
	if err != nil {
		t.Fatal(err)
	}
	images, err := p.Images()
	if err != nil {
		t.Fatal(err)
	}
	hasRedis := slices.ContainsFunc(images, func(image string) bool { return strings.Contains(image, "redis:") })
	if len(images) != 3 || !hasRedis || !slices.Contains(images, "shop:dev") || !slices.Contains(images, "postgis/postgis:17-3.5") {
		t.Errorf("got %q", images)
	}
}

func TestServicesAreCheckedWithoutACluster(t *testing.T) {
	app := folder(t, map[string]string{"app.yaml": object("Service", "web")})
	broker := folder(t, map[string]string{"broker.yaml": "{apiVersion: servicecatalog.k8s.io/v1beta1, kind: ClusterServiceBroker, metadata: {name: own}}"})
	for _, test := range []struct {
		service         config.Service
		manifests, want string
	}{
		{config.Service{Class: "postgresql", Parameters: map[string]any{"DATABASE": "shop"}}, app, ""},
		{config.Service{Class: "postgres"}, app, `there is no class "postgres"`},
		{config.Service{Class: "postgresql", Parameters: map[string]any{"DATABSE": "shop"}}, app, "service db: parameter DATABSE is unknown"},
		{config.Service{Class: "postgres"}, broker, ""},
	} {
		p, err := Read(t.Context(), &config.Environment{Services: map[string]config.Service{"db": test.service}, Manifests: []string{test.manifests}}, ReadOptions{})
		if err != nil {
			t.Fatal(err)
		}
		err = p.CheckServices(true)
		if (err == nil) != (test.want == "") || err != nil && (err.Error() != test.want || failure.Status(err) != failure.StatusUsage) {
			t.Errorf("%+v: got %v", test, err)
		}
	}
}

func TestSkippedManifestsAreNotReadAndNeedNoImage(t *testing.T) {
	env := &config.Environment{Images: []config.Image{{Name: "shop:dev", Command: "false"}}, Charts: map[string]config.Chart{"app": {Chart: "/absent"}}, Manifests: []string{"absent"}}
	p, err := Read(t.Context(), env, ReadOptions{Skip: []string{SkipManifests}})
	if err != nil {
		t.Fatal(err)
	}
	if images, err := p.Images(); len(images)+len(p.Builds()) > 0 || err != nil {
		t.Errorf("got %q, %v", images, err)
	}
	if _, err := Read(t.Context(), &config.Environment{}, ReadOptions{Skip: []string{"manifest"}}); failure.Status(err) != failure.StatusUsage {
		t.Errorf("an unknown part: %v", err)
	}
}
