package translate

import (
	"crypto/sha256"
	"encoding/hex"
	"strings"
)

// maxLabel is the longest DNS label.
const maxLabel = 63

// Label returns name if it is a DNS label that starts with a letter and has at
// most limit bytes. Otherwise it returns a like one that is, and that differs for each name.
func Label(name string, limit int) string {
	label := strings.Trim(strings.Map(func(r rune) rune {
		if 'a' <= r && r <= 'z' || '0' <= r && r <= '9' {
			return r
		}
		return '-'
	}, strings.ToLower(name)), "-")
	if label == "" || label[0] < 'a' {
		label = "x" + label
	}
	if label == name && len(label) <= limit {
		return name
	}
	suffix := "-" + nameSuffix(name)
	return strings.TrimRight(label[:min(len(label), limit-len(suffix))], "-") + suffix
}

// nameSuffix returns six characters that tell text from others.
func nameSuffix(text string) string {
	sum := sha256.Sum256([]byte(text))
	return hex.EncodeToString(sum[:3])
}
