package data

import (
	"context"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tsbup/tsbup/internal/data/driver"
	"github.com/tsbup/tsbup/internal/data/volume"
	"github.com/tsbup/tsbup/internal/failure"
)

var seeding = []driver.Verb{driver.Load, driver.Inspect}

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

// load loads the files of a seed into a copy. One that an earlier file has included is not loaded again.
func (c *Client) load(ctx context.Context, server *driver.Server, name string, t task) error {
	paths, included := map[string]string{}, map[string]bool{}
	for _, path := range t.files {
		paths[relative(c.Project, path)] = path
	}
	// Only the seed's own files are in its digest.
	include := func(from, wanted string) (string, io.ReadCloser, error) {
		for _, dir := range []string{filepath.Dir(paths[from]), filepath.Dir(c.Project.Path)} {
			if path := filepath.Join(dir, wanted); slices.Contains(t.files, path) {
				included[path] = true
				file, err := os.Open(path)
				return relative(c.Project, path), file, err
			}
		}
		return "", nil, failure.Hint(fmt.Errorf("it includes %s, which is not among the seed's files", wanted), "list that in the seed, after %s", from)
	}
	for _, path := range t.files {
		if included[path] {
			continue
		}
		c.progressf("loading %s", relative(c.Project, path))
		file, err := os.Open(path)
		if err != nil {
			return err
		}
		err = server.Load(ctx, name, driver.Seed{Name: relative(c.Project, path), Content: file, Include: include})
		file.Close()
		if err != nil {
			return fmt.Errorf("seed %w", err)
		}
	}
	return nil
}

// seedLive works on a copy, so that a failure leaves the live data as it was.
func (s *session) seedLive(ctx context.Context, due, all []*service, t task) error {
	if err := s.checkAllReplaceable(ctx, due, all); err != nil {
		return err
	}
	return s.replace(ctx, due, func(of *service, name string) (state, error) {
		if !of.clones() {
			return of.record.Live.with(t), s.seedVolumes(ctx, of, name, t)
		}
		server, err := s.server(ctx, of)
		if err == nil {
			err = server.Clone(ctx, driver.Live, name)
		}
		if err == nil {
			err = s.load(ctx, server, name, t)
		}
		return of.record.Live.with(t), err
	})
}

// seedVolumes has a server of its own load the seed, on a copy of the volumes, and stages that.
func (s *session) seedVolumes(ctx context.Context, of *service, name string, t task) error {
	if err := s.saveVolumes(ctx, of, name); err != nil {
		return err
	}
	pod, err := s.startPod(ctx, of, storage{on: name})
	if err == nil {
		err = s.load(ctx, s.serverIn(pod, of, s.id), driver.Live, t)
	}
	if err == nil {
		err = s.remove(ctx, pod)
	}
	if err != nil {
		return err
	}
	return s.onVolumes(ctx, of, volume.Stage)
}
