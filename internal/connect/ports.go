package connect

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"hash/crc32"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"github.com/gofrs/flock"

	"github.com/tsbup/tsbup/internal/connect/forward"
	"github.com/tsbup/tsbup/internal/safefile"
)

// Stable ports lie below both Kubernetes' node ports and every system's ephemeral ones.
const (
	firstStablePort = 20000
	stablePorts     = 10000
)

// portBook gives each target of one namespace of one cluster the same local
// port from run to run. A port follows from the names; the book's file is for
// the cases where that one was taken.
type portBook struct {
	scope string
	path  string
	ports map[string]int
}

func openPortBook(context, namespace string) (*portBook, error) {
	cache, err := os.UserCacheDir()
	if err != nil {
		cache = os.TempDir()
	}
	dir := filepath.Join(cache, "tsbup", "forwards")
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return nil, fmt.Errorf("keep the forwards' ports: %w", err)
	}
	b := &portBook{scope: context + "/" + namespace}
	b.path = filepath.Join(dir, fmt.Sprintf("%.8x.json", sha256.Sum256([]byte(b.scope))))
	if data, err := os.ReadFile(b.path); err != nil || json.Unmarshal(data, &b.ports) != nil || b.ports == nil {
		b.ports = map[string]int{}
	}
	return b, nil
}

// lock is held for as long as the ports are being forwarded.
func (b *portBook) lock() *flock.Flock { return flock.New(b.path + ".lock") }

func (b *portBook) port(target forward.Target) int {
	if port, ok := b.ports[target.String()]; ok {
		return port
	}
	return b.assign(target, int(crc32.ChecksumIEEE([]byte(b.scope+"/"+target.String()))%stablePorts))
}

// move gives target another port.
func (b *portBook) move(target forward.Target) int {
	return b.assign(target, b.port(target)+1)
}

func (b *portBook) assign(target forward.Target, near int) int {
	taken := slices.Collect(maps.Values(b.ports))
	port := firstStablePort + near%stablePorts
	for i := 1; slices.Contains(taken, port) && i < stablePorts; i++ {
		port = firstStablePort + (near+i)%stablePorts
	}
	b.ports[target.String()] = port
	return port
}

// save is for the holder of the lock. Readers never see half a file.
func (b *portBook) save() error {
	data, err := json.Marshal(b.ports)
	if err != nil {
		return err
	}
	return safefile.Write(b.path, data, 0o600)
}
