package server

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"

	"k8s.io/apimachinery/pkg/util/validation"

	templatev1 "github.com/tsbup/tsbup/apis/template/v1"
	"github.com/tsbup/tsbup/internal/osb"
	"github.com/tsbup/tsbup/internal/templatebroker/instance"
	"github.com/tsbup/tsbup/internal/templatebroker/offering"
)

const (
	// maxBodySize is in bytes.
	maxBodySize = 2 << 20
	// maxIDLength is the specification's advice for any string.
	maxIDLength = 255
)

func decode(r *http.Request, body any) error {
	decoder := json.NewDecoder(r.Body)
	decoder.UseNumber()
	err := decoder.Decode(body)
	if _, ok := errors.AsType[*http.MaxBytesError](err); ok {
		return &refusal{status: http.StatusRequestEntityTooLarge, text: fmt.Sprintf("the request's body is over the limit of %d bytes", maxBodySize)}
	}
	if err != nil {
		return badRequest("read the request's body: %v", err)
	}
	return nil
}

// refOf returns the instance that a request names. An empty namespace stands for any.
func refOf(r *http.Request, namespace string) (instance.Ref, error) {
	ref := instance.Ref{ID: r.PathValue("instance"), Namespace: namespace}
	if max(len(ref.ID), len(r.PathValue("binding"))) > maxIDLength {
		return ref, badRequest("an ID may have at most %d bytes", maxIDLength)
	}
	if namespace != "" && len(validation.IsDNS1123Label(namespace)) > 0 {
		return ref, badRequest("%q is not the name of a namespace", namespace)
	}
	return ref, nil
}

// optionalUser returns the originating identity, or nil if the platform acts for itself.
func optionalUser(r *http.Request) (*templatev1.Requester, error) {
	header := r.Header.Get(osb.HeaderOriginatingIdentity)
	if header == "" {
		return nil, nil
	}
	identity, err := osb.ParseIdentity(header)
	if err != nil {
		return nil, badRequest("%v", err)
	}
	return new(templatev1.Requester(identity)), nil
}

func requiredUser(r *http.Request) (templatev1.Requester, error) {
	user, err := optionalUser(r)
	if user == nil {
		return templatev1.Requester{}, cmp.Or(err, badRequest("the header %s is missing, and this broker acts only as the user who asks", osb.HeaderOriginatingIdentity))
	}
	return *user, nil
}

func checkAsync(r *http.Request) error {
	if r.URL.Query().Get(osb.QueryAcceptsIncomplete) != "true" {
		return &refusal{http.StatusUnprocessableEntity, osb.CodeAsyncRequired, "this broker works asynchronously: send accepts_incomplete=true"}
	}
	return nil
}

func checkPlan(serviceID, planID string) error {
	switch {
	case serviceID == "" || planID == "":
		return badRequest("service_id and plan_id are required")
	case planID != offering.PlanID(serviceID):
		return badRequest("service %s has no plan %s", serviceID, planID)
	}
	return nil
}

// checkDeletion wants the query that the specification requires, but nothing
// of its values: no mistake in them should keep an instance alive.
func checkDeletion(r *http.Request) error {
	if query := r.URL.Query(); query.Get(osb.QueryServiceID) == "" || query.Get(osb.QueryPlanID) == "" {
		return badRequest("service_id and plan_id are required")
	}
	return nil
}

func checkMaintenance(info *osb.MaintenanceInfo) error {
	if info != nil {
		return &refusal{http.StatusUnprocessableEntity, osb.CodeMaintenanceInfoConflict, "this broker's plans have no maintenance_info"}
	}
	return nil
}

// asText gives parameters as a template takes them. A value that is no string
// counts as its JSON, which "${{NAME}}" turns back, and null as not given.
func asText(parameters map[string]any) map[string]string {
	texts := make(map[string]string, len(parameters))
	for name, value := range parameters {
		switch value := value.(type) {
		case nil:
		case string:
			texts[name] = value
		default:
			data, _ := json.Marshal(value) // It came from JSON.
			texts[name] = string(data)
		}
	}
	return texts
}

func asAny(texts map[string]string) map[string]any {
	values := make(map[string]any, len(texts))
	for name, text := range texts {
		values[name] = text
	}
	return values
}
