// Package redact tells which names are those of secrets, and takes secret values out of text.
package redact

import (
	"encoding/base64"
	"encoding/json"
	"net/url"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// MinLength is that of the shortest value that is replaced. Shorter ones would
// match ordinary words and numbers, and so give themselves away.
const MinLength = 4

// "key" counts at the end, or as a word: SSH_KEY_DATA and sshKeyData, but not KEYCLOAK_URL.
var secretName = regexp.MustCompile(`(?i:pass|pwd|secret|token|credential|private|key$|(^|[^a-z])keys?($|[^a-z]))|(\bkey|_key|Key)s?($|[^a-z])`)

// IsSecret reports whether the name of a parameter or key says that its value is not to be shown.
func IsSecret(name string) bool { return secretName.MatchString(name) }

// MayBeSecret is [IsSecret] for where it costs little to be wrong. It also holds for KEYSTORE, and so for KEYSPACE.
func MayBeSecret(name string) bool {
	return IsSecret(name) || strings.Contains(strings.ToLower(name), "key")
}

// Replacer returns what puts marker in the place of secrets, as they are and as they are usually quoted or encoded.
func Replacer(marker string, secrets ...string) *strings.Replacer {
	var forms, pairs []string
	for _, secret := range secrets {
		if len(secret) >= MinLength {
			asJSON, _ := json.Marshal(secret)
			asGo := strconv.Quote(secret)
			forms = append(forms, secret, string(asJSON[1:len(asJSON)-1]), asGo[1:len(asGo)-1],
				url.QueryEscape(secret), base64.StdEncoding.EncodeToString([]byte(secret)))
		}
	}
	// The longest come first, or one value could break up another that contains it.
	slices.SortFunc(forms, func(a, b string) int { return len(b) - len(a) })
	for _, form := range forms {
		pairs = append(pairs, form, marker)
	}
	return strings.NewReplacer(pairs...)
}
