package services

import (
	"fmt"
	"testing"
)

func TestEditsShowNoSecretValue(t *testing.T) {
	from := map[string]any{"MEMORY": "1Gi", "PASSWORD": "old", "SAME": 1, "login": map[string]any{"token": "old"}}
	to := map[string]any{"PASSWORD": "new", "SAME": 1, "login": map[string]any{"token": "new"}}
	const want = `[MEMORY from 1Gi to the default PASSWORD login from {"token":"<hidden>"} to {"token":"<hidden>"}]`
	if got := fmt.Sprint(parameterEdits(schema{}, from, to)); got != want {
		t.Errorf("got %s", got)
	}
}
