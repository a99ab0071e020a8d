package osb

import (
	"bytes"
	"cmp"
	"context"
	"crypto/tls"
	"crypto/x509"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptrace"
	"net/url"
	"strings"
	"sync/atomic"
	"time"

	"k8s.io/apimachinery/pkg/util/uuid"
	"k8s.io/klog/v2"
)

// The limits on what a broker may answer.
const (
	MaxCatalogBytes    = 16 << 20
	MaxResponseBytes   = 1 << 20
	MaxOperationLength = 10_000
)

// DefaultTimeout is how long the specification expects a platform to wait for an answer.
const DefaultTimeout = time.Minute

// newestMinor is the minor number of [Version].
const newestMinor = 17

// Config says how to reach a broker. Configs can be compared with ==.
type Config struct {
	URL string
	// Token is a bearer token. Without one, Username and Password are sent if set.
	Token, Username, Password string
	// CABundle holds, as PEM, the authorities to trust in place of the system's.
	CABundle              string
	InsecureSkipTLSVerify bool
	// Timeout bounds each call. It defaults to [DefaultTimeout].
	Timeout time.Duration
}

// Client calls one broker. It is safe for concurrent use, and logs each call
// to its context's logger. When a call fails, the error is an [*Error].
type Client struct {
	config  Config
	timeout time.Duration
	http    *http.Client
	// minor is the version 2.minor that the broker last accepted.
	minor atomic.Int32
}

// NewClient returns a client for the broker that config describes.
func NewClient(config Config) (*Client, error) {
	if u, err := url.Parse(config.URL); err != nil || u.Host == "" || u.Scheme != "http" && u.Scheme != "https" {
		return nil, errors.New("the broker's URL must start with http:// or https:// and name a host")
	}
	trust := &tls.Config{InsecureSkipVerify: config.InsecureSkipTLSVerify}
	if config.CABundle != "" {
		trust.RootCAs = x509.NewCertPool()
		if !trust.RootCAs.AppendCertsFromPEM([]byte(config.CABundle)) {
			return nil, errors.New("the broker's caBundle holds no PEM certificate")
		}
	}
	c := &Client{config: config, timeout: cmp.Or(config.Timeout, DefaultTimeout), http: &http.Client{
		Transport: &http.Transport{
			Proxy:                  http.ProxyFromEnvironment,
			DialContext:            dial,
			TLSClientConfig:        trust,
			TLSHandshakeTimeout:    10 * time.Second,
			MaxIdleConnsPerHost:    16,
			IdleConnTimeout:        30 * time.Second,
			MaxResponseHeaderBytes: 64 << 10,
		},
		// The protocol has no redirects, and following one would hand
		// credentials and parameters to a host that nobody registered.
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}}
	c.minor.Store(newestMinor)
	return c, nil
}

// Config returns what the client was made from.
func (c *Client) Config() Config { return c.config }

type request struct {
	method, path string
	query        url.Values
	user         *Identity
	body         any
	limit        int
}

// do sends r in the newest version of the protocol that the broker accepts.
func (c *Client) do(ctx context.Context, r request) (*response, error) {
	ctx, cancel := context.WithTimeout(ctx, c.timeout)
	defer cancel()

	minor := c.minor.Load()
	resp, err := c.send(ctx, r, minor)
	refused := minor
	for next := int32(newestMinor); err == nil && resp.status == http.StatusPreconditionFailed; next-- {
		if next < 0 {
			return resp, nil
		}
		if next != refused {
			minor = next
			resp, err = c.send(ctx, r, minor)
		}
	}
	if err == nil {
		c.minor.Store(minor)
	}
	return resp, err
}

func (c *Client) send(ctx context.Context, r request, minor int32) (*response, error) {
	var connected atomic.Bool
	trace := &httptrace.ClientTrace{GotConn: func(httptrace.GotConnInfo) { connected.Store(true) }}
	req, err := c.newRequest(httptrace.WithClientTrace(ctx, trace), r, minor)
	if err != nil {
		return nil, &Error{Fault: Unreachable, cause: err}
	}

	start := time.Now()
	resp, err := c.exchange(req, cmp.Or(r.limit, MaxResponseBytes))
	log := klog.FromContext(ctx).WithValues("method", r.method, "path", r.path, "time", time.Since(start).Round(100*time.Microsecond))
	if err == nil {
		log.Info("Called the broker", "status", resp.status)
		return resp, nil
	}

	// A url.Error would repeat the URL, with the operation's token in it.
	if inner, ok := errors.AsType[*url.Error](err); ok {
		err = inner.Err
	}
	failure := &Error{Fault: Interrupted, cause: err}
	switch {
	case !connected.Load():
		failure.Fault = Unreachable
	case errors.Is(ctx.Err(), context.DeadlineExceeded):
		failure.Fault, failure.cause = TimedOut, fmt.Errorf("no answer within %s", c.timeout)
	}
	log.Info("Called the broker", "err", failure)
	return nil, failure
}

func (c *Client) newRequest(ctx context.Context, r request, minor int32) (*http.Request, error) {
	var body bytes.Buffer
	if r.body != nil {
		if err := json.NewEncoder(&body).Encode(r.body); err != nil {
			return nil, err
		}
	}
	req, err := http.NewRequestWithContext(ctx, r.method, strings.TrimRight(c.config.URL, "/")+r.path, &body)
	if err != nil {
		return nil, err
	}
	// Not every broker reads + as a space; all read %20.
	req.URL.RawQuery = strings.ReplaceAll(r.query.Encode(), "+", "%20")
	req.Header.Set("Accept", "application/json")
	req.Header.Set(HeaderVersion, fmt.Sprintf("2.%d", minor))
	req.Header.Set(HeaderRequestIdentity, string(uuid.NewUUID()))
	if r.body != nil {
		req.Header.Set("Content-Type", "application/json")
		req.Header.Set(HeaderPrefer, PreferWait)
	}
	if r.user != nil {
		req.Header.Set(HeaderOriginatingIdentity, r.user.Header())
	}
	switch {
	case c.config.Token != "":
		req.Header.Set("Authorization", "Bearer "+c.config.Token)
	case c.config.Username != "" || c.config.Password != "":
		req.SetBasicAuth(c.config.Username, c.config.Password)
	}
	return req, nil
}

func (c *Client) exchange(req *http.Request, limit int) (*response, error) {
	resp, err := c.http.Do(req)
	if err != nil {
		return nil, err
	}
	defer resp.Body.Close()
	body, err := io.ReadAll(io.LimitReader(resp.Body, int64(limit)+1))
	if err != nil {
		return nil, err
	}
	return &response{
		status:     resp.StatusCode,
		body:       body,
		limit:      limit,
		retryAfter: parseRetryAfter(resp.Header.Get("Retry-After"), time.Now()),
	}, nil
}
