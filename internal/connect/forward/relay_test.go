package forward

import (
	"bytes"
	"context"
	"errors"
	"io"
	"net"
	"net/http"
	"testing"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/client-go/tools/portforward"
	"k8s.io/streaming/pkg/httpstream"
	"k8s.io/streaming/pkg/httpstream/spdy"
)

const portForwardPath = "/api/v1/namespaces/shop/pods/web-0/portforward"

var web = Target{Namespace: "shop", Service: "web", Port: 80}

// setTo returns a set with a forward to [web], whose pod serves each connection with pod.
func setTo(t *testing.T, pod func(io.ReadWriter)) *Set {
	t.Helper()
	mux := http.NewServeMux()
	mux.HandleFunc("POST "+portForwardPath, func(w http.ResponseWriter, r *http.Request) {
		if _, err := httpstream.Handshake(r, w, []string{portforward.PortForwardProtocolV1Name}); err != nil {
			return
		}
		spdy.NewResponseUpgrader().UpgradeResponse(w, r, func(stream httpstream.Stream, replied <-chan struct{}) error {
			if stream.Headers().Get(corev1.StreamType) == corev1.StreamTypeData {
				go func() {
					<-replied
					pod(stream)
					stream.Close()
				}()
			}
			return nil
		})
	})
	f := forwarderWith(t, mux, webPod("web-0", 8080, corev1.ConditionTrue, nil))
	f.OnError = func(_ Target, err error) { t.Error(err) }
	set := f.NewSet(t.Context())
	t.Cleanup(set.Close)
	if err := set.Add(web, 0); err != nil {
		t.Fatal(err)
	}
	return set
}

func send(t *testing.T, set *Set, data []byte) *net.TCPConn {
	t.Helper()
	conn, err := net.DialTCP("tcp", nil, &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1), Port: set.Port(web)})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { conn.Close() })
	if _, err := conn.Write(data); err != nil {
		t.Fatal(err)
	}
	return conn
}

func TestADrainDeliversWhatClientsWroteBeforeTheyLeft(t *testing.T) {
	const clients = 20
	request := bytes.Repeat([]byte("INCR n\r\n"), 1000)
	received := make(chan int64, clients)
	set := setTo(t, func(stream io.ReadWriter) {
		n, _ := io.Copy(stream, stream) // Its replies go to a client that is gone.
		received <- n
	})
	for range clients {
		send(t, set, request).Close()
	}
	if err := set.Drain(t.Context()); err != nil {
		t.Fatal(err)
	}
	if len(received) != clients {
		t.Fatalf("%d of %d connections reached the pod", len(received), clients)
	}
	for range clients {
		if n := <-received; n != int64(len(request)) {
			t.Errorf("the pod got %d of %d bytes", n, len(request))
		}
	}
}

func TestADrainEndsConnectionsThatAreLeftOpen(t *testing.T) {
	received := make(chan []byte, 2)
	set := setTo(t, func(stream io.ReadWriter) {
		if data, _ := io.ReadAll(stream); len(data) > 0 {
			received <- data
		}
	})
	send(t, set, nil)
	send(t, set, []byte("last"))
	if err := set.Drain(t.Context()); err != nil || len(received) != 1 || string(<-received) != "last" {
		t.Errorf("the write was lost, or: %v", err)
	}
}

func TestADrainThatIsCutShortSaysSo(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	set := setTo(t, func(stream io.ReadWriter) {
		_, _ = io.Copy(io.Discard, stream)
		cancel()
		<-t.Context().Done()
	})
	send(t, set, []byte("slow"))
	if err := set.Drain(ctx); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}
