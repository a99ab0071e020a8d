package data

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	"k8s.io/apimachinery/pkg/util/wait"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/tsbup/tsbup/apis/servicecatalog/v1beta1"
	"github.com/tsbup/tsbup/internal/data/driver"
	"github.com/tsbup/tsbup/internal/data/volume"
	"github.com/tsbup/tsbup/internal/failure"
)

// replacement is the intent to swap a finished copy for the live data. It counts once
// all its services have it on record, and from then on any command finishes it.
type replacement struct {
	ID       string   `json:"id"`
	Services []string `json:"services"`
	// Session is the last that has worked on it.
	Session string `json:"session"`
	Copy    string `json:"copy"`
	State   state  `json:"state,omitzero"`
}

// change runs work with the lock, on the services as they are once all that was left undone is done.
func (c *Client) change(ctx context.Context, work func(*session, []*service) error) error {
	s, err := c.newSession(ctx)
	if err != nil {
		return err
	}
	defer s.close(ctx)
	return s.locked(ctx, func(all []*service) error {
		s.sweep(ctx)
		return work(s, all)
	})
}

func (s *session) locked(ctx context.Context, work func([]*service) error) error {
	unlock, err := s.lock(ctx)
	if err != nil {
		return err
	}
	defer unlock()
	all, err := s.readServices(ctx)
	if err == nil {
		err = s.resume(ctx, all)
	}
	if err != nil {
		return err
	}
	defer s.restartAll(ctx, all)
	return work(all)
}

// restartAll starts the servers that work which has failed had stopped, unless their data is half replaced.
func (s *session) restartAll(ctx context.Context, all []*service) {
	ctx, cancel := cleanupContext(ctx)
	defer cancel()
	stopped := filter(all, func(of *service) bool { return of.record.Stopped != nil && of.record.Pending == nil })
	if err := each(stopped, func(of *service) error { return s.giveUp(ctx, of, of.helper != nil) }); err != nil {
		s.warnf("%v", err)
	}
}

// Unfinished reports whether there is something for [Client.Recover] to do.
func Unfinished(instance *v1beta1.ServiceInstance) bool {
	var r record
	return json.Unmarshal([]byte(instance.Annotations[recordAnnotation]), &r) == nil && r.unfinished()
}

// Recover finishes a restore or a reset that was cut short. It costs one request if there is none.
func (c *Client) Recover(ctx context.Context) error {
	var instances v1beta1.ServiceInstanceList
	if c.kube.List(ctx, &instances, client.InNamespace(c.Namespace)) != nil {
		return nil // Where there is no catalog, or it is not the user's to read, there is nothing that they could finish.
	}
	if !slices.ContainsFunc(instances.Items, func(i v1beta1.ServiceInstance) bool { return Unfinished(&i) }) {
		return nil
	}
	return c.change(ctx, func(*session, []*service) error { return nil })
}

// replace swaps, for all the services or for none, what stage makes: a copy of that name in the server, or one on its volumes.
func (s *session) replace(ctx context.Context, all []*service, stage func(of *service, name string) (state, error)) error {
	id := fmt.Sprint(s.id, "-", s.next())
	var mu sync.Mutex
	staged := map[*service]*replacement{}
	err := each(all, func(of *service) error {
		name := s.newName(of)
		state, err := stage(of, name)
		mu.Lock()
		defer mu.Unlock()
		staged[of] = &replacement{ID: id, Services: names(all), Session: s.id, Copy: name, State: state}
		return err
	})
	if err != nil {
		return err
	}
	err = each(all, func(of *service) error {
		if of.record.Pending = staged[of]; of.clones() {
			s.keep(of, of.record.Pending.Copy)
		}
		return s.writeRecord(ctx, of)
	})
	if err != nil {
		return failure.Hint(err, hintUnfinished)
	}
	return each(all, func(of *service) error { return s.swap(ctx, of) })
}

const hintUnfinished = "once the cause is mended, the next command finishes this"

