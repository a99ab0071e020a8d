package config

import (
	"os"
	"path/filepath"
	"slices"
	"testing"
)

func TestOnlyAWholeAndKnownConfigurationLoads(t *testing.T) {
	good := Config{TemplateNamespaces: []string{"b", "a"}}.Encode()
	for text, loads := range map[string]bool{
		good:                       true,
		good + "namespaces: [c]\n": false,
		"templateNamespaces: [a]":  false,
		"":                         false,
	} {
		path := filepath.Join(t.TempDir(), "config.yaml")
		if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
		got, err := Load(path)
		if (err == nil) != loads || loads && !slices.Equal(got.TemplateNamespaces, []string{"b", "a"}) {
			t.Errorf("%q gave %+v, %v", text, got, err)
		}
	}
}
