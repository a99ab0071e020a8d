package kube

import (
	"errors"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"runtime"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/client-go/discovery"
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

// firstLost leaves its first connection open and unanswered.
type firstLost struct {
	net.Listener
	lose sync.Once
	lost net.Conn
}

func (l *firstLost) Accept() (net.Conn, error) {
	l.lose.Do(func() { l.lost, _ = l.Listener.Accept() })
	return l.Listener.Accept()
}

func TestAServerKeepsTheConnectionThatWorked(t *testing.T) {
	server := httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { _, _ = w.Write([]byte("{}")) }))
	listener := &firstLost{Listener: server.Listener}
	server.Listener, server.EnableHTTP2 = listener, true
	server.StartTLS()
	defer server.Close()

	config := Tune(&rest.Config{Host: server.URL, TLSClientConfig: rest.TLSClientConfig{Insecure: true}})
	if err := awaitServer(t.Context(), config); err != nil {
		t.Fatal(err)
	}
	runtime.GC()
	_ = listener.Close() // So that a new connection would be refused.
	if _, err := discovery.NewDiscoveryClientForConfigOrDie(config).ServerVersion(); err != nil {
		t.Error(err)
	}
}
