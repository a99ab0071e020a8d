package redact

import "testing"

func TestKeyIsSecretAsAWordAnywhere(t *testing.T) {
	for name, want := range map[string]bool{
		"SSH_KEY_DATA": true, "sshKeyData": true, "keyFile": true, "tls.key.pem": true, "KEY_1": true, "API_KEYS": true, "APIKEY": true,
		"KEYCLOAK_URL": false, "defaultKeyspace": false, "MONKEY_COUNT": false,
	} {
		if got := IsSecret(name); got != want {
			t.Errorf("IsSecret(%q) = %v", name, got)
		}
	}
}

func TestASecretIsReplacedInEverySpelling(t *testing.T) {
	got := Replacer("*", "abc", `a<"b`, `a<"b c`).Replace(`abc a<"b c a<\"b a\u003c\"b a%3C%22b YTwiYg==`)
	if want := "abc * * * * *"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}
