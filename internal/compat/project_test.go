package compat

import (
	"bytes"
	"path/filepath"
	"reflect"
	"testing"

	"github.com/santhosh-tekuri/jsonschema/v6"
	"sigs.k8s.io/yaml"

	"github.com/tsbup/tsbup/internal/config"
	"github.com/tsbup/tsbup/internal/yamlfile"
)

const projectFile = "testdata/tsbup.yaml"

func TestTheProjectFileStillMeansTheSame(t *testing.T) {
	env, err := config.Load(projectFile)
	if err != nil {
		t.Fatal(err)
	}
	for _, field := range reflect.VisibleFields(reflect.TypeOf(*env)) {
		if field.Tag.Get("json") != "-" && reflect.ValueOf(*env).FieldByIndex(field.Index).IsZero() {
			t.Errorf("add %s to %s", field.Name, projectFile)
		}
	}
	env.Services = env.AllServices() // With their default classes.
	meaning := bytes.ReplaceAll(encode(t, env), []byte(filepath.Dir(env.Path)), []byte("$DIR"))
	if old := recorded(t, "tsbup.json"); len(old) > 0 {
		expectKept(t, old, meaning)
	}
	record(t, "tsbup.json", meaning)
}

func TestThePublishedSchemaTakesProjectFilesAndFlagsMistakes(t *testing.T) {
	schema, err := jsonschema.NewCompiler().Compile("../../docs/tsbup.schema.json")
	if err != nil {
		t.Fatal(err)
	}
	validate := func(text string) error {
		var document any
		if err := yaml.Unmarshal([]byte(text), &document); err != nil {
			t.Fatal(err)
		}
		return schema.Validate(document)
	}
	for _, path := range []string{projectFile, "testdata/guestbook.yaml", "../../examples/guestbook/tsbup.yaml"} {
		file, err := yamlfile.Open(path, nil)
		if err != nil {
			t.Fatal(err)
		}
		if err := validate(file.Text); err != nil {
			t.Errorf("%s: %v; is it time for hack/generate?", path, err)
		}
		if validate(file.Text+"servcies: {}\n") == nil {
			t.Errorf("%s: a misspelt key was taken", path)
		}
	}
}
