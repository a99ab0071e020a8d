package data

import (
	"strings"
	"testing"
)

func TestASnapshotsNameIsCheckedBeforeTheClusterIsAsked(t *testing.T) {
	for _, name := range []string{"", "-a", "a b", strings.Repeat("é", 64)} {
		if _, err := new(Client).Save(t.Context(), name, nil, false); err == nil || !strings.Contains(err.Error(), "cannot name a snapshot") {
			t.Errorf("%q: got %v", name, err)
		}
	}
}
