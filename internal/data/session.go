package data

import (
	"context"
	"fmt"
	"regexp"
	"slices"
	"sync"

	coordinationv1 "k8s.io/api/coordination/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/rand"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/tsbup/tsbup/internal/connect"
	"github.com/tsbup/tsbup/internal/data/driver"
)

// sessionLabel has the ID of the session that a Lease or a pod is of.
const sessionLabel = "tsbup.dev/data-session"

// copyName matches the names that sessions give to copies. Its group is the session's ID.
var copyName = regexp.MustCompile(`^tsbup_([a-z0-9]{10})_\d+$`)

// session is one command's work. What it makes is removed when it closes, unless a
// record keeps it by then. If it is killed, a later one does that.
type session struct {
	*Client
	id    string
	lease lease

	mu     sync.Mutex
	serial int
	// scratch has the copies to drop.
	scratch map[*service][]string
}

func (c *Client) newSession(ctx context.Context) (_ *session, err error) {
	s := &session{Client: c, id: rand.String(10), scratch: map[*service][]string{}}
	s.lease, err = c.takeLease(ctx, connect.CopyPrefix+s.id, sessionDuration, map[string]string{sessionLabel: s.id})
	return s, err
}

func (s *session) server(ctx context.Context, of *service) (*driver.Server, error) {
	return s.Client.server(ctx, of, s.id)
}

// newCopy returns the server of a service, and a name for a copy in it.
func (s *session) newCopy(ctx context.Context, of *service) (*driver.Server, string, error) {
	server, err := s.server(ctx, of)
	if err != nil {
		return nil, "", err
	}
	return server, s.newName(of), nil
}

// newName returns a name for a copy, which is dropped at the end unless it is kept.
func (s *session) newName(of *service) string {
	name := fmt.Sprintf("tsbup_%s_%d", s.id, s.next())
	s.discard(of, name)
	return name
}

// shelf is where the copies of a service are.
type shelf interface {
	List(context.Context) ([]string, error)
	Drop(ctx context.Context, name string) error
}

// shelfOf first waits for the scripts of some sessions, which may still be making copies.
func (s *session) shelfOf(ctx context.Context, of *service, sessions ...string) (shelf, error) {
	if !of.clones() {
		return claimShelf{s.Client, of}, nil
	}
	server, err := s.server(ctx, of)
	for _, id := range sessions {
		if err == nil {
			err = s.awaitIdle(ctx, server, id)
		}
	}
	return server, err
}

func (s *session) next() int {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.serial++
	return s.serial
}

// discard has a copy dropped at the end.
func (s *session) discard(of *service, name string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.scratch[of] = append(s.scratch[of], name)
}

// keep undoes [session.discard]. It comes before the write of a record, which may succeed and yet seem to fail.
func (s *session) keep(of *service, name string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.scratch[of] = slices.DeleteFunc(s.scratch[of], func(other string) bool { return other == name })
}

// newObject returns the metadata of an object that goes with the session's lease.
func (s *session) newObject() metav1.ObjectMeta {
	return metav1.ObjectMeta{
		Namespace: s.Namespace, Name: fmt.Sprintf("%s-%d", s.lease.Name, s.next()),
		OwnerReferences: []metav1.OwnerReference{{APIVersion: coordinationv1.SchemeGroupVersion.String(), Kind: "Lease", Name: s.lease.Name, UID: s.lease.UID}},
	}
}

// close leaves the lease if anything else is left, so that a later session sweeps.
func (s *session) close(ctx context.Context) {
	defer s.lease.stop()
	var interrupted []string
	if ctx.Err() != nil {
		interrupted = []string{s.id}
	}
	ctx, cancel := cleanupContext(ctx)
	defer cancel()
	var all []*service
	for of := range s.scratch {
		all = append(all, of)
	}
	err := each(all, func(of *service) error {
		for _, name := range s.scratch[of] {
			shelf, err := s.shelfOf(ctx, of, interrupted...)
			if err == nil {
				err = shelf.Drop(ctx, name)
			}
			if err != nil {
				return err
			}
		}
		return nil
	})
	if err == nil {
		err = s.deleteLease(ctx, s.lease.Lease)
	}
	if err != nil {
		s.warnf("a copy is left for a later command to remove: %v", err)
	}
}

// sweep removes what the sessions that were killed have left. It only warns, since that is not what was asked for.
func (s *session) sweep(ctx context.Context) {
	if err := s.trySweep(ctx); err != nil && ctx.Err() == nil {
		s.warnf("remove the copies that an earlier command left: %v", err)
	}
}

func (c *Client) sessions(ctx context.Context) (alive []string, dead []coordinationv1.Lease, err error) {
	var leases coordinationv1.LeaseList
	err = c.kube.List(ctx, &leases, client.InNamespace(c.Namespace), client.HasLabels{sessionLabel})
	for _, l := range leases.Items {
		if abandoned(&l) {
			dead = append(dead, l)
		} else {
			alive = append(alive, l.Labels[sessionLabel])
		}
	}
	return alive, dead, err
}

func (s *session) trySweep(ctx context.Context) error {
	_, dead, err := s.sessions(ctx)
	if len(dead) == 0 {
		return err
	}
	all, err := s.readServices(ctx)
	if err != nil {
		return err
	}
	var ids []string
	for _, l := range dead {
		ids = append(ids, l.Labels[sessionLabel])
	}
	if err := each(filter(all, func(of *service) bool { return of.made != nil }), func(of *service) error { return s.sweepService(ctx, of, ids) }); err != nil {
		return err
	}
	for _, l := range dead {
		if err := s.deleteLease(ctx, &l); err != nil {
			return err
		}
	}
	return nil
}

// sweepService reads the copies, then the sessions, then the record. In that order,
// a copy that is made or recorded meanwhile is never taken for a leftover.
func (s *session) sweepService(ctx context.Context, of *service, dead []string) error {
	ctx, cancel := context.WithTimeout(ctx, podTimeout)
	defer cancel()
	shelf, err := s.shelfOf(ctx, of, dead...)
	if err != nil {
		return err
	}
	copies, err := shelf.List(ctx)
	if err != nil {
		return err
	}
	alive, _, err := s.sessions(ctx)
	if err != nil {
		return err
	}
	if err := s.get(ctx, of.name, of.instance); err != nil {
		return err
	}
	if err := of.readRecord(); err != nil {
		return err
	}
	for _, name := range copies {
		if match := copyName.FindStringSubmatch(name); match != nil && !slices.Contains(alive, match[1]) && !of.record.keeps(name) {
			if err := shelf.Drop(ctx, name); err != nil {
				return err
			}
		}
	}
	return nil
}
