package yamlfile

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

func TestParametersAreTakenAsTyped(t *testing.T) {
	got, err := File{Text: `
# comment
HASH=a#b
export SPACED = x y  # comment
COLON: http://host/?a=b
QUOTED=" a\n\"b\" " # comment
SINGLE='it\'s'
DOLLAR=${HOME}\n
EMPTY=
TWICE=1
TWICE=2
`}.Parameters()
	want := map[string]string{
		"HASH": "a#b", "SPACED": "x y", "COLON": "http://host/?a=b", "QUOTED": " a\n\"b\" ",
		"SINGLE": "it's", "DOLLAR": `${HOME}\n`, "EMPTY": "", "TWICE": "2",
	}
	if diff := cmp.Diff(want, got); err != nil || diff != "" {
		t.Error(err, diff)
	}
}

func TestABackslashIsKeptUnlessItEscapes(t *testing.T) {
	for typed, want := range map[string]string{
		`'a\\b'`: `a\\b`, `'a\nb'`: `a\nb`, `'C:\dir\' # comment`: `C:\dir\`, `'a\\'`: `a\\`,
		`"a\\b"`: `a\b`, `"C:\dir"`: `C:\dir`, `"\$HOME"`: "$HOME",
	} {
		if got, err := (File{Text: "K=" + typed}).Parameters(); err != nil || got["K"] != want {
			t.Errorf("%s: got %q, %v; want %q", typed, got, err, want)
		}
	}
}

func TestABadParameterLineIsNamedAndNotQuoted(t *testing.T) {
	for _, line := range []string{"hunter2", "=hunter2", `A="hunter2`, `A="x" hunter2`} {
		_, err := File{Name: "f", Text: "OK=1\n" + line}.Parameters()
		if wantRefusal(t, err, "f:2:"); err != nil && strings.Contains(err.Error(), "hunter2") {
			t.Errorf("%v shows the value", err)
		}
	}
}

func FuzzParameters(f *testing.F) {
	f.Add("a\"b\\\n#")
	f.Fuzz(func(t *testing.T, text string) {
		_, _ = File{Text: text}.Parameters() // Anything may be refused, but nothing may panic.
		quoted := strings.NewReplacer(`\`, `\\`, `"`, `\"`, "\n", `\n`).Replace(text)
		if got, err := (File{Text: `K="` + quoted + `"`}).Parameters(); err != nil || got["K"] != text {
			t.Errorf("got %q, %v", got, err)
		}
	})
}
