package pki

import (
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
)

func TestAnAuthorityIsBelievedOnlyInItsDomain(t *testing.T) {
	now := time.Now()
	stored, err := NewAuthority("localhost", now)
	if err != nil {
		t.Fatal(err)
	}
	authority, err := ParseAuthority(stored)
	if err != nil {
		t.Fatal(err)
	}
	for host, believed := range map[string]bool{"localhost": true, "shop.localhost": true, "a.example.com.localhost": true, "example.com": false} {
		data, err := authority.Issue([]string{host}, now)
		if err != nil {
			t.Fatal(err)
		}
		if _, err := ParseAuthority(data); err == nil {
			t.Errorf("the certificate of %s passes for an authority", host)
		}
		data[CAKey] = stored[corev1.TLSCertKey]
		if err := Verify(data, []string{host}, now); (err == nil) != believed {
			t.Errorf("%s: got %v", host, err)
		}
	}
	if authority.Expired(now) || !authority.Expired(now.Add(authorityLifetime+time.Hour)) {
		t.Error("the authority does not last for its lifetime")
	}
}
