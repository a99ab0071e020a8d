package diagnostics

import (
	"cmp"
	"encoding/base64"
	"net/url"
	"regexp"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
)

const redacted = "[redacted]"

// Shorter values are found in too much other text, even for a key that says that it is secret.
const (
	minValueLength    = 8
	minPasswordLength = 4
)

// blanker returns what blanks the values of secrets, as they are and as they are usually encoded.
func blanker(secrets []corev1.Secret) *strings.Replacer {
	sensitive := regexp.MustCompile(`(?i)pass|pwd|secret|token|key`)
	// Blanking the likes of "postgresql" and "db.default.svc" would leave little to read.
	harmless := regexp.MustCompile(`(?i)(^|[-_.])(type|provider|host|hostname|port|database|name|user|username|namespace|version|image|capacity|limit)$`)
	var values []string
	for _, secret := range secrets {
		for key, data := range secret.Data {
			value := strings.TrimSpace(string(data))
			if sensitive.MatchString(key) && len(value) >= minPasswordLength || !harmless.MatchString(key) && len(value) >= minValueLength {
				values = append(values, value, url.QueryEscape(value), base64.StdEncoding.EncodeToString(data))
			}
		}
	}
	// The longest first, since a Replacer takes the first that matches.
	slices.SortFunc(values, func(a, b string) int { return cmp.Compare(len(b), len(a)) })
	var pairs []string
	for _, value := range values {
		pairs = append(pairs, value, redacted)
	}
	return strings.NewReplacer(pairs...)
}

// redact takes out of a decoded object the fields in which users put secrets,
// and blanks values in the rest before YAML's quoting and folding can hide them.
func redact(value any, secrets *strings.Replacer) any {
	switch value := value.(type) {
	case string:
		return secrets.Replace(value)
	case []any:
		for i, item := range value {
			value[i] = redact(item, secrets)
		}
	case map[string]any:
		delete(value, "managedFields")
		delete(value, corev1.LastAppliedConfigAnnotation)
		if _, isTemplateInstance := value["instanceID"]; isTemplateInstance {
			delete(value, "template")
		}
		for key, item := range value {
			switch key {
			case "parameters", "defaultProvisionParameters", "defaultBindParameters", "secretTransforms", "defaultSecretTransforms", "value":
				value[key] = redacted
			default:
				value[key] = redact(item, secrets)
			}
		}
	}
	return value
}
