package services

import (
	"slices"
	"testing"

	"github.com/tsbup/tsbup/apis/servicecatalog/v1beta1"
)

func TestAnImageParameterReplacesTheImageToLoad(t *testing.T) {
	o := offer{v1beta1.NewClass("", "db"), v1beta1.NewPlan("", "small")}
	o.class.EntrySpec().ExternalMetadata = raw(`{"tsbup.dev/images": ["db:1", "exporter:1"], "tsbup.dev/imageParameters": {"IMAGE": "db:1"}}`)
	expect := func(parameters map[string]any, want ...string) {
		t.Helper()
		if got := o.images(parameters); !slices.Equal(got, want) {
			t.Errorf("got %q, want %q", got, want)
		}
	}
	expect(nil, "db:1", "exporter:1")
	o.plan.EntrySpec().DefaultProvisionParameters = raw(`{"IMAGE": "db:2"}`)
	expect(nil, "db:2", "exporter:1")
	expect(map[string]any{"IMAGE": "mine"}, "exporter:1", "mine")
}
