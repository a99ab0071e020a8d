package data

import (
	"cmp"
	"context"
	"sync"

	"github.com/tsbup/tsbup/internal/connect"
)

// Connect opens forwards to the live services, or to the copies that this command was started on.
func (c *Client) Connect(ctx context.Context) (*connect.Connection, error) {
	if c.Copies != "" {
		all, err := c.readServices(ctx)
		if err != nil {
			return nil, err
		}
		if places := c.inherited(all); places != nil {
			return c.connect(ctx, &copies{all: all, places: places}, true)
		}
	}
	if err := c.Recover(ctx); err != nil {
		c.warnf("%v", err)
	}
	return c.connect(ctx, nil, true)
}

// Fresh opens forwards to a new copy of each of the project's services, at the baseline.
// Remove removes the copies, and is for after the connection has been closed.
func (c *Client) Fresh(ctx context.Context) (_ *connect.Connection, remove func(), err error) {
	var (
		s     *session
		group sync.WaitGroup
	)
	group.Go(func() { s, err = c.newSession(ctx) })
	all, readErr := c.readServices(ctx)
	if group.Wait(); err != nil {
		return nil, nil, cmp.Or(readErr, err)
	}
	var fresh *copies
	if err = readErr; err == nil {
		group.Go(func() { s.sweep(ctx) })
		fresh, err = s.fresh(ctx, all)
		group.Wait()
	}
	var connection *connect.Connection
	if err == nil {
		connection, err = c.connect(ctx, fresh, true)
	}
	if err != nil {
		s.close(ctx)
		return nil, nil, err
	}
	return connection, func() { s.close(context.WithoutCancel(ctx)) }, nil
}

// read returns the tasks, and the services that are meant.
func (c *Client) read(all []*service, wanted []string) ([]task, []*service, error) {
	picked, err := c.pick(all, wanted)
	if err != nil {
		return nil, nil, err
	}
	tasks, err := readTasks(c.Options)
	if err == nil {
		err = c.aim(tasks, all)
	}
	return tasks, picked, err
}

func (s *session) fresh(ctx context.Context, all []*service) (*copies, error) {
	tasks, picked, err := s.read(all, nil)
	if err != nil {
		return nil, err
	}
	if err := s.examineAll(ctx, picked, all); err != nil {
		return nil, err
	}
	for _, of := range filter(picked, func(of *service) bool { return of.isApp && of.stores }) {
		s.warnf("service %s is not copied: it uses another service, so it counts as part of the app", of.name)
	}
	if len(lackingBaselines(picked, tasks, all)) > 0 {
		err := s.locked(ctx, func(current []*service) error {
			all, picked = current, named(current, names(picked))
			if err := s.examineAll(ctx, picked, all); err != nil {
				return err
			}
			return s.ensureBaselines(ctx, tasks, all, picked)
		})
		if err != nil {
			return nil, err
		}
	}
	fresh := newCopies(all)
	return fresh, each(picked, func(of *service) (err error) {
		var p place
		if of.clones() {
			p, err = s.cloneBaseline(ctx, of, baselineOf(of, tasks, all))
		} else {
			p, err = s.copyByPod(ctx, of, storage{from: baselineOf(of, tasks, all)})
		}
		fresh.set(of, p)
		return err
	})
}

func (s *session) cloneBaseline(ctx context.Context, of *service, baseline string) (place, error) {
	server, name, err := s.newCopy(ctx, of)
	if err != nil {
		return place{}, err
	}
	address, err := server.CloneAndOpen(ctx, baseline, name)
	if err != nil {
		return place{}, err
	}
	return s.placeAt(ctx, of, name, address)
}
