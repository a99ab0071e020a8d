package diagnostics

import (
	"encoding/base64"
	"regexp"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/tsbup/tsbup/internal/redact"
)

const redacted = "[redacted]"

// minValueLength is for keys that do not say that they are secret. Shorter values are found in too much other text.
const minValueLength = 8

// secretReplacer returns what blanks the values of secrets, as they are and as they are usually encoded.
func secretReplacer(secrets []corev1.Secret) *strings.Replacer {
	// Blanking the likes of "postgresql" and "db.default.svc" would leave little to read.
	harmless := regexp.MustCompile(`(?i)(^|[-_.])(type|provider|host|hostname|port|database|name|user|username|namespace|version|image|capacity|limit)$`)
	var values []string
	for _, secret := range secrets {
		for key, data := range secret.Data {
			value := strings.TrimSpace(string(data))
			if redact.MayBeSecret(key) && len(value) >= redact.MinLength || !harmless.MatchString(key) && len(value) >= minValueLength {
				values = append(values, value, base64.StdEncoding.EncodeToString(data))
			}
		}
	}
	return redact.Replacer(redacted, values...)
}

// redactObject takes out of a decoded object the fields in which users put secrets,
// and blanks values in the rest before YAML's quoting and folding can hide them.
func redactObject(value any, secrets *strings.Replacer) any {
	switch value := value.(type) {
	case string:
		return secrets.Replace(value)
	case []any:
		for i, item := range value {
			value[i] = redactObject(item, secrets)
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
				value[key] = redactObject(item, secrets)
			}
		}
	}
	return value
}
