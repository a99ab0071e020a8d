package templates_test

import (
	"strings"
	"testing"

	"github.com/tsbup/tsbup/internal/cli"
)

func TestCheckNamesTheLimitOfWhatAClusterStores(t *testing.T) {
	large := `{"kind": "Template", "metadata": {"name": "large"}, "objects": [], "message": "` + strings.Repeat("x", 2<<20) + `"}`
	var output strings.Builder
	status := cli.Main([]string{"tsbup", "template", "check", "-"}, strings.NewReader(large), &output, &output)
	if status != 1 || !strings.Contains(output.String(), "limit of 1.5 MiB") {
		t.Errorf("exit status %d, and:\n%s", status, &output)
	}
}
