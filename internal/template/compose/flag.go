package compose

import (
	"os"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/mattn/go-shellwords"
)

var catCommand = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\$\((?:cat |<) *([^\s)]+)\)`) })

// flag returns the value that the server's command line gives a flag, or "".
func (t *translator) flag(name string) string {
	words := slices.Concat(t.service.Entrypoint, t.service.Command)
	if value := valueAfter(name, words); value != "" {
		return value
	}
	// The flag may be within a shell's line, or in one word with its value.
	for _, variable := range t.server.ArgumentVariables {
		words = append(words, t.variable(variable))
	}
	for _, word := range words {
		_, rest, found := strings.Cut(" "+word, " "+name)
		if !found {
			continue
		}
		rest = catCommand().ReplaceAllString(rest, "$${$1}")
		split, _ := shellwords.Parse(name + rest) // A line that cannot be split has no flag to find.
		return os.Expand(valueAfter(name, split), func(reference string) string {
			if strings.HasPrefix(reference, "/") {
				return t.fileContent(reference)
			}
			variable, _, _ := strings.Cut(reference, ":")
			return t.variable(variable)
		})
	}
	return ""
}

func valueAfter(flag string, words []string) string {
	for i, word := range words {
		if value, ok := strings.CutPrefix(word, flag+"="); ok {
			return value
		}
		if word == flag && i+1 < len(words) {
			return words[i+1]
		}
	}
	return ""
}
