package controller

import (
	"fmt"
	"strings"
	"unicode"
)

// maxMessage limits the bytes of a condition's message.
const maxMessage = 4096

// printable makes a broker's text fit for kubectl, which prints it as it is.
func printable(text string, limit int) string {
	text = strings.Map(func(r rune) rune {
		if unicode.IsGraphic(r) {
			return r
		}
		return ' '
	}, text)
	if len(text) <= limit {
		return text
	}
	return strings.ToValidUTF8(text[:limit-len("...")], "") + "..."
}

// firstFew lists the first few of names.
func firstFew(names []string, separator string) string {
	const most = 10
	if len(names) <= most {
		return strings.Join(names, separator)
	}
	return fmt.Sprintf("%s%sand %d more", strings.Join(names[:most], separator), separator, len(names)-most)
}
