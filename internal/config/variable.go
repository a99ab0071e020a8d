package config

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"k8s.io/client-go/util/jsonpath"

	"github.com/tsbup/tsbup/internal/failure"
)

// IsPattern reports whether a value of a service's env is a pattern over the binding's keys, and not one of them.
func IsPattern(value string) bool { return strings.Contains(value, "{.") }

// Variable returns the value of one of the variables of a service's env, given its credentials. Its errors quote none.
func Variable(service, name, wanted string, credentials map[string]string) (string, error) {
	if value, ok := credentials[wanted]; ok {
		return value, nil
	}
	keys := slices.Sorted(maps.Keys(credentials))
	known := fmt.Sprintf("the keys of service %s are: %s", service, strings.Join(keys, ", "))
	if !IsPattern(wanted) {
		err := failure.Usagef("%s asks for key %q, but %s", name, wanted, known)
		if _, near := failure.Nearest(wanted, keys); near {
			return "", failure.Suggest(err, wanted, keys)
		}
		return "", failure.Hint(err, environmentHint)
	}

	pattern := jsonpath.New(name)
	var value strings.Builder
	if pattern.Parse(wanted) != nil || pattern.Execute(&value, credentials) != nil {
		return "", failure.Usagef("%s asks for %q, but %s", name, wanted, known)
	}
	return value.String(), nil
}

func checkPattern(value string) error {
	if !IsPattern(value) {
		return nil
	}
	return jsonpath.New("").Parse(value)
}
