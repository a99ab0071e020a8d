package forward

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"net/http"
	"strconv"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/client-go/tools/portforward"
	"k8s.io/client-go/transport/spdy"
	"k8s.io/streaming/pkg/httpstream"

	"github.com/tsbup/tsbup/internal/interrupt"
)

// tunnel is one connection to a port of a pod, through the API server.
type tunnel struct {
	httpstream.Stream
	connection httpstream.Connection
}

// CloseWrite tells the pod that nothing more will be sent.
func (t *tunnel) CloseWrite() { _ = t.Stream.Close() }

// Close ends both directions.
func (t *tunnel) Close() error { return t.connection.Close() }

func (f *Forwarder) open(ctx context.Context, pod *corev1.Pod, port int32) (*tunnel, error) {
	connection, err := f.upgrade(ctx, pod)
	if err != nil {
		return nil, fmt.Errorf("connect to pod %s: %w", pod.Name, err)
	}
	data, err := createStreams(connection, port)
	if err != nil {
		connection.Close()
		return nil, fmt.Errorf("open port %d of pod %s: %w", port, pod.Name, err)
	}
	return &tunnel{data, connection}, nil
}

// upgrade connects as kubectl does: by WebSocket, or by SPDY where that is refused.
func (f *Forwarder) upgrade(ctx context.Context, pod *corev1.Pod) (httpstream.Connection, error) {
	url := f.api.CoreV1().RESTClient().Post().Namespace(pod.Namespace).Resource("pods").Name(pod.Name).SubResource("portforward").URL()
	websocket, err := portforward.NewSPDYOverWebsocketDialerForStreaming(url, f.config)
	if err != nil {
		return nil, err
	}
	transport, upgrader, err := spdy.RoundTripperFor(f.config)
	if err != nil {
		return nil, err
	}
	refusal := &refusalRecorder{RoundTripper: transport, pod: pod}
	dialer := portforward.NewFallbackDialerForStreaming(websocket,
		spdy.NewDialerForStreaming(upgrader, &http.Client{Transport: refusal}, http.MethodPost, url),
		func(err error) bool { return httpstream.IsUpgradeFailure(err) || httpstream.IsHTTPSProxyError(err) })

	// These dialers take no context.
	return interrupt.Call(ctx, func() (httpstream.Connection, error) {
		connection, _, err := dialer.Dial(portforward.PortForwardProtocolV1Name)
		return connection, cmp.Or(refusal.err, err)
	}, func(late httpstream.Connection) { late.Close() })
}

// createStreams opens the pair of streams that the kubelet expects, and returns the one for data.
func createStreams(connection httpstream.Connection, port int32) (httpstream.Stream, error) {
	create := func(kind string) (httpstream.Stream, error) {
		headers := http.Header{}
		headers.Set(corev1.StreamType, kind)
		headers.Set(corev1.PortHeader, strconv.Itoa(int(port)))
		headers.Set(corev1.PortForwardRequestIDHeader, "0")
		return connection.CreateStream(headers)
	}
	failures, err := create(corev1.StreamTypeError)
	if err != nil {
		return nil, err
	}
	failures.Close()
	// The kubelet reports here every connection that was reset, which the
	// client sees by itself. Unread, the report would hold up the data.
	go io.Copy(io.Discard, failures) //nolint:errcheck // As above.
	return create(corev1.StreamTypeData)
}
