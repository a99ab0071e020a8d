//go:build integration

package server

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/client-go/rest"

	"github.com/tsbup/tsbup/internal/testing/testenv"
)

// tap stands between a broker and the API server.
type tap func(r *http.Request, next http.RoundTripper) (*http.Response, error)

type tapped struct {
	tap
	next http.RoundTripper
}

func (t tapped) RoundTrip(r *http.Request) (*http.Response, error) { return t.tap(r, t.next) }

func newPod(t *testing.T, tap tap, namespaces ...string) http.Handler {
	cluster := rest.CopyConfig(account)
	cluster.Wrap(func(next http.RoundTripper) http.RoundTripper { return tapped{tap, next} })
	pod, err := newHandler(t.Context(), cluster, settings(append(namespaces, "templates")...))
	must(t, err)
	return pod
}

// atEveryWrite runs a scenario once for each write that its doomed platform's
// pod makes. The pod dies as that write succeeds, before it hears so.
func atEveryWrite(t *testing.T, scenario func(p, doomed platform)) {
	p := newPlatform(t, "settings")
	var writesLeft atomic.Int32
	writesLeft.Store(1)
	errDead := errors.New("killed")
	pod := newPod(t, func(r *http.Request, next http.RoundTripper) (*http.Response, error) {
		if writesLeft.Load() == 0 {
			return nil, errDead
		}
		response, err := next.RoundTrip(r)
		write := r.Method != http.MethodGet && strings.Contains(r.URL.Path, p.namespace) && !r.URL.Query().Has("dryRun")
		if err == nil && write && writesLeft.Add(-1) == 0 {
			response.Body.Close()
			return nil, errDead
		}
		return response, err
	})
	for n := int32(1); ; n++ {
		writesLeft.Store(n)
		p = p.another("settings")
		doomed := p
		doomed.pod = pod
		scenario(p, doomed)

		if started := p.deprovision(); started.status != http.StatusGone {
			p.await(started).is(http.StatusGone)
		}
		equal(t, p.contents(), "")
		if writesLeft.Load() > 0 {
			t.Logf("killed at each of %d writes", n-1)
			equal(t, n > 4, true)
			return
		}
	}
}

func TestAProvisionThatWasKilledIsFinishedWithTheSamePassword(t *testing.T) {
	atEveryWrite(t, func(p, doomed platform) {
		doomed.provision(nil)
		var password string
		if strings.Contains(p.contents(), "mine-secret") {
			password = string(get[corev1.Secret](p, "mine-secret").Data["password"])
		}
		if again := p.provision(nil); again.status != http.StatusOK {
			p.succeeds(again)
		}
		equal(t, p.contents(), settingsContents)
		p.succeeds(p.update(params{"COLOR": "blue"}))
		if password != "" {
			equal(t, p.bind().Credentials["password"], password)
		}
	})
}

func TestAProvisionThatWasKilledLeavesNoOrphan(t *testing.T) {
	atEveryWrite(t, func(p, doomed platform) {
		doomed.provision(nil)
		p.await(p.as("").deprovision()).is(http.StatusGone)
		equal(t, p.contents(), "")
	})
}

func TestAnUpdateThatWasKilledIsFinished(t *testing.T) {
	atEveryWrite(t, func(p, doomed platform) {
		p.succeeds(p.provision(nil))
		password := p.bind().Credentials["password"]
		change := params{"COLOR": "blue", "SUFFIX": "other"}
		doomed.update(change)
		p.succeeds(p.update(change))
		credentials := p.bind().Credentials
		equal(t, credentials["color"]+credentials["password"], "blue"+password)
		equal(t, p.contents(), strings.Replace(settingsContents, "mine-extra", "mine-other", 1))
	})
}

func TestADeprovisionThatWasKilledIsFinished(t *testing.T) {
	atEveryWrite(t, func(p, doomed platform) {
		p.succeeds(p.provision(nil))
		doomed.deprovision()
		if again := p.deprovision(); again.status != http.StatusGone {
			p.await(again).is(http.StatusGone)
		}
		equal(t, p.contents(), "")
	})
}

func TestAnInstancesLifeNeedsNoListOfInstances(t *testing.T) {
	p := newPlatform(t, "settings")
	var lists atomic.Int32
	p.pod = newPod(t, func(r *http.Request, next http.RoundTripper) (*http.Response, error) {
		if r.Method == http.MethodGet && strings.HasSuffix(r.URL.Path, "/templateinstances") && !r.URL.Query().Has("watch") {
			lists.Add(1)
		}
		return next.RoundTrip(r)
	})
	lists.Store(0)
	p.succeeds(p.provision(nil))
	p.bind().is(http.StatusCreated)
	equal(t, lists.Load(), 0)

	// The other calls do not tell the namespace, and need the index to have caught up.
	testenv.Eventually(t, func(context.Context) error {
		p.call(http.MethodGet, "", nil).is(http.StatusOK)
		if n := lists.Swap(0); n > 0 {
			return fmt.Errorf("%d lists", n)
		}
		return nil
	})
	p.call(http.MethodDelete, "/service_bindings/b", nil).is(http.StatusOK)
	p.deprovisions()
	equal(t, lists.Load(), 0)
}

func TestARepeatedProvisionIsKnownByAPodWhoseIndexLags(t *testing.T) {
	p := newPlatform(t, "settings")
	p.succeeds(p.provision(params{"COLOR": "blue"}))
	password := p.bind().Credentials["password"]

	p.pod = newPod(t, func(r *http.Request, next http.RoundTripper) (*http.Response, error) {
		if strings.HasSuffix(r.URL.Path, "/v1/templateinstances") {
			r = r.Clone(r.Context())
			r.URL.RawQuery += "&labelSelector=on-no-instance"
		}
		return next.RoundTrip(r)
	})
	p.provision(params{"COLOR": "blue"}).is(http.StatusOK)
	p.provision(params{"COLOR": "red"}).is(http.StatusConflict)
	equal(t, p.bind().Credentials["password"], password)
}
