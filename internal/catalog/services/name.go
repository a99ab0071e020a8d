package services

import (
	"fmt"
	"strings"

	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/tsbup/tsbup/internal/failure"
)

// NameError is the refusal of a name that Kubernetes would not take.
type NameError struct {
	// Kind is what would have had the name, such as "instance".
	Kind, Name, Problem string
}

func (e *NameError) Error() string {
	return fmt.Sprintf("%.70q is not a valid %s name: %s", e.Name, e.Kind, e.Problem)
}

func checkName(kind, name string) error {
	var problem string
	switch {
	case name == "":
		problem = "a name is required"
	case len(name) > validation.DNS1123SubdomainMaxLength:
		problem = fmt.Sprintf("use at most %d characters", validation.DNS1123SubdomainMaxLength)
	case len(validation.IsDNS1123Subdomain(name)) == 0:
		return nil
	case strings.Trim(name, "abcdefghijklmnopqrstuvwxyz0123456789-.") == "":
		problem = "put a letter or digit at each end, and on each side of a '.'"
	default:
		problem = "use lower-case letters, digits and '-', starting and ending with a letter or digit"
	}
	return failure.Usage(&NameError{kind, name, problem})
}

// TakenError is the refusal of a binding whose name, or whose Secret's, something else has.
type TakenError struct {
	// Kind is "binding" or "Secret", and Detail tells whose it is.
	Kind, Name, Detail string
}

func (e *TakenError) Error() string {
	return fmt.Sprintf("%s %s %s, %s", e.Kind, e.Name, ErrExists, e.Detail)
}

func (e *TakenError) Unwrap() error { return ErrExists }
