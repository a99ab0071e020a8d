//go:build integration

package server

import (
	"encoding/base64"
	"fmt"
	"net/http"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/tsbup/tsbup/internal/osb"
)

func TestABindingIsMadeFetchedAndForgotten(t *testing.T) {
	const binding = "/service_bindings/b"
	p := newPlatform(t, "settings")
	p.bind().is(http.StatusBadRequest, "no instance")
	p.succeeds(p.provision(params{"PASSWORD": "sesame"}))
	p.call(http.MethodGet, binding, nil).is(http.StatusNotFound)
	p.call(http.MethodPut, binding, p.body(params{"role": "reader"})).is(http.StatusBadRequest, "no parameters")

	want := map[string]string{"color": "red", "password": "sesame", "encoded": base64.StdEncoding.EncodeToString([]byte("sesame"))}
	for _, a := range []answer{
		p.bind().is(http.StatusCreated),
		p.bind().is(http.StatusOK),
		p.as("").call(http.MethodGet, binding, nil).is(http.StatusOK),
	} {
		equal(t, cmp.Diff(want, a.Credentials), "")
	}
	equal(t, p.call(http.MethodGet, binding+"/last_operation", nil).State, osb.StateSucceeded)

	p.call(http.MethodDelete, binding, nil).is(http.StatusOK)
	p.call(http.MethodDelete, binding, nil).is(http.StatusGone)
	p.another("settings").call(http.MethodDelete, binding, nil).is(http.StatusGone)
}

func TestABindingGetsHostAndPortFromTheService(t *testing.T) {
	p := newPlatform(t, "database")
	started := p.provision(nil)
	p.rollOut("db")
	p.succeeds(started)
	credentials := p.bind().Credentials
	equal(t, credentials["host"]+":"+credentials["port"], "db."+p.namespace+".svc:5432")
}

func TestABindingIsNeverEmpty(t *testing.T) {
	p := newPlatform(t, "silent")
	p.succeeds(p.provision(nil))
	p.bind().is(http.StatusBadRequest, "not bindable")
}

func TestAFirstBindingSeesWhatHasHappenedSinceTheProvision(t *testing.T) {
	updated := newPlatform(t, "settings")
	updated.succeeds(updated.provision(params{"PASSWORD": "old"}))
	updated.succeeds(updated.update(params{"PASSWORD": "new"}))
	equal(t, updated.bind().is(http.StatusCreated).Credentials["password"], "new")
	equal(t, fmt.Sprint(updated.call(http.MethodGet, "", nil).is(http.StatusOK).Parameters), "map[PASSWORD:new]")
	updated.deprovisions()

	deleted := updated.another("settings")
	deleted.succeeds(deleted.provision(nil))
	deleted.deprovisions()
	deleted.bind().is(http.StatusBadRequest, "no instance")
}
