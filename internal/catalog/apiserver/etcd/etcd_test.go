package etcd

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"testing"

	clientv3 "go.etcd.io/etcd/client/v3"
)

// shortTempDir leaves room in a path for the name of a socket.
func shortTempDir(t *testing.T) string {
	dir, err := os.MkdirTemp("", "etcd")
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = os.RemoveAll(dir) })
	return dir
}

func TestDataOutlivesTheServerAndAStaleSocketIsNoObstacle(t *testing.T) {
	dir := shortTempDir(t)
	for run := range int64(3) {
		if err := os.WriteFile(filepath.Join(dir, "etcd.sock"), nil, 0o600); err != nil {
			t.Fatal(err)
		}
		server, err := Start(t.Context(), Config{DataDir: dir, SocketDir: dir, Fsync: true})
		if err != nil {
			t.Fatal(err)
		}
		client, err := clientv3.NewFromURL(server.Endpoint)
		if err != nil {
			t.Fatal(err)
		}
		put, err := client.Put(t.Context(), "key", "value", clientv3.WithPrevKV())
		if err != nil {
			t.Fatal(err)
		}
		if run > 0 && (put.PrevKv == nil || put.PrevKv.Version != run) {
			t.Errorf("run %d found %v", run, put.PrevKv)
		}
		_ = client.Close()
		server.Stop()
	}
}

func TestStartEndsWithItsContext(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	dir := shortTempDir(t)
	if _, err := Start(ctx, Config{DataDir: dir, SocketDir: dir}); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v, want the context's error", err)
	}
}
