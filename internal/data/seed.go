package data

import (
	"context"
	"fmt"
	"os"
	"strings"

	"github.com/tsbup/tsbup/internal/data/driver"
	"github.com/tsbup/tsbup/internal/failure"
)

var seeding = append([]driver.Verb{driver.Load, driver.Inspect}, driver.Copying...)

// aim checks the tasks against the services that there are.
func (c *Client) aim(tasks []task, all []*service) error {
	for _, t := range filter(tasks, func(t task) bool { return !t.everywhere }) {
		if _, err := c.pick(all, t.services); err != nil {
			return fmt.Errorf("setup step %q: %w", t.key, err)
		}
	}
	return aimSeeds(tasks, all)
}

// aimSeeds gives a seed step that names no services the one that can take it, and refuses a seed that cannot be loaded.
func aimSeeds(tasks []task, all []*service) error {
	for i, t := range tasks {
		if !t.isSeed() {
			continue
		}
		touched := named(all, t.services)
		if able := filter(touched, func(s *service) bool { return s.driver.Can(seeding...) }); t.everywhere && len(able) > 1 {
			return failure.Hint(failure.Usagef("setup step %q could be for any of %s", t.key, strings.Join(names(able), ", ")), "say which, as in: services: [%s]", able[0].name)
		} else if t.everywhere && len(able) == 1 {
			touched, tasks[i].services = able, names(able)
		}
		if err := each(touched, func(s *service) error { return s.needs("load a seed", seeding...) }); err != nil {
			return err
		}
	}
	return nil
}

// load loads the files of a seed into a copy.
func (c *Client) load(ctx context.Context, server *driver.Server, name string, t task) error {
	for _, path := range t.files {
		c.progressf("loading %s", relative(c.Project, path))
		file, err := os.Open(path)
		if err != nil {
			return err
		}
		err = server.Load(ctx, name, relative(c.Project, path), file)
		file.Close()
		if err != nil {
			return fmt.Errorf("seed %w", err)
		}
	}
	return nil
}

// seedLive works on a copy, so that a failure leaves the live data as it was.
func (s *session) seedLive(ctx context.Context, all []*service, t task) error {
	return s.replace(ctx, all, func(of *service, server *driver.Server, name string) (state, error) {
		if err := server.Clone(ctx, driver.Live, name); err != nil {
			return state{}, err
		}
		return of.record.Live.with(t), s.load(ctx, server, name, t)
	})
}
