package pki

import (
	"bytes"
	"testing"
	"time"
)

func TestACertificateIsRenewedLongBeforeItFails(t *testing.T) {
	const day = 24 * time.Hour
	hosts, issued := []string{"a.ns.svc", "b.ns.svc"}, time.Date(2030, 1, 1, 0, 0, 0, 0, time.UTC)
	data, err := Issue(hosts, issued)
	if err != nil {
		t.Fatal(err)
	}
	for _, c := range []struct {
		age        time.Duration
		works, due bool
	}{{-day, true, false}, {700 * day, true, false}, {800 * day, true, true}, {1100 * day, false, true}} {
		at := issued.Add(c.age)
		if works, due := Verify(data, hosts, at) == nil, Due(data, hosts, at); works != c.works || due != c.due {
			t.Errorf("%+v: works %v, due %v", c, works, due)
		}
	}
	if !Due(data, []string{"c.ns.svc"}, issued) || !Due(nil, hosts, issued) {
		t.Error("a certificate for other hosts, or none, is not due")
	}

	other, err := Issue(hosts, issued)
	if err != nil || bytes.Equal(other["tls.key"], data["tls.key"]) {
		t.Fatalf("a key was used twice: %v", err)
	}
	if data[CAKey] = other[CAKey]; !Due(data, hosts, issued) {
		t.Error("a certificate of another authority is not due")
	}
}
