package services

import "testing"

func TestSecretValuesAreHiddenAtAnyDepth(t *testing.T) {
	s := newSchema(raw(`{"properties": {"pin": {"writeOnly": true}}}`),
		raw(`{"pin": 1, "DB_PASSWORD": "x", "size": 2, "users": [{"name": "a", "apiKey": "x"}]}`))
	want := `{"DB_PASSWORD":"<hidden>","pin":"<hidden>","size":2,"users":[{"apiKey":"<hidden>","name":"a"}]}`
	if got := Text(s.redactAll(s.defaults, false)); got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestAKeyIsHiddenWhereverTheWordStands(t *testing.T) {
	if got := (schema{}).redact("SSH_KEY_DATA", "x", false); got != Hidden {
		t.Errorf("got %v", got)
	}
}
