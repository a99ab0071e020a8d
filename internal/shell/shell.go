// Package shell writes environment variables for a shell to read. Whatever a
// value holds, it is read back as data, and shows no control code on a terminal.
package shell

import (
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"
)

// Syntax is a language in which variables are set.
type Syntax string

// The syntaxes that [Write] knows.
const (
	Sh         Syntax = "sh"
	Fish       Syntax = "fish"
	PowerShell Syntax = "powershell"
	Dotenv     Syntax = "dotenv"
	// Docker is for "docker run --env-file", which knows no quotes. No shell may read it.
	Docker Syntax = "docker"
)

// Write sets variables in the given syntax, in the order of their names. It
// writes nothing if one of them cannot be expressed.
func Write(w io.Writer, syntax Syntax, variables map[string]string) error {
	var script strings.Builder
	for _, name := range slices.Sorted(maps.Keys(variables)) {
		value := variables[name]
		if !IsName(name) || strings.ContainsRune(value, 0) {
			return fmt.Errorf("%q cannot be an environment variable", name)
		}
		switch syntax {
		case Sh:
			fmt.Fprintf(&script, "export %s=%s\n", name, quoteSh(value))
		case Fish:
			fmt.Fprintf(&script, "set -gx %s %s;\n", name, quoteFish(value))
		case PowerShell:
			fmt.Fprintf(&script, "$env:%s = %s\n", name, quotePowerShell(value))
		case Dotenv:
			quoted, ok := quoteDotenv(value)
			if !ok {
				return fmt.Errorf("%s holds control codes or binary data, which a dotenv file cannot", name)
			}
			fmt.Fprintf(&script, "%s=%s\n", name, quoted)
		case Docker:
			if strings.ContainsFunc(value, isHidden) {
				return fmt.Errorf("%s holds line breaks, control codes or binary data, which a file for --env-file cannot", name)
			}
			fmt.Fprintf(&script, "%s=%s\n", name, value)
		default:
			return fmt.Errorf("unknown syntax %q", syntax)
		}
	}
	_, err := io.WriteString(w, script.String())
	return err
}

// IsName reports whether every shell takes name for a variable.
func IsName(name string) bool {
	return name != "" && !isDigit(rune(name[0])) && !strings.ContainsFunc(name, func(r rune) bool { return !isNameRune(r) })
}

// Name turns text into the name of a variable: "my-db.host" into "MY_DB_HOST".
func Name(text string) string {
	name := strings.ToUpper(strings.Map(func(r rune) rune {
		if isNameRune(r) {
			return r
		}
		return '_'
	}, text))
	if name != "" && isDigit(rune(name[0])) {
		return "_" + name
	}
	return name
}

func isNameRune(r rune) bool {
	return r == '_' || isDigit(r) || 'a' <= r && r <= 'z' || 'A' <= r && r <= 'Z'
}

func isDigit(r rune) bool { return '0' <= r && r <= '9' }
