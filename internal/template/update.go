package template

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	templatev1 "github.com/tsbup/tsbup/apis/template/v1"
)

// CheckUpdate refuses to change a parameter that t lists in [AnnotationFixedParameters].
// A database reads its password once: a new one would reach the Secret and not the server.
func CheckUpdate(t *templatev1.Template, before, after Options) error {
	fixed := strings.Fields(strings.ReplaceAll(t.Annotations[AnnotationFixedParameters], ",", " "))
	var changed []string
	for _, p := range t.Parameters {
		if slices.Contains(fixed, p.Name) && settledValue(p, before) != settledValue(p, after) {
			changed = append(changed, p.Name)
		}
	}
	if len(changed) == 0 {
		return nil
	}
	return fmt.Errorf("%s cannot be changed once the instance exists: go back to what it was provisioned with, or provision another",
		strings.Join(changed, ", "))
}

// settledValue returns p's value in an instance that exists, where a blank keeps what was generated.
func settledValue(p templatev1.Parameter, options Options) string {
	given, ok := options.Parameters[p.Name]
	if value := cmp.Or(given, options.Generated[p.Name]); ok || value != "" {
		return value
	}
	return p.Value
}
