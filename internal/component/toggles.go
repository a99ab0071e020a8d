package component

import (
	"slices"
	"strings"

	"github.com/tsbup/tsbup/internal/failure"
)

// Toggles says which components to turn on or off. One that it lacks stays as it is.
type Toggles map[string]bool

// ParseToggles reads lists of components to enable and to disable, and adds what
// follows from them. As for "oc cluster up", enable also takes "*" and "-NAME".
func ParseToggles(enable, disable []string) (Toggles, error) {
	toggles := Toggles{}
	var on, off []string
	for _, word := range words(enable) {
		if name, minus := strings.CutPrefix(word, "-"); minus {
			off = append(off, name)
		} else {
			on = append(on, word)
		}
	}
	off = append(off, words(disable)...)

	// "*" is the weakest wish, so it contradicts nothing.
	if slices.Contains(on, "*") && slices.Contains(off, "*") {
		return nil, failure.Usagef("cannot both enable and disable every component")
	}
	for _, c := range All() {
		if c.Default && slices.Contains(on, "*") || slices.Contains(off, "*") {
			toggles[c.Name] = slices.Contains(on, "*")
		}
	}
	for _, name := range slices.Concat(on, off) {
		if names := Names(All()); name != "*" && !slices.Contains(names, name) {
			err := failure.Suggest(failure.Usagef("unknown component %q", name), name, names)
			return nil, failure.Hint(err, "the components are %s", strings.Join(names, ", "))
		}
	}

	for _, c := range All() {
		for _, needed := range chain(c.Name) {
			switch wanted, refused := slices.Contains(on, c.Name), slices.Contains(off, needed); {
			case wanted && refused && needed == c.Name:
				return nil, failure.Usagef("cannot both enable and disable %s", needed)
			case wanted && refused:
				return nil, failure.Hint(failure.Usagef("cannot enable %s and disable %s, which it needs", c.Name, needed), "leave one of the two out")
			case wanted:
				toggles[needed] = true
			case refused:
				toggles[c.Name] = false
			}
		}
	}
	return toggles, nil
}

// Apply returns the components that are on afterwards, given those that are on now.
func (t Toggles) Apply(enabled []string) []string {
	return slices.DeleteFunc(Names(All()), func(name string) bool {
		on, toggled := t[name]
		return !on && (toggled || !slices.Contains(enabled, name))
	})
}

// chain returns name and all that it needs.
func chain(name string) []string {
	for _, c := range All() {
		if c.Name == name {
			return append(chain(c.Needs), name)
		}
	}
	return nil
}

func words(lists []string) []string {
	return strings.Fields(strings.ReplaceAll(strings.Join(lists, ","), ",", " "))
}
