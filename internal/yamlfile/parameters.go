package yamlfile

import (
	"errors"
	"strings"

	"github.com/tsbup/tsbup/internal/failure"
)

// CutParameter splits the KEY=VALUE of a flag such as -p, whose value is taken as it is.
// Callers do not quote an argument that it refuses: that may be a password whose key was forgotten.
func CutParameter(argument string) (key, value string, ok bool) {
	key, value, ok = strings.Cut(argument, "=")
	key = strings.TrimSpace(key)
	return key, value, ok && key != ""
}

// Parameters reads f as lines of KEY=VALUE or KEY: VALUE, the last of a key
// winning. Blank lines, lines that start with # and a leading "export" are
// skipped. Outside quotes, a # starts a comment only after a space, as in a shell.
// Nothing is expanded.
func (f File) Parameters() (map[string]string, error) {
	values := map[string]string{}
	for i, line := range strings.Split(f.Text, "\n") {
		line = strings.TrimSpace(line)
		if line == "" || line == "---" || strings.HasPrefix(line, "#") {
			continue
		}
		separator := strings.IndexAny(line, "=:")
		key := strings.Fields(line[:max(separator, 0)])
		if len(key) == 2 && key[0] == "export" {
			key = key[1:]
		}
		if len(key) != 1 {
			return nil, f.Errorf(i+1, "expected KEY=VALUE")
		}
		value, err := unquote(strings.TrimSpace(line[separator+1:]))
		if err != nil {
			return nil, failure.Hint(f.Errorf(i+1, "value of %s: %w", key[0], err),
				`a quoted value stays on one line; inside double quotes, write \n for a line break and \" for a quote`)
		}
		values[key[0]] = value
	}
	return values, nil
}

// unquote removes the quotes around value, if it has any, and a comment after it.
func unquote(value string) (string, error) {
	if value == "" || value[0] != '"' && value[0] != '\'' {
		value, _, _ = strings.Cut(value, " #")
		value, _, _ = strings.Cut(value, "\t#")
		return strings.TrimSpace(value), nil
	}
	var text strings.Builder
	for i := 1; i < len(value); i++ {
		c := value[i]
		if c == value[0] {
			if rest := strings.TrimSpace(value[i+1:]); rest != "" && rest[0] != '#' {
				return "", errors.New("text follows the closing quote")
			}
			return text.String(), nil
		}
		if c == '\\' {
			if meant, ok := unescape(value[0], value[i+1:]); ok {
				c, i = meant, i+1
			}
		}
		text.WriteByte(c)
	}
	return "", errors.New("the closing quote is missing")
}

// unescape returns what a backslash before rest stands for within quote, unless it stands for itself.
func unescape(quote byte, rest string) (byte, bool) {
	switch {
	case rest == "":
		return 0, false
	case quote == '\'':
		// Compose reads \' as a quote. If no other follows, it ends the value, as in a shell.
		return quote, rest[0] == quote && strings.Contains(rest[1:], "'")
	case rest[0] == 'n':
		return '\n', true
	case rest[0] == 'r':
		return '\r', true
	}
	return rest[0], strings.IndexByte("\\\"'$`", rest[0]) >= 0
}
