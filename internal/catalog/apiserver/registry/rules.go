package registry

import "sigs.k8s.io/controller-runtime/pkg/client"

// rulesFor is what sets one family of kinds apart. Its create and update may be nil.
type rulesFor[T client.Object] struct {
	// create and update fill in defaults, and undo what the caller may not do.
	create func(c caller, obj T)
	update func(c caller, obj, old T)
	// summarize fills in the parts of the status that follow from the rest, at every write and
	// every read, so that an object which an older version stored has them too.
	summarize  func(obj T)
	columns    []column[T]
	categories []string
}

// rules is a [rulesFor] of any type, with no nil functions.
type rules = rulesFor[client.Object]

func (r rulesFor[T]) untyped() rules {
	untyped := rules{
		create: func(c caller, obj client.Object) {
			if r.create != nil {
				r.create(c, obj.(T))
			}
		},
		update: func(c caller, obj, old client.Object) {
			if r.update != nil {
				r.update(c, obj.(T), old.(T))
			}
		},
		summarize:  func(obj client.Object) { r.summarize(obj.(T)) },
		categories: r.categories,
	}
	for _, c := range r.columns {
		untyped.columns = append(untyped.columns, column[client.Object]{c.name, func(obj client.Object) string { return c.cell(obj.(T)) }})
	}
	return untyped
}

// keep gives a field its old value if the caller left it out.
func keep[T comparable](field *T, old T) {
	var zero T
	if *field == zero {
		*field = old
	}
}
