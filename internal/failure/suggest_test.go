package failure

import "testing"

func TestNearestOffersOnlyPlausibleSlips(t *testing.T) {
	candidates := []string{"postgresql", "redis", "mariadb"}
	for word, want := range map[string]string{
		"postgres": "postgresql", "post": "postgresql", "Reddis": "redis", "kafka": "", "x": "", "": "",
	} {
		if got, _ := Nearest(word, candidates); got != want {
			t.Errorf("Nearest(%q) = %q, want %q", word, got, want)
		}
	}
}
