//go:build integration

package controller_test

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/tsbup/tsbup/internal/catalog/controller"
	"github.com/tsbup/tsbup/internal/testing/osbtest"
	"github.com/tsbup/tsbup/internal/testing/testenv"
)

func TestTheCatalogIsCalledDirectlyOnlyWhileThatWorks(t *testing.T) {
	var closed, unauthorized, loseAnswer atomic.Bool
	var directWrites atomic.Int32
	closed.Store(true)
	f, orders := newFixture(t), 0
	alone(t)(controller.Options{CatalogHost: catalog.Options.Address}, through(func(r *http.Request, next http.RoundTripper) (*http.Response, error) {
		switch {
		case r.URL.Host != catalog.Options.Address:
			return next.RoundTrip(r)
		case closed.Load():
			return nil, errors.New("no route to host")
		case unauthorized.Load():
			return &http.Response{StatusCode: http.StatusUnauthorized, Status: "401 Unauthorized", Body: http.NoBody}, nil
		}
		resp, err := next.RoundTrip(r)
		if err == nil && resp.StatusCode == http.StatusOK && strings.HasSuffix(r.URL.Path, "/status") {
			directWrites.Add(1)
			if strings.Contains(r.URL.Path, "/servicebindings/") && f.count(osbtest.Bind) > 0 && loseAnswer.Swap(false) {
				resp.Body.Close()
				return nil, errors.New("connection reset")
			}
		}
		return resp, err
	}))
	f.register()
	order := func() {
		orders++
		f.provision(f.instance(fmt.Sprint("db", orders)))
	}
	awaitDirect := func() {
		before := directWrites.Load()
		testenv.Eventually(t, func(context.Context) error {
			if order(); directWrites.Load() == before {
				return errors.New("no status has been written directly")
			}
			return nil
		})
	}

	f.provision(f.instance("db"))
	closed.Store(false)
	awaitDirect()

	loseAnswer.Store(true)
	f.bind(f.binding("app"))
	f.equal("an answer is still to be lost", loseAnswer.Load(), false)
	f.equal("binds", f.count(osbtest.Bind), 1)

	for _, fault := range []*atomic.Bool{&closed, &unauthorized} {
		awaitDirect()
		fault.Store(true)
		order()
		fault.Store(false)
	}
	f.equal("provisions", f.count(osbtest.Provision), orders+1)
}

func TestAServerThatTheClusterDoesNotTrustIsNotCalled(t *testing.T) {
	var hangUps atomic.Int32
	impostor := httptest.NewUnstartedServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		t.Errorf("it was sent %s %s", r.Method, r.URL)
	}))
	impostor.Config.ConnState = func(_ net.Conn, state http.ConnState) {
		if state == http.StateClosed {
			hangUps.Add(1)
		}
	}
	impostor.StartTLS()
	t.Cleanup(impostor.Close)

	alone(t)(controller.Options{CatalogHost: impostor.Listener.Addr().String()}, catalog.ControllerConfig)
	testenv.Eventually(t, func(context.Context) error {
		if hangUps.Load() == 0 {
			return errors.New("the controller has not tried it")
		}
		return nil
	})
	f := newFixture(t).register()
	f.provision(f.instance("db"))
}
