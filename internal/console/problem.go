package console

import (
	"errors"

	"github.com/tsbup/tsbup/internal/catalog/services"
	"github.com/tsbup/tsbup/internal/failure"
)

// problem is an error, for the page.
type problem struct {
	Message string   `json:"message"`
	Hints   []string `json:"hints,omitempty"`
	// Outage is true if the fault is not the request's, and so ends when the cluster is back.
	Outage bool `json:"outage,omitempty"`
	// Mistakes is the same error, field by field, if a form's request was refused.
	Mistakes *mistakes `json:"mistakes,omitempty"`
}

func problemOf(err error) *problem {
	explained := services.Explain(err)
	// Explain has words of its own only for a cluster or a catalog that is not there.
	return &problem{Message: explained.Error(), Hints: failure.Hints(explained), Outage: explained.Error() != err.Error()}
}

// mistakes are what is wrong with the fields of a form.
type mistakes struct {
	Name       string            `json:"name,omitempty"`
	Binding    string            `json:"binding,omitempty"`
	Parameters map[string]string `json:"parameters,omitempty"`
	// Problem is whatever no field is to blame for.
	Problem *problem `json:"problem,omitempty"`
}

// blame puts each of the errors that err joins beside its field, and reports whether any has one.
func (m *mistakes) blame(err error) (placed bool) {
	var (
		joined    interface{ Unwrap() []error }
		name      *services.NameError
		taken     *services.TakenError
		parameter *services.ParameterError
	)
	switch {
	case err == nil:
		return false
	case errors.As(err, &joined):
		for _, err := range joined.Unwrap() {
			placed = m.blame(err) || placed
		}
		return placed
	case errors.As(err, &name) && name.Kind == "instance":
		m.Name = name.Problem
	case errors.As(err, &name):
		m.Binding = name.Problem
	case errors.As(err, &taken):
		m.Binding = taken.Error()
	case errors.As(err, &parameter):
		if m.Parameters == nil {
			m.Parameters = map[string]string{}
		}
		m.Parameters[parameter.Name] = parameter.Problem
	default:
		m.Problem = problemOf(err)
		return false
	}
	return true
}
