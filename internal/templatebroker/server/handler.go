package server

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"strconv"
	"strings"

	"k8s.io/client-go/rest"
	"k8s.io/klog/v2"

	"github.com/tsbup/tsbup/internal/kube"
	"github.com/tsbup/tsbup/internal/osb"
	"github.com/tsbup/tsbup/internal/templatebroker/config"
	"github.com/tsbup/tsbup/internal/templatebroker/instance"
	"github.com/tsbup/tsbup/internal/templatebroker/offering"
)

// oldestMinorVersion is the first of the protocol's 2.x with asynchronous operations.
const oldestMinorVersion = 7

type broker struct {
	guard     *guard
	catalog   *offering.Catalog
	instances *instance.Manager
}

// reply is the answer to a request that was understood.
type reply struct {
	status int
	body   any
	// askAgain invites the platform's next poll at once.
	askAgain bool
}

// endpoint handles one call of the protocol.
type endpoint func(context.Context, *http.Request) (reply, error)

func newHandler(ctx context.Context, cluster *rest.Config, settings config.Config) (http.Handler, error) {
	c, err := kube.NewClient(cluster)
	if err != nil {
		return nil, err
	}
	instances, err := instance.NewManager(ctx, cluster)
	if err != nil {
		return nil, err
	}
	b := &broker{newGuard(c), offering.New(c, settings.TemplateNamespaces), instances}

	const (
		instancePath = "/v2/service_instances/{instance}"
		bindingPath  = instancePath + "/service_bindings/{binding}"
	)
	mux := http.NewServeMux()
	for pattern, endpoint := range map[string]endpoint{
		"GET /v2/catalog":                         b.listCatalog,
		"PUT " + instancePath:                     b.provision,
		"PATCH " + instancePath:                   b.update,
		"GET " + instancePath:                     b.fetchInstance,
		"DELETE " + instancePath:                  b.deprovision,
		"GET " + instancePath + "/last_operation": b.pollInstance,
		"PUT " + bindingPath:                      b.bind,
		"GET " + bindingPath:                      b.fetchBinding,
		"DELETE " + bindingPath:                   b.unbind,
		"GET " + bindingPath + "/last_operation":  b.pollBinding,
		"/":                                       unknownCall,
	} {
		mux.Handle(pattern, b.serve(endpoint))
	}
	// The calls are also served at the root, for clients whose URL cannot have a path.
	mux.Handle(config.BasePath+"/", http.StripPrefix(config.BasePath, mux))
	mux.HandleFunc("GET "+config.HealthPath, func(w http.ResponseWriter, _ *http.Request) { fmt.Fprintln(w, "ok") })
	return mux, nil
}

// serve wraps an endpoint in what all calls have in common.
func (b *broker) serve(endpoint endpoint) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		ctx := r.Context()
		r.Body = http.MaxBytesReader(w, r.Body, maxBodySize)
		var answer reply
		err := b.guard.admit(ctx, r)
		if err == nil {
			err = checkVersion(r.Header.Get(osb.HeaderVersion))
		}
		if err == nil {
			answer, err = endpoint(ctx, r)
		}
		if err != nil {
			answer = errorReply(err)
		}

		if answer.status >= http.StatusInternalServerError && ctx.Err() == nil {
			klog.ErrorS(err, "Request failed", "method", r.Method, "path", r.URL.Path)
		}
		klog.V(2).InfoS("Request", "method", r.Method, "path", r.URL.Path, "status", answer.status)

		header := w.Header()
		header.Set("Content-Type", "application/json")
		header.Set("Cache-Control", "no-store")
		header.Set(osb.HeaderVersion, osb.Version)
		if id := r.Header.Get(osb.HeaderRequestIdentity); id != "" {
			header.Set(osb.HeaderRequestIdentity, id)
		}
		if answer.status == http.StatusUnauthorized {
			header.Set("WWW-Authenticate", "Bearer")
		}
		if answer.askAgain {
			header.Set("Retry-After", "0")
		}
		w.WriteHeader(answer.status)
		_ = json.NewEncoder(w).Encode(answer.body) // A failure means that the caller has gone.
	}
}

func checkVersion(version string) error {
	if version == "" {
		return badRequest("the header %s is missing", osb.HeaderVersion)
	}
	major, minor, _ := strings.Cut(version, ".")
	if n, _ := strconv.Atoi(minor); major != "2" || n < oldestMinorVersion {
		return &refusal{status: http.StatusPreconditionFailed, text: fmt.Sprintf("this broker needs version 2.%d or a later 2.x of the API", oldestMinorVersion)}
	}
	return nil
}

func unknownCall(context.Context, *http.Request) (reply, error) {
	return reply{}, &refusal{status: http.StatusNotFound, text: "the Open Service Broker API has no such call"}
}

func (b *broker) listCatalog(ctx context.Context, _ *http.Request) (reply, error) {
	services, err := b.catalog.Services(ctx)
	return reply{status: http.StatusOK, body: osb.Catalog{Services: services}}, err
}

// refusal is an error with its place in the protocol.
type refusal struct {
	status     int
	code, text string
}

func (r *refusal) Error() string { return r.text }

func badRequest(format string, args ...any) error {
	return &refusal{status: http.StatusBadRequest, text: fmt.Sprintf(format, args...)}
}

// absentAs gives an absent instance or binding the status that the call at hand has for it.
func absentAs(status int, err error) error {
	if instance.Is(err, instance.Absent) {
		return &refusal{status: status, text: err.Error()}
	}
	return err
}

func errorReply(err error) reply {
	status, code := http.StatusInternalServerError, ""
	if r, ok := errors.AsType[*refusal](err); ok {
		status, code = r.status, r.code
	} else if r, ok := errors.AsType[*instance.Refusal](err); ok {
		switch r.Cause {
		case instance.Invalid:
			status = http.StatusBadRequest
		case instance.Denied:
			status = http.StatusForbidden
		case instance.Absent:
			status = http.StatusNotFound
		case instance.Taken:
			status = http.StatusConflict
		case instance.Busy:
			status, code = http.StatusUnprocessableEntity, osb.CodeConcurrencyError
		}
	}
	return reply{status: status, body: osb.ErrorResponse{Code: code, Description: err.Error()}}
}
