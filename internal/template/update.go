package template

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	templatev1 "github.com/tsbup/tsbup/apis/template/v1"
)

// CheckUpdate refuses to change a parameter that is in [AnnotationFixedParameters],
// as an instance goes from one form of its template to another, or to the same.
// A database reads its name once: a new one would reach the Secret and not the server.
func CheckUpdate(from, to *templatev1.Template, before, after Options) error {
	var changed []string
	for _, p := range to.Parameters {
		i := slices.IndexFunc(from.Parameters, func(old templatev1.Parameter) bool { return old.Name == p.Name })
		if i >= 0 && listed(to, AnnotationFixedParameters, p.Name) && settledValue(from.Parameters[i], before) != settledValue(p, after) {
			changed = append(changed, p.Name)
		}
	}
	if len(changed) == 0 {
		return nil
	}
	return fmt.Errorf("%s cannot be changed once the instance exists: go back to what it was provisioned with, or provision another",
		strings.Join(changed, ", "))
}

// Renewable reports whether a generated value that was lost may be generated again, as [AnnotationRenewableParameters] says.
func Renewable(t *templatev1.Template, parameter string) bool {
	return listed(t, AnnotationRenewableParameters, parameter)
}

func listed(t *templatev1.Template, annotation, parameter string) bool {
	return slices.Contains(strings.Fields(strings.ReplaceAll(t.Annotations[annotation], ",", " ")), parameter)
}

// settledValue returns p's value in an instance that exists, where a blank keeps what was generated.
func settledValue(p templatev1.Parameter, options Options) string {
	given, ok := options.Parameters[p.Name]
	if value := cmp.Or(given, options.Generated[p.Name]); ok || value != "" {
		return value
	}
	return p.Value
}
