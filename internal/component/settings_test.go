package component

import "testing"

func TestOnlyAnOlderVersionIsRefused(t *testing.T) {
	for _, c := range []struct {
		saved, next string
		refused     bool
	}{
		{"v1.2.0", "v1.10.0", false},
		{"v1.2.0", "v1.2.0+dirty", false},
		{"v1.10.0", "v1.2.0", true},
		{"v1.2.0", "v1.2.0-rc.1", true},
		{"v0.0.0-20300102000000-abcdef123456", "v0.0.0-20300101000000-fedcba123456", true},
		{"v0.0.0-dev", "v0.0.0-20300101000000-fedcba123456", false},
		{"v1.2.0", "v0.0.0-dev", true},
	} {
		if err := (Settings{Version: c.saved}).CheckUpgrade(c.next); (err != nil) != c.refused {
			t.Errorf("%+v: got %v", c, err)
		}
	}
}
