package config

import (
	"regexp"
	"slices"
	"strings"
)

// Pairs is a list of KEY=VALUE. The file may give it as a mapping instead.
type Pairs []string

// Override returns the KEY=VALUE pairs of all the lists, of which a later one replaces an earlier one's key.
func Override(lists ...[]string) []string {
	var merged []string
	for _, pair := range slices.Concat(lists...) {
		key, _, _ := strings.Cut(pair, "=")
		merged = append(slices.DeleteFunc(merged, func(old string) bool { return strings.HasPrefix(old, key+"=") }), pair)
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
