package compat

import (
	"encoding/json"
	"errors"
	"os"
	"path"
	"reflect"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"k8s.io/apimachinery/pkg/runtime"
	strictjson "sigs.k8s.io/json"

	"github.com/tsbup/tsbup/bootstrap"
	"github.com/tsbup/tsbup/internal/catalog/services"
	"github.com/tsbup/tsbup/internal/cluster/doctor"
	"github.com/tsbup/tsbup/internal/component"
	"github.com/tsbup/tsbup/internal/connect"
	"github.com/tsbup/tsbup/internal/kube"
	"github.com/tsbup/tsbup/internal/template"
	"github.com/tsbup/tsbup/internal/template/imagestream"
	"github.com/tsbup/tsbup/internal/template/library"
	"github.com/tsbup/tsbup/internal/templatebroker/config"
)

func TestEveryStoredKindStillLoadsWhole(t *testing.T) {
	kinds := map[string]any{"TemplateServiceBrokerConfig": &config.Config{}, "Settings": &component.Settings{}}
	for gvk, goType := range kube.Scheme().AllKnownTypes() {
		if strings.Contains(goType.PkgPath(), "/tsbup/apis/") && !strings.HasSuffix(gvk.Kind, "List") {
			object := reflect.New(goType).Interface().(runtime.Object)
			object.GetObjectKind().SetGroupVersionKind(gvk)
			kinds[gvk.Kind+"."+gvk.Version+"."+gvk.Group] = object
		}
	}
	checkCopies(t, "stored", kinds)
}

// The keys of outputs whose types are private to a command are in the listing instead.
func TestEveryJSONOutputStillLoadsWhole(t *testing.T) {
	checkCopies(t, "output", map[string]any{
		"cluster":        &bootstrap.Cluster{},
		"event":          &bootstrap.Event{},
		"doctor":         &doctor.Finding{},
		"class":          &services.Class{},
		"plan":           &services.Plan{},
		"instance":       &services.InstanceDetail{},
		"binding":        &services.BindingDetail{},
		"broker":         &services.BrokerDetail{},
		"template-add":   &library.Added{},
		"template-check": &template.Verdict{},
		"image-streams":  &imagestream.Set{},
		"forward":        &connect.Forward{},
	})
}

// checkCopies checks that the recorded copy of each of the types in dir loads
// and is written again with nothing lost, and that it has all of the type's fields.
func checkCopies(t *testing.T, dir string, types map[string]any) {
	files, _ := os.ReadDir(path.Join("testdata", dir))
	for _, file := range files {
		if types[strings.TrimSuffix(file.Name(), ".json")] == nil {
			t.Errorf("nothing reads %s/%s any more", dir, file.Name())
		}
	}
	for name, value := range types {
		t.Run(name, func(t *testing.T) {
			file := path.Join(dir, name+".json")
			if old := recorded(t, file); len(old) > 0 {
				loaded := reflect.New(reflect.TypeOf(value).Elem()).Interface()
				if unknown, err := strictjson.UnmarshalStrict(old, loaded); err != nil || len(unknown) > 0 {
					t.Fatal(err, unknown)
				}
				expectKept(t, old, encode(t, loaded))
			}
			fill(reflect.ValueOf(value).Elem(), "")
			record(t, file, encode(t, value))
		})
	}
}

func encode(t *testing.T, value any) []byte {
	t.Helper()
	data, err := json.MarshalIndent(value, "", "  ")
	if err != nil {
		t.Fatal(err)
	}
	return append(data, '\n')
}

// expectKept checks that a JSON document has all that an old one has.
func expectKept(t *testing.T, old, current []byte) {
	t.Helper()
	var want, got any
	if err := errors.Join(json.Unmarshal(old, &want), json.Unmarshal(current, &got)); err != nil {
		t.Fatal(err)
	}
	added := func(p cmp.Path) bool {
		key, ok := p.Last().(cmp.MapIndex)
		if !ok {
			return false
		}
		before, _ := key.Values()
		return !before.IsValid()
	}
	if diff := cmp.Diff(want, got, cmp.FilterPath(added, cmp.Ignore())); diff != "" {
		t.Errorf("lost or changed (-recorded +now):\n%s", diff)
	}
}
