package ready

import (
	"os"
	"testing"
	"time"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/client/fake"
	"sigs.k8s.io/yaml"
)

func TestAnObjectGetsItsStateAndTheReason(t *testing.T) {
	var cases map[string]struct {
		Object *unstructured.Unstructured
		Beside []*unstructured.Unstructured
		State  string
		Detail string
	}
	data, err := os.ReadFile("testdata/cases.yaml")
	if err == nil {
		err = yaml.Unmarshal(data, &cases)
	}
	if err != nil {
		t.Fatal(err)
	}
	states := map[string]State{"ready": Ready, "binding": Binding, "starting": Starting, "stuck": Blocked, "doomed": Doomed, "failed": Failed}

	for name, c := range cases {
		t.Run(name, func(t *testing.T) {
			var beside []client.Object
			for _, obj := range c.Beside {
				beside = append(beside, obj)
			}
			cluster := fake.NewClientBuilder().WithObjects(beside...).Build()
			checker := Checker{User: cluster, Cluster: cluster, Since: time.Date(2026, 1, 1, 12, 0, 0, 0, time.UTC)}
			got, err := checker.Check(t.Context(), c.Object)
			if want := (Verdict{states[c.State], c.Detail}); err != nil || got != want {
				t.Errorf("got %+v, %v; want %+v", got, err, want)
			}
		})
	}
}
