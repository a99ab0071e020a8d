package validation

import (
	"strings"
	"testing"

	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/tsbup/tsbup/internal/testing/testcap"
)

func TestParametersFarPastALimitAreRefused(t *testing.T) {
	testcap.Run(t, func() {
		for want, text := range map[string]string{
			"262144 bytes": `{"a": [` + strings.Repeat("{},", 32<<20) + `{}]}`,
			"64 deep":      `{"a": ` + strings.Repeat("[", MaxParametersSize/4) + strings.Repeat("]", MaxParametersSize/4) + `}`,
		} {
			err := parameters(&runtime.RawExtension{Raw: []byte(text)}, field.NewPath("parameters")).ToAggregate()
			if err == nil || !strings.Contains(err.Error(), want) {
				t.Errorf("got %.200v, want %q", err, want)
			}
		}
	})
}
