package kube

import (
	"errors"
	"net/http"
	"os"
	"path/filepath"
	"testing"
	"testing/synctest"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/client-go/rest"
)

// wire notes the credentials of the last request, and sends it nowhere.
type wire struct{ authorization string }

func (w *wire) RoundTrip(r *http.Request) (*http.Response, error) {
	w.authorization = r.Header.Get("Authorization")
	return nil, errors.New("unplugged")
}

func TestARotatedTokenIsPickedUpWithinAMinute(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		file, sent := filepath.Join(t.TempDir(), "token"), &wire{}
		c, err := NewClient(Tune(&rest.Config{Host: "https://127.0.0.1", BearerToken: "first", BearerTokenFile: file, Transport: sent}))
		if err != nil {
			t.Fatal(err)
		}
		for _, token := range []string{"first", "second"} {
			if err := os.WriteFile(file, []byte(token), 0o600); err != nil {
				t.Fatal(err)
			}
			<-time.After(time.Minute)
			_ = c.List(t.Context(), &corev1.NamespaceList{})
			if sent.authorization != "Bearer "+token {
				t.Errorf("got %q, want the token %q", sent.authorization, token)
			}
		}
	})
}
