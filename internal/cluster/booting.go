package cluster

import (
	"bytes"
	"context"
	"io"
	"maps"
	"net/http"
	"slices"
	"sync"
	"time"

	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/client-go/rest"

	"github.com/tsbup/tsbup/apis/servicecatalog/v1beta1"
	"github.com/tsbup/tsbup/internal/cluster/node"
)

const (
	// bootPeriod is how long after the start of a node a failure is put down to that start.
	bootPeriod       = 2 * time.Minute
	bootPollInterval = 500 * time.Millisecond
)

// RetryAfterBoot makes the clients of config wait for the named cluster if its nodes have just started, as after a
// restart of the engine. Only a request that fails leads to a look at the engine. onWait is called once, if there is a wait.
func RetryAfterBoot(config *rest.Config, name string, onWait func()) {
	onWait = sync.OnceFunc(onWait)
	turn := make(chan struct{}, 1) // Of many requests that fail at once, one does the polling.
	config.Wrap(func(next http.RoundTripper) http.RoundTripper {
		return &bootRetrier{next, func(ctx context.Context) bool {
			select {
			case turn <- struct{}{}:
				defer func() { <-turn }()
				return awaitBoot(ctx, name, onWait)
			case <-ctx.Done():
				return false
			}
		}}
	})
}

// bootRetrier sends a request again, once, if it failed because the cluster was booting.
type bootRetrier struct {
	next http.RoundTripper
	// await waits for a boot to end, and reports whether there was one.
	await func(context.Context) bool
}

// WrappedRoundTripper lets client-go find the TLS configuration and idle connections below.
func (t *bootRetrier) WrappedRoundTripper() http.RoundTripper { return t.next }

func (t *bootRetrier) RoundTrip(request *http.Request) (*http.Response, error) {
	response, err := t.next.RoundTrip(request)
	if !mayBeBooting(request, response, err) {
		return response, err
	}
	if err == nil {
		// The connection may not outlast the wait.
		if _, err := buffer(response); err != nil {
			return nil, err
		}
	}
	if !t.await(request.Context()) {
		if ended := request.Context().Err(); ended != nil {
			return nil, ended
		}
		return response, err
	}
	retry := request.Clone(request.Context())
	if request.GetBody != nil {
		if retry.Body, err = request.GetBody(); err != nil {
			return nil, err
		}
	}
	return t.next.RoundTrip(retry)
}

// mayBeBooting reports whether a request ended as one to a booting cluster does, and is safe to repeat.
func mayBeBooting(request *http.Request, response *http.Response, err error) bool {
	switch {
	case request.Context().Err() != nil, request.Header.Get("Upgrade") != "":
		return false
	case request.Body != nil && request.Body != http.NoBody && request.GetBody == nil:
		return false
	case err != nil:
		return request.Method == http.MethodGet // Another may have taken effect.
	case response.StatusCode == http.StatusServiceUnavailable, response.StatusCode == http.StatusForbidden:
		return true // The API server forbids everything until it has read the roles.
	case response.StatusCode == http.StatusOK && request.URL.Path == "/apis":
		// Discovery succeeds without an aggregated API that has yet to answer.
		body, err := buffer(response)
		return err != nil || !bytes.Contains(body, []byte(v1beta1.GroupName)) || bytes.Contains(body, []byte(`"freshness":"Stale"`))
	}
	return false
}

// buffer reads a response's body, and leaves a copy in its place.
func buffer(response *http.Response) ([]byte, error) {
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	response.Body = io.NopCloser(bytes.NewReader(body))
	return body, err
}

// awaitBoot waits until a cluster whose nodes have just started is ready, or has had
// its time. It reports false at once for any other, which the failed request explains better.
func awaitBoot(ctx context.Context, name string, onWait func()) bool {
	nodes, err := node.Open(ctx, name)
	if err != nil {
		return false
	}
	defer nodes.Engine().Close()
	if nodes.Settle(ctx) != nil || !nodes.Running() || nodes.RequireFinished(ctx) != nil {
		return false
	}
	booted := slices.MaxFunc(slices.Collect(maps.Values(nodes.Booted())), time.Time.Compare)
	left := min(bootPeriod, bootPeriod-time.Since(booted)) // The engine's clock may be ahead.
	if left <= 0 {
		return false
	}
	_ = wait.PollUntilContextTimeout(ctx, bootPollInterval, left, true, func(ctx context.Context) (bool, error) {
		status := &Cluster{Nodes: nodes.Nodes()}
		_, err := status.conclude(ctx, inspectNodes(ctx, nodes, status))
		if !status.Ready && err == nil {
			onWait()
		}
		return status.Ready, err
	})
	return ctx.Err() == nil
}
