package data

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/util/wait"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/tsbup/tsbup/apis/servicecatalog/v1beta1"
	"github.com/tsbup/tsbup/internal/data/driver"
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
	return work(all)
}

// Unfinished reports whether there is something for [Client.Recover] to do.
func Unfinished(instance *v1beta1.ServiceInstance) bool {
	var r record
	return json.Unmarshal([]byte(instance.Annotations[recordAnnotation]), &r) == nil && r.Pending != nil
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

// replace swaps, for all the services or for none, the copies that stage makes.
func (s *session) replace(ctx context.Context, all []*service, stage func(of *service, server *driver.Server, name string) (state, error)) error {
	id := fmt.Sprint(s.id, "-", s.next())
	err := each(all, func(of *service) error {
		server, name, err := s.newCopy(ctx, of)
		if err != nil {
			return err
		}
		of.record.Pending = &replacement{ID: id, Services: names(all), Session: s.id, Copy: name}
		of.record.Pending.State, err = stage(of, server, name)
		return err
	})
	if err != nil {
		return err
	}
	err = each(all, func(of *service) error {
		s.keep(of, of.record.Pending.Copy)
		return s.writeRecord(ctx, of)
	})
	if err != nil {
		return err
	}
	return each(all, func(of *service) error { return s.swap(ctx, of) })
}

func (s *session) swap(ctx context.Context, of *service) error {
	pending := of.record.Pending
	server, err := s.server(ctx, of)
	if err == nil {
		err = server.Swap(ctx, pending.Copy)
	}
	if err != nil {
		return failure.Hint(fmt.Errorf("put the new data in place: %w", err), "once the cause is mended, the next command finishes this")
	}
	of.record.Live, of.record.Replaced, of.record.Pending = pending.State, pending.ID, nil
	return s.writeRecord(ctx, of)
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
	return each(unfinished, func(of *service) error {
		pending := of.record.Pending
		server, err := s.server(ctx, of)
		if err == nil {
			err = s.awaitIdle(ctx, server, pending.Session)
		}
		if err != nil {
			return err
		}
		if !counts[of] {
			of.record.Pending = nil
			return s.forget(ctx, of, pending.Copy)
		}
		s.warnf("service %s: finishing a restore, reset or seed that was cut short", of.name)
		pending.Session = s.id
		if err := s.writeRecord(ctx, of); err != nil {
			return err
		}
		return s.swap(ctx, of)
	})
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
