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
	stablePortCount = 10000
)

// stablePorts gives each target of one namespace of one cluster the same local
// port from run to run. A port follows from the names; its file is for
// the cases where that one was taken.
type stablePorts struct {
	scope string
	path  string
	ports map[string]int
}

func loadStablePorts(context, namespace string) (*stablePorts, error) {
	cache, err := os.UserCacheDir()
	if err != nil {
		cache = os.TempDir()
	}
	dir := filepath.Join(cache, "tsbup", "forwards")
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return nil, fmt.Errorf("keep the forwards' ports: %w", err)
	}
	s := &stablePorts{scope: context + "/" + namespace}
	s.path = filepath.Join(dir, fmt.Sprintf("%.8x.json", sha256.Sum256([]byte(s.scope))))
	if data, err := os.ReadFile(s.path); err != nil || json.Unmarshal(data, &s.ports) != nil || s.ports == nil {
		s.ports = map[string]int{}
	}
	return s, nil
}

// lock is held for as long as the ports are being forwarded.
func (s *stablePorts) lock() *flock.Flock { return flock.New(s.path + ".lock") }

func (s *stablePorts) port(target forward.Target) int {
	if port, ok := s.ports[target.String()]; ok {
		return port
	}
	return s.assign(target, int(crc32.ChecksumIEEE([]byte(s.scope+"/"+target.String()))%stablePortCount))
}

// move gives target another port.
func (s *stablePorts) move(target forward.Target) int {
	return s.assign(target, s.port(target)+1)
}

func (s *stablePorts) assign(target forward.Target, near int) int {
	taken := slices.Collect(maps.Values(s.ports))
	port := firstStablePort + near%stablePortCount
	for i := 1; slices.Contains(taken, port) && i < stablePortCount; i++ {
		port = firstStablePort + (near+i)%stablePortCount
	}
	s.ports[target.String()] = port
	return port
}

// save is for the holder of the lock. Readers never see half a file.
func (s *stablePorts) save() error {
	data, err := json.Marshal(s.ports)
	if err != nil {
		return err
	}
	return safefile.Write(s.path, data, 0o600)
}
