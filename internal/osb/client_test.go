package osb_test

import (
	"encoding/pem"
	"errors"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/go-logr/logr/funcr"
	"github.com/google/go-cmp/cmp"
	"k8s.io/klog/v2"

	"github.com/tsbup/tsbup/internal/osb"
	"github.com/tsbup/tsbup/internal/testing/osbtest"
)

var target = osb.Target{InstanceID: "i", ServiceID: "db-id", PlanID: "db-default-id"}

func newClient(t *testing.T, config osb.Config) *osb.Client {
	t.Helper()
	client, err := osb.NewClient(config)
	if err != nil {
		t.Fatal(err)
	}
	return client
}

func failure(t *testing.T, err error) *osb.Error {
	t.Helper()
	failure, ok := errors.AsType[*osb.Error](err)
	if !ok {
		t.Fatalf("got %v, want an *osb.Error", err)
	}
	return failure
}

func TestRequestsCarryCredentialsAndIdentity(t *testing.T) {
	for want, config := range map[string]osb.Config{
		"Basic bWU6cHc=": {Username: "me", Password: "pw"},
		"Bearer t":       {Token: "t"},
		"":               {},
	} {
		broker := osbtest.New(t)
		config.URL = broker.URL + "/"
		alice := osb.Identity{Username: "alice", Groups: []string{"dev"}, Extra: map[string][]string{"scope": {"a"}}}
		odd := osb.Target{InstanceID: "a/b c", User: &alice}
		if _, err := newClient(t, config).Provision(t.Context(), odd, osb.ProvisionRequest{}); err != nil {
			t.Fatal(err)
		}

		got := broker.Requests(osbtest.Provision)[0]
		if auth := got.Header.Get("Authorization"); auth != want {
			t.Errorf("Authorization is %q, want %q", auth, want)
		}
		if got.InstanceID != odd.InstanceID || got.Header.Get(osb.HeaderVersion) != osb.Version || got.Query.Get(osb.QueryAcceptsIncomplete) != "true" {
			t.Errorf("the broker got %+v", got)
		}
		user, err := osb.ParseIdentity(got.Header.Get(osb.HeaderOriginatingIdentity))
		if diff := cmp.Diff(alice, user); err != nil || diff != "" {
			t.Errorf("identity: %v\n%s", err, diff)
		}
	}
}

func TestOlderVersionIsFoundOnceAndRemembered(t *testing.T) {
	broker := osbtest.New(t)
	broker.Handle(osbtest.Catalog, func(r osbtest.Request) osbtest.Reply {
		if r.Header.Get(osb.HeaderVersion) != "2.13" {
			return osbtest.Reply{Status: http.StatusPreconditionFailed}
		}
		return osbtest.Reply{}
	})
	client := newClient(t, osb.Config{URL: broker.URL})
	for range 2 {
		if _, err := client.Catalog(t.Context()); err != nil {
			t.Fatal(err)
		}
	}
	var versions []string
	for _, r := range broker.Requests(osbtest.Catalog) {
		versions = append(versions, r.Header.Get(osb.HeaderVersion))
	}
	if diff := cmp.Diff([]string{"2.17", "2.16", "2.15", "2.14", "2.13", "2.13"}, versions); diff != "" {
		t.Error(diff)
	}

	broker.Always(osbtest.Catalog, osbtest.Reply{Status: http.StatusPreconditionFailed})
	if _, err := client.Catalog(t.Context()); failure(t, err).Status != http.StatusPreconditionFailed {
		t.Errorf("with no version in common: %v", err)
	}
}

func TestRedirectIsNotFollowed(t *testing.T) {
	broker, other := osbtest.New(t), osbtest.New(t)
	broker.Always(osbtest.Catalog, osbtest.Reply{Status: http.StatusTemporaryRedirect, Header: http.Header{"Location": {other.URL + "/v2/catalog"}}})
	_, err := newClient(t, osb.Config{URL: broker.URL, Token: "t"}).Catalog(t.Context())
	if !strings.Contains(failure(t, err).Error(), "redirect") || len(other.Requests(osbtest.Catalog)) > 0 {
		t.Errorf("got %v, and the other server got %v", err, other.Requests(osbtest.Catalog))
	}
}

func TestServerIsTrustedOnlyByItsCABundleOrOnRequest(t *testing.T) {
	server := httptest.NewTLSServer(osbtest.New(t).Handler())
	defer server.Close()
	bundle := string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw}))

	for _, config := range []osb.Config{{URL: server.URL, CABundle: bundle}, {URL: server.URL, InsecureSkipTLSVerify: true}} {
		if _, err := newClient(t, config).Catalog(t.Context()); err != nil {
			t.Error(err)
		}
	}
	if _, err := newClient(t, osb.Config{URL: server.URL}).Catalog(t.Context()); failure(t, err).Fault != osb.Unreachable {
		t.Errorf("with no bundle: %v", err)
	}
	if _, err := osb.NewClient(osb.Config{URL: server.URL, CABundle: "rubbish"}); err == nil {
		t.Error("a bundle with no certificate was accepted")
	}
}

func TestSilenceIsToldApartByWhetherTheRequestLeft(t *testing.T) {
	closed := httptest.NewServer(nil)
	closed.Close()
	hanging := osbtest.New(t)
	hanging.Always(osbtest.Provision, osbtest.Reply{Hang: true})
	breaking := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) }))
	defer breaking.Close()

	for want, config := range map[osb.Fault]osb.Config{
		osb.Unreachable: {URL: closed.URL},
		osb.TimedOut:    {URL: hanging.URL, Timeout: time.Second},
		osb.Interrupted: {URL: breaking.URL},
	} {
		_, err := newClient(t, config).Provision(t.Context(), target, osb.ProvisionRequest{})
		if failure(t, err).Fault != want {
			t.Errorf("got %v, want fault %d", err, want)
		}
	}
}

func TestEachCallIsLoggedWithoutItsContent(t *testing.T) {
	var log string
	ctx := klog.NewContext(t.Context(), funcr.New(func(_, line string) { log += line }, funcr.Options{}))
	client := newClient(t, osb.Config{URL: osbtest.New(t).URL, Token: "hush"})
	if _, err := client.Bind(ctx, osb.Target{InstanceID: "i", BindingID: "b"}, osb.BindRequest{Parameters: map[string]any{"k": "hush"}}); err != nil {
		t.Fatal(err)
	}
	for _, want := range []string{`"method"="PUT"`, `"path"="/v2/service_instances/i/service_bindings/b"`, `"status"=201`, `"time"=`} {
		if !strings.Contains(log, want) {
			t.Errorf("%s lacks %s", log, want)
		}
	}
	if strings.Contains(log, "hush") || strings.Contains(log, osbtest.Password) {
		t.Errorf("%s holds a secret", log)
	}
}
