//go:build integration

package controller_test

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/tsbup/tsbup/internal/catalog/controller"
	"github.com/tsbup/tsbup/internal/testing/osbtest"
	"github.com/tsbup/tsbup/internal/testing/testenv"
)

func TestTheCatalogIsCalledDirectlyOnlyWhileThatWorks(t *testing.T) {
	var closed, loseAnswer atomic.Bool
	var directWrites atomic.Int32
	closed.Store(true)
	alone(t)(controller.Options{CatalogHost: catalog.Options.Address}, through(func(r *http.Request, next http.RoundTripper) (*http.Response, error) {
		switch {
		case r.URL.Host != catalog.Options.Address:
			return next.RoundTrip(r)
		case closed.Load():
			return nil, errors.New("no route to host")
		}
		resp, err := next.RoundTrip(r)
		if err == nil && resp.StatusCode == http.StatusOK && strings.HasSuffix(r.URL.Path, "/status") {
			directWrites.Add(1)
			if strings.Contains(r.URL.Path, "/servicebindings/") && loseAnswer.Swap(false) {
				resp.Body.Close()
				return nil, errors.New("connection reset")
			}
		}
		return resp, err
	}))
	f, orders := newFixture(t).register(), 0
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
	awaitDirect()

	closed.Store(true)
	order()
	f.equal("provisions", f.count(osbtest.Provision), orders+1)
}
