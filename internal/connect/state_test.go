package connect

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/tsbup/tsbup/internal/config"
	"github.com/tsbup/tsbup/internal/failure"
)

func testState(services map[string]config.Service) *namespaceState {
	return &namespaceState{
		Options:  Options{Namespace: "shop", Project: &config.Environment{Services: services}},
		resolver: testResolver(),
		credentials: map[string]map[string]string{
			"my-db": {"uri": "postgres://db:5432", "database-name": "shop", "keystore": "\x00\x01"},
			"my":    {"db.uri": "first"},
		},
	}
}

func TestVariablesAreNamedByBindingAndKeyAndByTheProject(t *testing.T) {
	s := testState(map[string]config.Service{"my-db": {Env: map[string]string{"DATABASE_URL": "uri"}}})
	var warnings []string
	s.Warn = func(message string) { warnings = append(warnings, message) }
	got, err := s.variables(testPort)
	if err != nil {
		t.Fatal(err)
	}
	want := map[string]string{
		"MY_DB_URI": "first", "MY_DB_DATABASE_NAME": "shop", "DATABASE_URL": "postgres://127.0.0.1:25432",
		"CI_URL": "http://127.0.0.1:27000/jobs", "WEB_URL": "http://127.0.0.1:20080",
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
	if len(warnings) != 2 {
		t.Errorf("want a warning for the clash and one for the binary value, got %q", warnings)
	}
}

func TestAKeyThatTheServiceLacksGetsASuggestion(t *testing.T) {
	_, err := testState(map[string]config.Service{"my-db": {Env: map[string]string{"DATABASE_URL": "url"}}}).variables(testPort)
	if failure.Status(err) != failure.StatusUsage || !strings.Contains(strings.Join(failure.Hints(err), ""), `"uri"`) {
		t.Errorf("got %v, with hints %q", err, failure.Hints(err))
	}
}

func TestAnAppsAddressNeverReplacesAVariable(t *testing.T) {
	t.Setenv("CI_URL", "https://ci.example.com")
	got, err := testState(map[string]config.Service{"my-db": {Env: map[string]string{"WEB_URL": "database-name"}}}).variables(testPort)
	if _, set := got["CI_URL"]; err != nil || set || got["WEB_URL"] != "shop" {
		t.Errorf("got %q, %v", got, err)
	}
}
