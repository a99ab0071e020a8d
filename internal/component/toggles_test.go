package component

import (
	"slices"
	"strings"
	"testing"

	"github.com/tsbup/tsbup/internal/failure"
)

// Since each component needs the one before it, a cluster has the first so many.
func TestEveryCombinationOfTogglesIsRefusedOrConsistent(t *testing.T) {
	names := Names(Defaults())
	for combination := range 1 << (2 * len(names)) {
		var enable, disable []string
		atLeast, atMost := 0, len(names)
		for i, name := range names {
			if combination>>i&1 == 1 {
				enable, atLeast = append(enable, name), i+1
			}
			if combination>>(i+len(names))&1 == 1 {
				disable, atMost = append(disable, name), min(atMost, i)
			}
		}
		toggles, err := ParseToggles(enable, disable)
		if refused := failure.Status(err) == failure.StatusUsage; refused != (atLeast > atMost) {
			t.Errorf("enable %v, disable %v: got %v", enable, disable, err)
		}
		for had := 0; had <= len(names) && err == nil; had++ {
			if got, want := toggles.Apply(names[:had]), names[:min(max(had, atLeast), atMost)]; !slices.Equal(got, want) {
				t.Errorf("enable %v, disable %v, from %v: got %v, want %v", enable, disable, names[:had], got, want)
			}
		}
	}
}

func TestStarAndMinusAreTakenAsByOC(t *testing.T) {
	for _, c := range []struct{ enable, disable, want string }{
		{"*", "", Catalog + " " + Broker + " " + Starters},
		{"*,-" + Starters, "", Catalog + " " + Broker},
		{"*", Broker, Catalog},
		{Broker, "*", Catalog + " " + Broker},
		{"-*", "", ""},
	} {
		toggles, err := ParseToggles([]string{c.enable}, []string{c.disable})
		if got := strings.Join(toggles.Apply([]string{Catalog}), " "); err != nil || got != c.want {
			t.Errorf("%+v: got %q, %v", c, got, err)
		}
	}
}

func FuzzTogglesNeverLeaveAComponentWithoutWhatItNeeds(f *testing.F) {
	f.Add("*,-"+Broker, "")
	f.Add(Starters+" ,", "*")
	f.Fuzz(func(t *testing.T, enable, disable string) {
		toggles, err := ParseToggles([]string{enable}, []string{disable})
		names := Names(Defaults())
		for had := 0; had <= len(names) && err == nil; had++ {
			if got := toggles.Apply(names[:had]); !slices.Equal(got, names[:len(got)]) {
				t.Errorf("from %v: got %v", names[:had], got)
			}
		}
	})
}
