package shell

import (
	"fmt"
	"strings"
	"unicode"
	"unicode/utf16"
	"unicode/utf8"
)

// isHidden reports whether a terminal would act on r, or garble it, instead of showing it.
func isHidden(r rune) bool {
	return r == utf8.RuneError || unicode.IsControl(r) || unicode.Is(unicode.Bidi_Control, r)
}

// singleQuote puts value between single quotes. It steps out of them for each
// byte of a rune that is special, and writes what escape makes of that byte.
func singleQuote(value string, special func(rune) bool, escape func(byte) string) string {
	var quoted strings.Builder
	for value != "" {
		r, size := utf8.DecodeRuneInString(value)
		if special(r) {
			for _, b := range []byte(value[:size]) {
				quoted.WriteString("'" + escape(b) + "'")
			}
		} else {
			quoted.WriteString(value[:size])
		}
		value = value[size:]
	}
	return "'" + quoted.String() + "'"
}

func quoteSh(value string) string {
	// A newline stays as it is, because a command substitution would drop it.
	special := func(r rune) bool { return r == '\'' || isHidden(r) && r != '\n' }
	return singleQuote(value, special, func(b byte) string {
		if b == '\'' {
			return `\'`
		}
		return fmt.Sprintf(`"$(printf '\%03o')"`, b)
	})
}

func quoteFish(value string) string {
	special := func(r rune) bool { return r == '\'' || r == '\\' || isHidden(r) }
	return singleQuote(value, special, func(b byte) string { return fmt.Sprintf(`\X%02x`, b) })
}

// quotePowerShell writes ASCII only: PowerShell takes typographic quotes for
// plain ones, and decodes a program's output by the console's code page.
func quotePowerShell(value string) string {
	var quoted strings.Builder
	for _, unit := range utf16.Encode([]rune(value)) {
		switch {
		case unit == '"' || unit == '$' || unit == '`':
			quoted.WriteString("`" + string(rune(unit)))
		case unit < ' ' || unit > '~':
			fmt.Fprintf(&quoted, "$([char]0x%x)", unit)
		default:
			quoted.WriteRune(rune(unit))
		}
	}
	return `"` + quoted.String() + `"`
}

// quoteDotenv uses the plainest form that will do, since readers of dotenv
// files agree on little. None of the forms runs anything if a shell reads it.
func quoteDotenv(value string) (string, bool) {
	needsQuotes := func(r rune) bool {
		return !isNameRune(r) && !unicode.IsLetter(r) && !strings.ContainsRune("./:@%+,=-?*![]^~", r)
	}
	unwritable := func(r rune) bool { return isHidden(r) && !strings.ContainsRune("\n\r\t", r) }
	switch {
	case strings.ContainsFunc(value, unwritable):
		return "", false
	case !strings.ContainsFunc(value, needsQuotes) && !hasHomeFolder(value):
		return value, true
	case !strings.ContainsAny(value, "'\\\n\r"):
		return "'" + value + "'", true
	}
	escaper := strings.NewReplacer(`\`, `\\`, `"`, `\"`, `$`, `\$`, "`", "\\`", "\n", `\n`, "\r", `\r`)
	return `"` + escaper.Replace(value) + `"`, true
}

// hasHomeFolder reports whether a shell would expand a ~ in value, as it does at the start of each part of a PATH.
func hasHomeFolder(value string) bool {
	return strings.Contains(":"+value, ":~") || strings.Contains(value, "=~")
}
