package offering

import (
	"encoding/json"
	"flag"
	"os"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/yaml"

	templatev1 "github.com/tsbup/tsbup/apis/template/v1"
)

var update = flag.Bool("update", false, "rewrite the expected results in testdata")

// The IDs in the expected result must never change: clusters have stored them.
func TestATemplateIsDescribedWithItsMetadataAndSchemas(t *testing.T) {
	template := &templatev1.Template{}
	data, err := os.ReadFile("testdata/template.yaml")
	if err == nil {
		err = yaml.Unmarshal(data, template)
	}
	if err != nil {
		t.Fatal(err)
	}
	got, err := json.MarshalIndent(describe(template, nil), "", "  ")
	if err == nil && *update {
		err = os.WriteFile("testdata/service.json", append(got, '\n'), 0o644)
	}
	if err != nil {
		t.Fatal(err)
	}
	want, _ := os.ReadFile("testdata/service.json")
	if diff := cmp.Diff(string(want), string(got)+"\n"); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}

func TestASchemaOverTheSpecificationsLimitIsLeftOut(t *testing.T) {
	template := &templatev1.Template{Parameters: []templatev1.Parameter{{Name: "BIG", Value: strings.Repeat("x", maxSchemaSize)}}}
	if got := schemas(template).Instance.Create.Parameters; got != nil {
		t.Errorf("got a schema of %d bytes", len(got))
	}
}

func TestEveryTemplateGetsAClassNameOfItsOwn(t *testing.T) {
	long := strings.Repeat("x", 70)
	var templates []metav1.PartialObjectMetadata
	for _, key := range []string{"a/db", "b/db", "c/db", "c/db-c", "c/" + long} {
		namespace, name, _ := strings.Cut(key, "/")
		templates = append(templates, metav1.PartialObjectMetadata{ObjectMeta: metav1.ObjectMeta{Namespace: namespace, Name: name}})
	}
	got := names(templates)
	if got[0] != "db" || got[1] != "db-b" || got[3] != "db-c" || len(got[2]) != len("db-12345678") || len(got[4]) != maxNameLength {
		t.Errorf("got %q", got)
	}
}
