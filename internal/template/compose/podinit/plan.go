// Package podinit does for the pod of a Compose service what a container engine does before it
// starts a container: it fills new volumes from the image, and puts files and host names in place.
// It runs in init containers, and needs nothing of the service's image, not even a shell.
package podinit

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/gofrs/flock"
)

// PlanVariable is the environment variable that holds a [Plan] as JSON.
const PlanVariable = "TSBUP_POD_PLAN"

// Content is what a container mounts of a store: a folder on one of the pod's volumes,
// in which the records of what was put there lie beside it.
const Content = "content"

// Plan is the work of one init container.
type Plan struct {
	// Install is a folder to copy this program to, for a later container in another image. See [Launcher].
	Install string `json:"install,omitempty"`

	// Hosts are added to the pod's hosts file, which is written to the content of HostsStore.
	Hosts      []Host `json:"hosts,omitempty"`
	HostsStore string `json:"hostsStore,omitempty"`

	// Archive is a folder with the parts, in name order, of a tar.gz file that holds the entries of Files.
	Archive string  `json:"archive,omitempty"`
	Files   []Files `json:"files,omitempty"`

	Volumes []Volume `json:"volumes,omitempty"`
}

// Files is a file or a folder of the user's machine.
type Files struct {
	// Entry is its name at the top of the archive.
	Entry string `json:"entry"`
	Store string `json:"store"`
	// Record tells this copy from those that other services keep up in the same store.
	Record string `json:"record"`
	// Owner, if set, replaces the owners in the archive.
	Owner *Owner `json:"owner,omitempty"`
	// Once leaves alone a store that has been filled.
	Once bool `json:"once,omitempty"`
}

// Owner is a user and a group.
type Owner struct {
	UID int `json:"uid"`
	GID int `json:"gid"`
}

// Volume is a store that, while it is empty, takes the content, owner and mode of a folder of the image.
type Volume struct {
	Store string `json:"store"`
	// From is empty for a volume that starts empty.
	From string `json:"from,omitempty"`
}

// Run carries out the plan. It can be repeated, also after it was killed.
func (p Plan) Run(ctx context.Context) error {
	if p.Install != "" {
		if err := install(p.Install); err != nil {
			return fmt.Errorf("install tsbup in the pod: %w", err)
		}
	}
	if p.HostsStore != "" {
		if err := writeHosts(ctx, "/etc/hosts", p.HostsStore, p.Hosts); err != nil {
			return fmt.Errorf("write the hosts file: %w", err)
		}
	}
	for _, files := range p.Files {
		if err := locked(ctx, files.Store, func() error { return files.update(p.Archive) }); err != nil {
			return fmt.Errorf("copy the mounted files: %w", err)
		}
	}
	for _, volume := range p.Volumes {
		if err := locked(ctx, volume.Store, volume.fill); err != nil {
			return fmt.Errorf("fill the volume at %s: %w", volume.From, err)
		}
	}
	return nil
}

// locked runs work while no other pod works on the store.
func locked(ctx context.Context, store string, work func() error) error {
	if err := os.MkdirAll(store, 0o755); err != nil {
		return err
	}
	lock := flock.New(filepath.Join(store, "lock"))
	if _, err := lock.TryLockContext(ctx, 100*time.Millisecond); err != nil {
		return err
	}
	return errors.Join(work(), lock.Unlock())
}
