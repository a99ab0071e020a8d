package registry

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/serializer"
	"sigs.k8s.io/yaml"
)

// The files have every field that has ever been stored. Add to them, and never remove.
func TestWhatWasStoredStillLoadsWhole(t *testing.T) {
	codecs := serializer.NewCodecFactory(NewScheme(), serializer.EnableStrict)
	for _, k := range kinds() {
		t.Run(k.Kind, func(t *testing.T) {
			stored, err := os.ReadFile(filepath.Join("testdata", strings.ToLower(k.Kind)+".yaml"))
			if err != nil {
				t.Fatal(err)
			}
			codec := codecs.LegacyCodec(k.GroupVersion())
			loaded, err := runtime.Decode(codec, stored)
			if err != nil {
				t.Fatal(err)
			}
			again, err := yaml.JSONToYAML([]byte(runtime.EncodeOrDie(codec, loaded)))
			if err != nil {
				t.Fatal(err)
			}
			if diff := cmp.Diff(string(stored), string(again)); diff != "" {
				t.Errorf("(-stored +written again):\n%s", diff)
			}
		})
	}
}
