// Package expression generates a parameter's value from a pattern such as user[A-Z0-9]{3}.
//
// A pattern is literal text with tokens: a class in brackets or one of the escapes
// \w, \d, \a and \A, then {n}, {min,max} or nothing for one character.
package expression

import (
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"math/big"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
)

// The limits on one token's count, and on a whole pattern or value.
const (
	MaxCount  = 255
	MaxLength = 4096
)

const (
	digits = "0123456789"
	// alphanumerics is in the order that ranges follow, so a-Z is all letters.
	alphanumerics = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ" + digits
	symbols       = "~!@#$%^&*()-_+={}[]\\|<,>.?/\"';:`"
)

// token matches a class, and what follows it in the place of a count.
var token = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?:\[((?:\\.|[^\]\\])*)\]|(\\[wdaA]))(\{[^}]*\}?|[*+?])?`)
})

// Generate returns a value that matches pattern, drawing from random.
func Generate(pattern string, random io.Reader) (string, error) {
	if len(pattern) > MaxLength {
		return "", fmt.Errorf("the pattern is longer than the limit of %d bytes", MaxLength)
	}
	tokens := token().FindAllStringSubmatch(pattern, -1)
	literals := token().Split(pattern, -1)
	if strings.ContainsAny(strings.Join(literals, ""), "[") || len(tokens) == 0 && strings.ContainsAny(pattern, `]{}\*+`) {
		return "", errors.New("expected a class and a count, such as [a-z0-9]{16}")
	}
	var value strings.Builder
	for i, literal := range literals {
		value.WriteString(literal)
		if i < len(tokens) {
			if err := draw(&value, tokens[i][1]+tokens[i][2], tokens[i][3], random); err != nil {
				return "", err
			}
		}
		if value.Len() > MaxLength {
			return "", fmt.Errorf("the value would be longer than the limit of %d bytes", MaxLength)
		}
	}
	return value.String(), nil
}

func draw(value *strings.Builder, class, count string, random io.Reader) error {
	alphabet, err := parseClass([]rune(class))
	if err != nil {
		return err
	}
	least, most, err := parseCount(count)
	if err != nil {
		return err
	}
	extra, err := rand.Int(random, big.NewInt(int64(most-least+1)))
	if err != nil {
		return err
	}
	for range least + int(extra.Int64()) {
		i, err := rand.Int(random, big.NewInt(int64(len(alphabet))))
		if err != nil {
			return err
		}
		value.WriteRune(alphabet[i.Int64()])
	}
	return nil
}

func parseCount(count string) (least, most int, err error) {
	if count == "" {
		return 1, 1, nil
	}
	low, high, isRange := strings.Cut(strings.Trim(count, "{}"), ",")
	if !isRange {
		high = low
	}
	least, lowErr := strconv.Atoi(strings.TrimSpace(low))
	most, highErr := strconv.Atoi(strings.TrimSpace(high))
	if lowErr != nil || highErr != nil || !strings.HasSuffix(count, "}") || least < 1 || least > most || most > MaxCount {
		return 0, 0, fmt.Errorf("the count %s must be {n} or {min,max}, from 1 to %d", count, MaxCount)
	}
	return least, most, nil
}

// parseClass returns the characters of class, each once so that all are equally likely.
func parseClass(class []rune) ([]rune, error) {
	if len(class) == 0 || class[0] == '^' {
		return nil, errors.New("a class must list the characters to choose from")
	}
	var alphabet []rune
	for len(class) > 0 {
		members, width := string(class[0]), 1
		switch {
		case class[0] == '\\' && len(class) > 1:
			members, width = escape(class[1]), 2
		case len(class) > 2 && class[1] == '-':
			from, to := strings.IndexRune(alphanumerics, class[0]), strings.IndexRune(alphanumerics, class[2])
			switch {
			case to >= 0 && from > to:
				return nil, fmt.Errorf("the range %s runs backwards: the order is a-z, A-Z, 0-9", string(class[:3]))
			case from >= 0 && to >= 0:
				members, width = alphanumerics[from:to+1], 3
			case from < 0 && to < 0 && class[0] < class[2] && class[2] <= '~' && class[2] != '\\':
				members, width = asciiRange(class[0], class[2]), 3
			}
		}
		if members == "" {
			return nil, fmt.Errorf(`unknown escape %s: there are \w, \d, \a and \A`, string(class[:2]))
		}
		alphabet, class = append(alphabet, []rune(members)...), class[width:]
	}
	slices.Sort(alphabet)
	return slices.Compact(alphabet), nil
}

func escape(c rune) string {
	switch {
	case c == 'w':
		return alphanumerics + "_"
	case c == 'd':
		return digits
	case c == 'a':
		return alphanumerics
	case c == 'A':
		return symbols
	case strings.ContainsRune(alphanumerics, c):
		return ""
	}
	return string(c)
}

func asciiRange(from, to rune) string {
	var members []rune
	for c := from; c <= to; c++ {
		members = append(members, c)
	}
	return string(members)
}
