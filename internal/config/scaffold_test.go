package config

import (
	"regexp"
	"testing"
)

func TestTheScaffoldLoadsWithWhatWasAskedFor(t *testing.T) {
	file, err := Scaffold("007", []string{"postgresql", "My.Class"})
	if err != nil {
		t.Fatal(err)
	}
	env := mustLoad(t, string(file))
	if env.Name != "007" || len(env.Services) != 2 || env.Services["my-class"].Class != "My.Class" {
		t.Errorf("got %+v from:\n%s", env, file)
	}
}

func TestTheScaffoldsExamplesLoadOnceUncommented(t *testing.T) {
	file, err := Scaffold("shop", nil)
	if err != nil {
		t.Fatal(err)
	}
	env := mustLoad(t, regexp.MustCompile(`(?m)^( *)# ( *[a-zA-Z]+:)`).ReplaceAllString(string(file), "$1$2"))
	if len(env.Services) != 3 || len(env.Compose.Files) != 1 || len(env.Brokers) != 1 || len(env.Set) != 1 {
		t.Errorf("got %+v", env)
	}
}

func TestClusterNameFitsAnyFolder(t *testing.T) {
	for folder, want := range map[string]string{
		"My_Shop (copy)": "my-shop-copy", "日本": "", "a-very-long-name-for-a-folder-a-b": "a-very-long-name-for-a-folder-a",
	} {
		if got := ClusterName(folder); got != want {
			t.Errorf("ClusterName(%q) = %q, want %q", folder, got, want)
		}
	}
}
