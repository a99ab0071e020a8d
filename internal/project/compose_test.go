package project

import (
	"slices"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"

	"github.com/tsbup/tsbup/internal/config"
	"github.com/tsbup/tsbup/internal/failure"
)

func readWithCompose(t *testing.T, services, composeFile string) (*Project, error) {
	t.Helper()
	dir := t.TempDir()
	files := "-- tsbup.yaml --\ncompose: compose.yaml\nservices: {" + services + "}\n-- compose.yaml --\nservices: {" + composeFile + "}\n-- key.txt --\nk\n"
	if err := txtar.Write(txtar.Parse([]byte(files)), dir); err != nil {
		t.Fatal(err)
	}
	env, err := config.Load(dir)
	if err != nil {
		t.Fatal(err)
	}
	p, err := Read(t.Context(), env, ReadOptions{})
	if err != nil {
		return nil, err
	}
	return p, p.UseImages(nil)
}

func TestComposeAndImageServicesAreServicesLikeAnyOther(t *testing.T) {
	p, err := readWithCompose(t,
		"db: {port: 5433}, redis: , search: {image: search, ports: 7700, secrets: [{source: key, file: key.txt}], depends_on: [db, redis]}",
		`db: {image: postgres, ports: ["5432:5432"]}, My_DNS: {image: dns, ports: ["127.0.0.2:5353:53/udp", "80"]}`)
	if err != nil {
		t.Fatal(err)
	}
	for name, want := range map[string]config.Ports{"db": {"5433"}, "my-dns": {"53/udp=127.0.0.2:5353", "80=auto"}, "search": {"7700=auto"}} {
		if got := p.PortsOf(name); !slices.Equal(got, want) {
			t.Errorf("the ports of %s are %v, want %v", name, got, want)
		}
	}
	if err := p.CheckServices(true); err != nil {
		t.Error(err)
	}
	changes, _, err := p.Diff(t.Context(), Options{Namespace: "default", InitImage: "tsbup"})
	var lines []string
	for _, change := range changes {
		lines = append(lines, change.String())
	}
	if want := []string{"created service db", "created service my-dns", "created service redis", "created service search"}; err != nil || !slices.Equal(lines, want) {
		t.Errorf("got %q, %v", lines, err)
	}
}

func TestAContainerThatCannotRunIsRefusedBeforeThereIsACluster(t *testing.T) {
	for _, test := range []struct{ services, compose, want string }{
		{"", "a: {image: i, network_mode: host}", "compose.yaml:1: service a: network_mode"},
		{"", "a: {build: absent}", "there is no folder"},
		{"a: {class: redis}", "a: {image: i}", "both in the Compose file and in tsbup.yaml"},
		{"a: {image: i}", "a: {image: i}", "both in the Compose file and in tsbup.yaml"},
		{"b: {image: i, depends_on: [c]}", "a: {image: i}", "depends on c, which is none of: a, b"},
		{"b: {image: i, depends_on: [c]}, c: {image: i, depends_on: [b]}", "a: {image: i}", "wait for each other"},
		{"b: {image: i, secrets: [key]}", "a: {image: i}", "tsbup.yaml:2: service b: secrets: key has no content"},
		{"b: {image: i, healthcheck: {tset: x}}", "a: {image: i}", "tsbup.yaml:2: "},
	} {
		if _, err := readWithCompose(t, test.services, test.compose); failure.Status(err) != failure.StatusUsage || !strings.Contains(err.Error(), test.want) {
			t.Errorf("%+v: got %v", test, err)
		}
	}
}
