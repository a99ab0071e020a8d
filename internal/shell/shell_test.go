package shell

import (
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"unicode/utf8"
)

// awkwardValues returns seeded mixtures of whatever means something to some shell.
func awkwardValues(keep func(string) bool) map[string]string {
	pieces := []string{
		"'", `"`, `\`, "`", "$", "$(touch ran)", "`touch ran`", "(touch ran)", "; touch ran;", "${HOME}", "$env:HOME", "%s",
		" ", "\t", "\n", "\r", "#", "*", "?", "[a]", ":", "^", "~", "!", "&", "|", ">ran", "{a,b}", "-n", "=", "a", "7",
		"\x1b[2J", "\x01", "\x7f", "\u009b", "\u202e", "\xff", "é", "‘", "’", "“", "”", "„", "😀",
	}
	random := rand.New(rand.NewPCG(1, 2))
	values := map[string]string{}
	for len(values) < 200 {
		var value strings.Builder
		for range 1 + random.IntN(6) {
			value.WriteString(pieces[random.IntN(len(pieces))])
		}
		if keep(value.String()) {
			values[fmt.Sprint("V", len(values))] = value.String()
		}
	}
	return values
}

// evaluate has a shell read the file "vars" in an empty folder, and returns the environment that results.
func evaluate(t *testing.T, syntax Syntax, values map[string]string, command ...string) map[string]string {
	t.Helper()
	if _, err := exec.LookPath(command[0]); err != nil {
		t.Skip(command[0], "is not installed")
	}
	var script strings.Builder
	if err := Write(&script, syntax, values); err != nil {
		t.Fatal(err)
	}
	if strings.ContainsFunc(script.String(), func(r rune) bool { return isHidden(r) && r != '\n' && r != '\t' }) {
		t.Error("the script holds a control code")
	}
	dir := t.TempDir()
	if err := os.WriteFile(filepath.Join(dir, "vars"), []byte(script.String()), 0o600); err != nil {
		t.Fatal(err)
	}
	cmd := exec.CommandContext(t.Context(), command[0], command[1:]...)
	cmd.Dir, cmd.Stderr = dir, t.Output()
	cmd.Env = append(os.Environ(), "LC_ALL=C.UTF-8", "HOME="+t.TempDir(), "POWERSHELL_TELEMETRY_OPTOUT=1", "POWERSHELL_UPDATECHECK=Off")
	out, err := cmd.Output()
	if err != nil {
		t.Fatal(err)
	}
	if files, _ := os.ReadDir(dir); len(files) != 1 {
		t.Errorf("a value was run as a command, and left %v", files)
	}
	environment := map[string]string{}
	for entry := range strings.SplitSeq(string(out), "\x00") {
		name, value, _ := strings.Cut(entry, "=")
		environment[name] = value
	}
	return environment
}

func TestShellsReadEveryValueBack(t *testing.T) {
	const posix = `eval "$(cat vars)"; env -0`
	anything := func(string) bool { return true }
	for _, shell := range []struct {
		syntax  Syntax
		holds   func(string) bool
		command []string
	}{
		{Sh, anything, []string{"dash", "-c", posix}},
		{Sh, anything, []string{"bash", "-c", posix}},
		{Sh, anything, []string{"zsh", "-fc", posix}},
		{Fish, anything, []string{"fish", "--no-config", "-c", "cat vars | source; env -0"}},
		{PowerShell, utf8.ValidString, []string{"pwsh", "-NoProfile", "-Command",
			"Get-Content vars | Invoke-Expression; Get-ChildItem env: | ForEach-Object { [Console]::Write($_.Name + '=' + $_.Value + [char]0) }"}},
	} {
		t.Run(shell.command[0], func(t *testing.T) {
			t.Parallel()
			values := awkwardValues(shell.holds)
			got := evaluate(t, shell.syntax, values, shell.command...)
			for name, want := range values {
				if got[name] != want {
					t.Errorf("%s = %q, want %q", name, got[name], want)
				}
			}
		})
	}
}

func TestDotenvRunsNothingWhenAShellReadsIt(t *testing.T) {
	values := awkwardValues(func(value string) bool { _, ok := quoteDotenv(value); return ok })
	got := evaluate(t, Dotenv, values, "sh", "-c", "set -a; . ./vars; env -0")
	for name, want := range values {
		// The two escapes of dotenv that sh lacks.
		if want = strings.NewReplacer("\n", `\n`, "\r", `\r`).Replace(want); got[name] != want {
			t.Errorf("%s = %q, want %q", name, got[name], want)
		}
	}
}

func TestDotenvQuotesNoMoreThanItMust(t *testing.T) {
	for value, want := range map[string]string{
		"":                                   ``,
		"redis://:pw@127.0.0.1:20001":        `redis://:pw@127.0.0.1:20001`,
		"postgres://[::1]/é?sslmode=disable": `postgres://[::1]/é?sslmode=disable`,
		"a~b*!":                              `a~b*!`,
		"a:~/b":                              `'a:~/b'`,
		"a#b $c":                             `'a#b $c'`,
		"it's\n$HOME":                        `"it's\n\$HOME"`,
	} {
		if got, _ := quoteDotenv(value); got != want {
			t.Errorf("quoteDotenv(%q) = %s, want %s", value, got, want)
		}
	}
}

func TestDockerGetsEachValueAsItIs(t *testing.T) {
	var file strings.Builder
	if err := Write(&file, Docker, map[string]string{"A": "db://x?a=1&b='2' #3"}); err != nil || file.String() != "A=db://x?a=1&b='2' #3\n" {
		t.Errorf("got %q, %v", file.String(), err)
	}
}

func TestWriteRefusesWhatCannotBeExpressed(t *testing.T) {
	for _, bad := range []struct {
		syntax      Syntax
		name, value string
	}{{Sh, "B;rm", "x"}, {Sh, "1B", "x"}, {Fish, "B", "a\x00"}, {Dotenv, "B", "\x1b"}, {Docker, "B", "a\nC=d"}} {
		var script strings.Builder
		if err := Write(&script, bad.syntax, map[string]string{"A": "fine", bad.name: bad.value}); err == nil || script.Len() > 0 {
			t.Errorf("%q: wrote %q, with error %v", bad, script.String(), err)
		}
	}
}

func TestNameIsAlwaysAValidName(t *testing.T) {
	for text, want := range map[string]string{"my-db_tls.crt": "MY_DB_TLS_CRT", "3scale_uri": "_3SCALE_URI", "db_ſ$(x)": "DB____X_"} {
		if got := Name(text); got != want || !IsName(got) {
			t.Errorf("Name(%q) = %q, want %q", text, got, want)
		}
	}
}
