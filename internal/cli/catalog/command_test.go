package catalog

import (
	"strings"
	"testing"

	"github.com/tsbup/tsbup/internal/testing/enginetest"
)

func TestAnImageThatTheEngineCannotSupplyIsOnlyAWarning(t *testing.T) {
	fake := enginetest.New(t)
	fake.AddNode("ours", "control-plane", "/etc/tsbup/node")
	fake.Exec = func(string, []string, []byte) (string, int) { return "", 0 }

	var warnings strings.Builder
	if err := imageLoader("elsewhere", &warnings)(t.Context(), []string{"db:1"}); err != nil || warnings.Len() > 0 {
		t.Errorf("for a cluster of another engine: error %v, warnings %q", err, &warnings)
	}
	if err := imageLoader("ours", &warnings)(t.Context(), []string{"db:1"}); err != nil || !strings.HasPrefix(warnings.String(), "warning: pull image db:1") {
		t.Errorf("for an image that cannot be pulled: error %v, warnings %q", err, &warnings)
	}
}
