package config

import (
	"regexp"
	"slices"
	"strings"
)

// Pairs is a list of KEY=VALUE. The file may give it as a mapping instead.
type Pairs []string

// Null is the value that takes a chart value back to its default.
const Null = "null"

// Override returns the KEY=VALUE pairs of all the lists, of which a later one replaces an earlier one's key.
// The value null also replaces the keys below its own.
func Override(lists ...[]string) []string {
	var merged []string
	for _, pair := range slices.Concat(lists...) {
		key, value, _ := strings.Cut(pair, "=")
		merged = append(slices.DeleteFunc(merged, func(old string) bool {
			return strings.HasPrefix(old, key+"=") || value == Null && (strings.HasPrefix(old, key+".") || strings.HasPrefix(old, key+"["))
		}), pair)
	}
	return merged
}

// SplitSet cuts assignments at the commas that helm --set would: those not escaped and not in a {list}.
func SplitSet(set []string) []string {
	var split []string
	for _, assignments := range set {
		split = append(split, regexp.MustCompile(`(?:\\.|\{[^}]*\}|[^,])+`).FindAllString(assignments, -1)...)
	}
	return split
}

// escapeValue makes the value of a KEY=VALUE from a mapping reach the chart as it is written,
// unless it is a {list}. A comma that is escaped already stays so.
func escapeValue(pair string) string {
	key, value, _ := strings.Cut(pair, "=")
	if strings.HasPrefix(value, "{") && strings.HasSuffix(value, "}") {
		return pair
	}
	return key + "=" + strings.NewReplacer(`\,`, `\,`, `,`, `\,`, `\`, `\\`, `{`, `\{`).Replace(value)
}

// escapeCommas escapes the commas of an item of a list, but for those that begin another COMPONENT.KEY=VALUE.
func escapeCommas(item string) string {
	return regexp.MustCompile(`\\.|\{[^}]*\}|,(?:[\w-]+\.[^=,\s]+=)?`).ReplaceAllStringFunc(item, func(match string) string {
		if match == "," {
			return `\,`
		}
		return match
	})
}