// stageCopy stages, for [session.replace], a copy that is kept.
func (s *session) stageCopy(ctx context.Context, of *service, from, name string) error {
	if !of.clones() {
		return s.stageVolumes(ctx, of, from)
	}
	server, err := s.server(ctx, of)
	if err != nil {
		return err
	}
	return server.Clone(ctx, from, name)
}

func (s *session) swap(ctx context.Context, of *service) error {
	pending := of.record.Pending
	if err := s.swapData(ctx, of); err != nil {
		return failure.Hint(fmt.Errorf("put the new data in place: %w", err), hintUnfinished)
	}
	of.record.Live, of.record.Replaced, of.record.Pending = pending.State, pending.ID, nil
	if of.record.Stopped != nil {
		return s.restart(ctx, of)
	}
	return s.writeRecord(ctx, of)
}

func (s *session) swapData(ctx context.Context, of *service) error {
	if of.record.Stopped != nil {
		return s.onVolumes(ctx, of, volume.Swap)
	}
	server, err := s.server(ctx, of)
	if err != nil {
		return err
	}
	return server.Swap(ctx, of.record.Pending.Copy)
}

func (s *session) resume(ctx context.Context, all []*service) error {
	unfinished := filter(all, func(of *service) bool { return of.record.Pending != nil })
	counts := map[*service]bool{}
	for _, of := range unfinished {
		id := of.record.Pending.ID
		counts[of] = !slices.ContainsFunc(named(all, of.record.Pending.Services), func(other *service) bool {
			return other.record.Replaced != id && (other.record.Pending == nil || other.record.Pending.ID != id)
		})
	}
	return each(filter(all, func(of *service) bool { return of.record.unfinished() }), func(of *service) error {
		pending := of.record.Pending
		if of.record.Stopped != nil {
			return s.resumeStopped(ctx, of, all, counts[of])
		}
		if _, err := s.shelfOf(ctx, of, pending.Session); err != nil {
			return err
		}
		if !counts[of] {
			of.record.Pending = nil
			return s.forget(ctx, of, pending.Copy)
		}
		s.warnf(warningResumed, of.name)
		pending.Session = s.id
		if err := s.writeRecord(ctx, of); err != nil {
			return err
		}
		return s.swap(ctx, of)
	})
}

const warningResumed = "service %s: finishing a restore, reset or seed that was cut short"

// resumeStopped starts a server again: on the staged data if that counts, or else on the old.
func (s *session) resumeStopped(ctx context.Context, of *service, all []*service, counts bool) error {
	if err := s.examine(ctx, of, all); err != nil {
		return err
	}
	if !of.stores { // Its template has changed since.
		of.record.Pending, of.record.Stopped = nil, nil
		return s.writeRecord(ctx, of)
	}
	if !counts {
		// Off the record first, or a kill would leave an intent with nothing staged.
		of.record.Pending = nil
		if err := s.writeRecord(ctx, of); err != nil {
			return err
		}
		return s.giveUp(ctx, of, true)
	}
	s.warnf(warningResumed, of.name)
	if err := s.stop(ctx, of, ""); err != nil {
		return err
	}
	return s.swap(ctx, of)
}

// forget writes a record that has lost some copies, and only then has them dropped.
func (s *session) forget(ctx context.Context, of *service, copies ...string) error {
	if err := s.writeRecord(ctx, of); err != nil {
		return err
	}
	for _, name := range copies {
		s.discard(of, name)
	}
	return nil
}

// awaitIdle waits for the scripts of a session, which outlive it.
func (s *session) awaitIdle(ctx context.Context, server *driver.Server, session string) error {
	err := wait.PollUntilContextTimeout(ctx, 100*time.Millisecond, cleanupTimeout, true, func(ctx context.Context) (bool, error) {
		busy, err := server.Busy(ctx, session)
		return !busy, err
	})
	if errors.Is(err, context.DeadlineExceeded) {
		return errors.New("a script of an earlier command is still running in its container")
	}
	return err
}

func (c *Client) refuseOnCopies(all []*service) error {
	if len(c.inherited(all)) > 0 {
		return failure.Usagef("this would act on the live data, and was started by a command that works on copies")
	}
	return nil
}
