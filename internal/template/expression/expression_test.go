package expression

import (
	"crypto/rand"
	"regexp"
	"strings"
	"testing"
)

func TestValuesMatchTheirPattern(t *testing.T) {
	for pattern, want := range map[string]string{
		`user[A-Z0-9]{3}`:    `user[A-Z0-9]{3}`,
		`[\w]{200}`:          `\w{200}`,
		`[\a]{40}`:           `[a-zA-Z0-9]{40}`,
		`[\A]{40}`:           `[[:punct:]]{40}`,
		`[a-Z]{40}`:          `[a-zA-Z]{40}`,
		`[a-z_]{8}`:          `[a-z_]{8}`,
		`[\da-c]{40}`:        `[0-9a-c]{40}`,
		`[abc-]{9}`:          `[abc-]{9}`,
		`[#-&\]]{9}`:         `[#-&\]]{9}`,
		`[a-a]{2}`:           `aa`,
		`[a-z]{2,4}`:         `[a-z]{2,4}`,
		`[a-z]-\d{4}`:        `[a-z]-\d{4}`,
		`[a-z]{2}+[0-9]{2}!`: `[a-z]{2}\+\d{2}!`,
		`admin`:              `admin`,
	} {
		for range 20 {
			if got, err := Generate(pattern, rand.Reader); err != nil || !regexp.MustCompile("^"+want+"$").MatchString(got) {
				t.Fatalf("%s gave %q, %v", pattern, got, err)
			}
		}
	}
}

func TestARangeIncludesItsUpperEnd(t *testing.T) {
	if got, err := Generate("[0-1]{64}", rand.Reader); err != nil || !strings.Contains(got, "0") || !strings.Contains(got, "1") {
		t.Errorf("got %q, %v", got, err)
	}
}

func TestABadPatternNeverBecomesThePassword(t *testing.T) {
	for pattern, want := range map[string]string{
		"[a-z]{0}": "from 1 to 255", "[a-z]{256}": "from 1 to 255", "[a-z]{4,2}": "from 1 to 255", "[a-z]{8": "count", "[a-z]+": "count",
		"[A-z]{8}": "backwards", "[a-z{8}": "expected a class", ".{8}": "expected a class", "[]{8}": "must list", "[^a]{8}": "must list",
		`[\q]{8}`: "unknown escape", strings.Repeat("[a-z]{255}", 17): "limit of 4096",
	} {
		if got, err := Generate(pattern, rand.Reader); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s gave %q, %v; want an error with %q", pattern, got, err, want)
		}
	}
}

func FuzzGenerate(f *testing.F) {
	f.Add(`a[\w!-/]{2,9}\d[é]`)
	f.Fuzz(func(t *testing.T, pattern string) {
		value, err := Generate(pattern, rand.Reader)
		if err == nil && (len(value) > MaxLength || value == "" && pattern != "") {
			t.Errorf("got %d bytes", len(value))
		}
	})
}
