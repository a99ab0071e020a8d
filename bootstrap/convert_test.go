package bootstrap

import (
	"encoding/json"
	"reflect"
	"regexp"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/randfill"

	"github.com/tsbup/tsbup/internal/cluster"
	"github.com/tsbup/tsbup/internal/steps"
)

// filler sets every field that holds data to something other than zero.
func filler() *randfill.Filler {
	return randfill.NewWithSeed(1).NilChance(0).NumElements(1, 2).SkipFieldsWithPattern(regexp.MustCompile(`^(OnEvent|Config)$`)).
		Funcs(func(b *bool, _ randfill.Continue) { *b = true }, func(s *string, c randfill.Continue) { *s = "x" + c.String(0) })
}

func expectSameJSON(t *testing.T, name string, want, got any) {
	t.Helper()
	var decoded [2]any
	for i, value := range []any{want, got} {
		if data, err := json.Marshal(value); err != nil || json.Unmarshal(data, &decoded[i]) != nil {
			t.Fatalf("%s: %v", name, err)
		}
	}
	if diff := cmp.Diff(decoded[0], decoded[1]); diff != "" {
		t.Errorf("%s: %s", name, diff)
	}
}

func TestNoOptionIsLost(t *testing.T) {
	var opts Options
	filler().Fill(&opts)
	converted := reflect.ValueOf(opts.convert())
	for field, value := range reflect.ValueOf(opts).Fields() {
		if field.Name != "OnEvent" {
			expectSameJSON(t, field.Name, value.Interface(), converted.FieldByName(field.Name).Interface())
		}
	}
}

func TestNothingOfAResultIsLost(t *testing.T) {
	result := &cluster.Cluster{Config: &rest.Config{}}
	filler().Fill(result)
	converted := convertCluster(result)
	if expectSameJSON(t, "cluster", result, converted); converted.Config != result.Config {
		t.Error("the credentials are lost")
	}

	event := steps.Event{Time: time.Now(), Step: "nodes", Type: steps.Warning, Message: "slow"}
	var got Event
	Options{OnEvent: func(e Event) { got = e }}.convert().OnEvent(event)
	expectSameJSON(t, "event", event, got)
}
