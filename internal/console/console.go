// Package console serves the web page of "tsbup console", and the small API
// behind it. The API is package services over HTTP, with the rights of the user
// who started it, for the one browser that was given the token.
package console

import (
	"context"
	"crypto/rand"
	"errors"
	"io/fs"
	"net"
	"net/http"
	"sync"
	"time"

	"k8s.io/client-go/rest"

	"github.com/tsbup/tsbup/assets"
	"github.com/tsbup/tsbup/internal/catalog/services"
	"github.com/tsbup/tsbup/internal/cluster"
	"github.com/tsbup/tsbup/internal/connect/forward"
)

// Options say which cluster a console shows.
type Options struct {
	// Connect is called again after an outage, since a cluster may come back with new credentials.
	Connect func() (Connection, error)
	// Status reports the health of the cluster's components.
	Status func(context.Context) (*cluster.Cluster, error)
	// File is the path of the project file, if there is one.
	File string
	// Flags are what a tsbup command needs in order to act on the same cluster.
	Flags []string
}

// Connection is a way into a cluster.
type Connection struct {
	// Client has the namespace that the page opens in.
	Client  *services.Client
	Config  *rest.Config
	Context string
}

// Server is a console on a loopback port.
type Server struct {
	options  Options
	listener net.Listener
	guard    guard

	mu       sync.Mutex
	current  Connection
	forwards forwards
}

// New returns a console that will serve on listener. It fails if there is no cluster to connect to.
func New(listener net.Listener, options Options) (*Server, error) {
	connection, err := options.Connect()
	if err != nil {
		return nil, err
	}
	return &Server{
		options:  options,
		listener: listener,
		guard:    guard{port: listener.Addr().(*net.TCPAddr).Port, token: rand.Text(), launch: &launch{}},
		current:  connection,
		forwards: forwards{sets: map[*rest.Config]*forward.Set{}},
	}, nil
}

// URL returns the address to open, which has the token in it.
func (s *Server) URL() string {
	return "http://" + s.listener.Addr().String() + "/?token=" + s.guard.token
}

// LaunchURL returns an address to start a browser with. It leads to [Server.URL] once, and only for a short while.
func (s *Server) LaunchURL() string {
	return "http://" + s.listener.Addr().String() + "/?launch=" + s.guard.launch.issue(time.Now())
}

// Serve answers requests until ctx ends.
func (s *Server) Serve(ctx context.Context) error {
	defer s.forwards.close()
	server := &http.Server{
		Handler:           s.routes(),
		ReadHeaderTimeout: 10 * time.Second,
		BaseContext:       func(net.Listener) context.Context { return ctx },
	}
	defer context.AfterFunc(ctx, func() { _ = server.Close() })()
	if err := server.Serve(s.listener); !errors.Is(err, http.ErrServerClosed) {
		return err
	}
	return nil
}

func (s *Server) routes() http.Handler {
	api := http.NewServeMux()
	api.Handle("GET /api/watch/session", s.stream(s.session, sessionKinds))
	api.Handle("GET /api/watch/catalog", s.stream(catalog, catalogKinds))
	api.Handle("GET /api/watch/instances", s.stream(instances, instanceKinds))
	api.Handle("GET /api/watch/instance/{name}", s.stream(s.picture, pictureKinds))
	api.Handle("GET /api/watch/cluster", s.stream(s.cluster, clusterKinds))
	api.Handle("GET /api/ping", s.answer(ping))
	api.Handle("POST /api/preview", s.answer(s.preview))
	api.Handle("POST /api/instances", s.answer(provision))
	api.Handle("PATCH /api/instances/{name}", s.answer(update))
	api.Handle("DELETE /api/instances/{name}", s.answer(deprovision))
	api.Handle("POST /api/instances/{name}/bindings", s.answer(bind))
	api.Handle("POST /api/instances/{name}/snapshots", s.answer(s.saveSnapshot))
	api.Handle("POST /api/instances/{name}/snapshots/{snapshot}/restore", s.answer(s.restoreSnapshot))
	api.Handle("POST /api/instances/{name}/reset", s.answer(s.reset))
	api.Handle("DELETE /api/bindings/{name}", s.answer(unbind))
	api.Handle("GET /api/bindings/{name}/credentials", s.answer(credentials))
	api.Handle("POST /api/forwards", s.answer(s.open))

	files, _ := fs.Sub(assets.Console, "console") // The name is a valid path.
	return s.guard.protect(api, http.FileServerFS(files))
}

func (s *Server) connection() Connection {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.current
}

// reconnect reads the cluster's address and credentials again. While there are none, the old ones stay.
func (s *Server) reconnect() {
	if connection, err := s.options.Connect(); err == nil {
		s.mu.Lock()
		defer s.mu.Unlock()
		s.current = connection
	}
}
