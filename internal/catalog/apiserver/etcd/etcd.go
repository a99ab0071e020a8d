// Package etcd runs a one-member etcd inside the process, which calls it as a
// library. For other clients it listens only on a Unix socket, so it needs no certificates.
package etcd

import (
	"context"
	"errors"
	"fmt"
	"net/url"
	"path/filepath"
	"time"

	"go.etcd.io/etcd/server/v3/embed"
	"go.etcd.io/raft/v3/raftpb"
)

// Config says where an etcd keeps its files.
type Config struct {
	// DataDir holds the data, in a folder of its own.
	DataDir string
	// SocketDir holds the socket, which not every volume for data can.
	SocketDir string
	// Fsync makes a write survive a crash of the machine.
	Fsync bool
}

// Server is a running etcd.
type Server struct {
	// Endpoint is the URL for clients.
	Endpoint string
	etcd     *embed.Etcd
}

// Start returns once the etcd takes writes.
func Start(ctx context.Context, config Config) (*Server, error) {
	socket, err := filepath.Abs(filepath.Join(config.SocketDir, "etcd.sock"))
	if err != nil {
		return nil, err
	}
	endpoint := url.URL{Scheme: "unix", Path: socket}

	settings := embed.NewConfig()
	settings.Dir = filepath.Join(config.DataDir, "etcd")
	settings.UnsafeNoFsync = !config.Fsync
	settings.ListenClientUrls = []url.URL{endpoint}
	settings.ListenPeerUrls = nil
	settings.EnableGRPCGateway = false
	// A clean start and stop both log errors, while real failures reach the clients anyway.
	settings.LogLevel = "panic"
	// A lone member has nobody to send heartbeats to, or to keep old entries in memory for.
	settings.TickMs, settings.ElectionMs = 500, 2500
	settings.SnapshotCount, settings.SnapshotCatchUpEntries = 1000, 100
	// The log makes writes durable, so the database need not wake ten times a second to commit.
	settings.BackendBatchInterval = time.Second

	etcd, err := embed.StartEtcd(settings)
	if err != nil {
		return nil, fmt.Errorf("start etcd in %s: %w", settings.Dir, err)
	}
	server := &Server{Endpoint: endpoint.String(), etcd: etcd}
	if err := server.lead(ctx); err != nil {
		etcd.Server.HardStop() // Close would wait for a server that never became ready.
		server.Stop()
		return nil, fmt.Errorf("start etcd in %s: %w", settings.Dir, err)
	}
	return server, nil
}

// lead has the member elect itself now, with the message by which Raft hands
// over leadership. Left alone, it would first wait out an election timeout.
// The message is ignored until the log is replayed, so it is repeated.
func (s *Server) lead(ctx context.Context) error {
	member := s.etcd.Server
	id := uint64(member.MemberID())
	repeat := time.NewTicker(5 * time.Millisecond)
	defer repeat.Stop()
	for {
		select {
		case <-member.ReadyNotify():
			return nil
		case <-member.StopNotify():
			return errors.New("stopped before it was ready")
		case <-ctx.Done():
			return ctx.Err()
		case <-repeat.C:
			if err := member.Process(ctx, &raftpb.Message{Type: raftpb.MsgTimeoutNow.Enum(), From: &id, To: &id}); err != nil {
				return err
			}
		}
	}
}

// Stopped is closed when the etcd has stopped, for whatever reason.
func (s *Server) Stopped() <-chan struct{} { return s.etcd.Server.StopNotify() }

// Stop stops the etcd and releases its files.
func (s *Server) Stop() { s.etcd.Close() }
