package compose

import (
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"
)

func TestEnvFilesAreReadHoweverTheyWereSaved(t *testing.T) {
	const clean = "A=é\nB=\"two\nlines\"\nFROM_SHELL\n"
	wide, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(clean)
	must(t, err)
	for name, text := range map[string]string{
		"clean": clean, "UTF-16": wide, "no last line end": strings.TrimSpace(clean), "a Latin-1 comment": "# \xe9\n" + clean,
		"CRLF with a mark": "\ufeff" + strings.ReplaceAll(clean, "\n", "\r\n"),
	} {
		enter(t, "services: {app: {image: i, env_file: .env, environment: {C: $A}}}")
		write(t, ".env", text)
		app := translateAll(t, load(t, Source{Environ: []string{"FROM_SHELL=s"}}), Options{})["app"]
		expect(t, name, app.secret("app-environment"), map[string]string{"A": "é", "B": "two\nlines", "C": "é", "FROM_SHELL": "s"})
	}
}

func TestALaterEnvFileWinsAndARawOneIsText(t *testing.T) {
	app := translateText(t, `
services:
  app: {image: i, env_file: [one.env, two.env, {path: raw.env, format: raw}, {path: absent.env, required: false}]}
-- one.env --
A=1
-- two.env --
A=2
B=${A}
-- raw.env --
# C=comment
HASH="$2y$10" # all
`, nil)["app"]
	expect(t, "variables", app.secret("app-environment"), map[string]string{"A": "2", "B": "2", "HASH": `"$2y$10" # all`})
	expect(t, "notes", texts(app.Missing, app.Notes), nil)
}

func TestAnAbsentEnvFileIsHeldOnlyAgainstItsService(t *testing.T) {
	all := translateText(t, "services:\n  db: {image: i}\n  app:\n    image: i\n    env_file: absent.env", nil)
	expect(t, "missing", texts(all["db"].Missing, all["app"].Missing), []string{"compose.yaml:5: service app: env_file"})
}

func TestABadEnvFileIsNamedAndNotQuoted(t *testing.T) {
	for text, want := range map[string]string{
		"A=hunter2\xe9":    ".env: the value of A is not UTF-8",
		"A=1\nB=\"hunter2": "unterminated quoted value",
		"A=1\nB!hunter2":   ".env: line 2: unexpected character",
	} {
		enter(t, "services: {app: {image: i}}")
		write(t, ".env", text)
		_, err := Load(t.Context(), Source{Files: []string{"compose.yaml"}})
		if err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("%q: got %v, want %s", text, err, want)
		}
	}
}
