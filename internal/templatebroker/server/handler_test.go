//go:build integration

package server

import (
	"fmt"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"

	"golang.org/x/sync/errgroup"

	templatev1 "github.com/tsbup/tsbup/apis/template/v1"
	"github.com/tsbup/tsbup/internal/osb"
)

func TestAMalformedRequestGetsTheSpecificationsStatus(t *testing.T) {
	p := newPlatform(t, "settings")
	header := func(name, value string) answer {
		r := p.request(http.MethodPut, p.path(""), p.body(nil))
		r.Header.Set(name, value)
		return p.send(r)
	}
	body := func(edit func(*osb.ProvisionRequest)) answer {
		body := p.body(nil)
		edit(&body)
		return p.call(http.MethodPut, "", body)
	}
	bare := "/service_instances/" + p.id

	header(osb.HeaderVersion, "").is(http.StatusBadRequest, osb.HeaderVersion)
	header(osb.HeaderVersion, "1.17").is(http.StatusPreconditionFailed)
	header(osb.HeaderVersion, "2.6").is(http.StatusPreconditionFailed)
	header(osb.HeaderOriginatingIdentity, "").is(http.StatusBadRequest, osb.HeaderOriginatingIdentity)
	header(osb.HeaderOriginatingIdentity, "cloudfoundry e30=").is(http.StatusBadRequest, "platform")
	body(func(b *osb.ProvisionRequest) { b.PlanID = "other" }).is(http.StatusBadRequest, "no plan")
	body(func(b *osb.ProvisionRequest) { b.ServiceID = "" }).is(http.StatusBadRequest, "service_id")
	body(func(b *osb.ProvisionRequest) { b.Context = osb.Context{} }).is(http.StatusBadRequest, "context")
	body(func(b *osb.ProvisionRequest) { b.Context.Namespace = "../x" }).is(http.StatusBadRequest, "namespace")
	body(func(b *osb.ProvisionRequest) { b.SpaceGUID = strings.Repeat("x", maxBodySize) }).is(http.StatusRequestEntityTooLarge, "limit")
	equal(t, body(func(b *osb.ProvisionRequest) { b.MaintenanceInfo = &osb.MaintenanceInfo{Version: "1.0.0"} }).Error, osb.CodeMaintenanceInfoConflict)
	p.call(http.MethodPut, "", "no object").is(http.StatusBadRequest)
	p.call(http.MethodPut, strings.Repeat("x", maxIDLength), p.body(nil)).is(http.StatusBadRequest, "at most")
	p.call(http.MethodGet, "/other", nil).is(http.StatusNotFound)
	p.send(p.request(http.MethodDelete, bare+"?accepts_incomplete=true", nil)).is(http.StatusBadRequest, "plan_id")
	for _, method := range []string{http.MethodPut, http.MethodPatch, http.MethodDelete} {
		equal(t, p.send(p.request(method, bare, p.body(nil))).is(http.StatusUnprocessableEntity).Error, osb.CodeAsyncRequired)
	}
	equal(t, p.contents(), "")

	equal(t, header(osb.HeaderRequestIdentity, "r-1").is(http.StatusAccepted).header.Get(osb.HeaderRequestIdentity), "r-1")
}

func (p platform) catalog() map[string]osb.Service {
	services := map[string]osb.Service{}
	for _, service := range p.send(p.request(http.MethodGet, "/catalog", nil)).is(http.StatusOK).Services {
		services[service.Name] = service
	}
	return services
}

func TestABrokenTemplateSaysSoAndHidesNoOther(t *testing.T) {
	p := newPlatform(t, "settings")
	services := p.catalog()
	equal(t, strings.HasPrefix(services["broken"].Description, "Cannot run: "), true)
	equal(t, services["settings"].ID, p.service)
	equal(t, services["settings"].Bindable, true)
	equal(t, services["silent"].Bindable, false)
}

func TestAListingOfAThousandTemplatesReadsOnlyThoseThatChanged(t *testing.T) {
	const count = 1000
	p := newPlatform(t, "settings")
	model := get[templatev1.Template](platform{t: t, namespace: "templates"}, "silent")
	var group errgroup.Group
	group.SetLimit(4)
	for i := range count {
		template := model.DeepCopy()
		template.ObjectMeta = p.named(fmt.Sprint("t", i))
		group.Go(func() error { return env.Client.Create(t.Context(), template) })
	}
	must(t, group.Wait())

	var reads atomic.Int32
	p.pod = newPod(t, func(r *http.Request, next http.RoundTripper) (*http.Response, error) {
		if strings.Contains(r.URL.Path, p.namespace+"/templates/") {
			reads.Add(1)
		}
		return next.RoundTrip(r)
	}, p.namespace)
	equal(t, len(p.catalog()) > count, true)
	equal(t, reads.Swap(0), count)

	changed := get[templatev1.Template](p, "t1")
	changed.Annotations = map[string]string{"description": "new"}
	must(t, env.Client.Update(t.Context(), changed))
	must(t, env.Client.Delete(t.Context(), get[templatev1.Template](p, "t2")))
	services := p.catalog()
	equal(t, services["t1"].Description, "new")
	equal(t, services["t2"].ID, "")
	equal(t, reads.Load(), 1)
}
