package connect

import (
	"testing"

	"github.com/google/go-cmp/cmp"
)

func TestSitesAreTheRoutesAndWebPortsOfTheNamespace(t *testing.T) {
	var got []string
	for _, site := range testResolver().sites() {
		got = append(got, site.URL(testPort(site.Target)))
	}
	want := []string{"http://localhost:27000/jobs", "http://localhost:20080", "https://localhost:20443"}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}
