package osb_test

import (
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/tsbup/tsbup/internal/osb"
	"github.com/tsbup/tsbup/internal/testing/osbtest"
)

func TestPollEchoesTheOperationAndReadsRetryAfter(t *testing.T) {
	broker := osbtest.New(t)
	client := newClient(t, osb.Config{URL: broker.URL})
	for header, want := range map[string]time.Duration{
		"7":                             7 * time.Second,
		"999999":                        osb.MaxRetryAfter,
		"Fri, 31 Dec 9999 23:59:59 GMT": osb.MaxRetryAfter,
		"Thu, 01 Jan 1970 00:00:00 GMT": time.Nanosecond,
		"0":                             time.Nanosecond,
		"-1":                            0,
		"soon":                          0,
	} {
		reply := osbtest.Progress(osb.StateInProgress, "")
		reply.Header = http.Header{"Retry-After": {header}}
		broker.Next(osbtest.PollInstance, reply)
		if got, err := client.Poll(t.Context(), target, "a b&c+d"); err != nil || got.RetryAfter != want {
			t.Errorf("Retry-After: %s gave %v, %v; want %v", header, got.RetryAfter, err, want)
		}
	}
	if got := broker.Requests(osbtest.PollInstance)[0].Query.Get(osb.QueryOperation); got != "a b&c+d" {
		t.Errorf("the operation arrived as %q", got)
	}
}

func TestUnusableBodyIsDescribedAndNeverQuoted(t *testing.T) {
	broker := osbtest.New(t)
	client := newClient(t, osb.Config{URL: broker.URL})
	for _, tt := range []struct{ body, want string }{
		{"<html>hush</html>", "HTML"},
		{`{"hush`, "not valid JSON"},
		{"", "not valid JSON"},
		{`["hush"]`, "not a JSON object"},
		{`{"credentials": "hush"}`, "wrong type"},
		{`{"operation": "` + strings.Repeat("x", osb.MaxOperationLength+1) + `"}`, "longer than"},
		{`{"hush": "` + strings.Repeat("x", osb.MaxResponseBytes) + `"}`, "limit of 1 MiB"},
	} {
		broker.Next(osbtest.Provision, osbtest.Reply{Status: http.StatusCreated, Body: tt.body})
		_, err := client.Provision(t.Context(), target, osb.ProvisionRequest{})
		if failure(t, err).Fault != osb.Malformed || !strings.Contains(err.Error(), tt.want) || strings.Contains(err.Error(), "hush") {
			t.Errorf("got %q, want %q", err, tt.want)
		}
	}
}

func TestDeletingWhatIsGoneSucceeds(t *testing.T) {
	if _, err := newClient(t, osb.Config{URL: osbtest.New(t).URL}).Delete(t.Context(), target); err != nil {
		t.Error(err)
	}
}
