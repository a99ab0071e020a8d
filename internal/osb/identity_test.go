package osb

import (
	"testing"

	"github.com/google/go-cmp/cmp"
)

func FuzzParsedIdentityHasAUserAndSurvivesEncoding(f *testing.F) {
	f.Add(Identity{Username: "alice", Groups: []string{"dev"}}.Header())
	f.Add("kubernetes e30=")
	f.Add("cloudfoundry e30=")
	f.Fuzz(func(t *testing.T, header string) {
		identity, err := ParseIdentity(header)
		if err != nil {
			return
		}
		again, err := ParseIdentity(identity.Header())
		if diff := cmp.Diff(identity, again); identity.Username == "" || err != nil || diff != "" {
			t.Errorf("%+v: %v\n%s", identity, err, diff)
		}
	})
}
