package data

import (
	"context"
	"fmt"
	"io"
	"slices"

	"github.com/tsbup/tsbup/internal/data/driver"
	"github.com/tsbup/tsbup/internal/failure"
)

// keptBaselines is enough to switch between two branches.
const keptBaselines = 2

// recipe is all that makes the baseline of some services.
type recipe struct {
	tasks []task
	// touched are those services, and the others that the tasks touch.
	touched []*service
}

// recipeFor follows the tasks from one service to the next, since a step may carry data between them.
func recipeFor(tasks []task, all []*service, wanted ...*service) recipe {
	involved := names(wanted)
	for {
		r := recipe{touched: named(all, involved)}
		r.tasks = filter(tasks, func(t task) bool { return slices.ContainsFunc(r.touched, t.touches) })
		for _, t := range r.tasks {
			involved = append(involved, t.services...)
		}
		if len(named(all, involved)) == len(r.touched) {
			return r
		}
	}
}

// digest is the key of a service's baseline.
func (r recipe) digest(s *service) string {
	parts := []any{s.templateDigest()}
	if !s.clones() {
		parts = append(parts, s.instance.Generation) // Volumes also hold what parameters say, such as a password.
	}
	for _, t := range r.tasks {
		parts = append(parts, t.key, t.digest, t.services, s.record.Images[t.key])
	}
	return digest(parts...)
}

// baselineOf returns the name of the copy that is the service's baseline, or "" if it has yet to be built.
func baselineOf(s *service, tasks []task, all []*service) string {
	digest := recipeFor(tasks, all, s).digest(s)
	if i := slices.IndexFunc(s.record.Baselines, func(b baseline) bool { return b.Digest == digest }); i >= 0 {
		return s.record.Baselines[i].Copy
	}
	return ""
}

// hasBaseline is false for an examined service whose new pod is all that there is to its baseline.
func (s *service) hasBaseline(tasks []task) bool {
	return s.clones() || s.stores && !s.isApp && slices.ContainsFunc(tasks, func(t task) bool { return t.touches(s) })
}

func lackingBaselines(wanted []*service, tasks []task, all []*service) []*service {
	return filter(wanted, func(of *service) bool { return of.hasBaseline(tasks) && baselineOf(of, tasks, all) == "" })
}

// ensureBaselines builds those that are missing. It needs the lock.
func (s *session) ensureBaselines(ctx context.Context, tasks []task, all, wanted []*service) error {
	missing := lackingBaselines(wanted, tasks, all)
	if len(missing) == 0 {
		return nil
	}
	r := recipeFor(tasks, all, missing...)
	built, err := s.build(ctx, r, all)
	if err != nil {
		return err
	}
	return each(lackingBaselines(r.touched, tasks, all), func(of *service) error {
		worked, _ := built.of(of)
		name, err := s.seal(ctx, of, worked)
		if err != nil {
			return err
		}
		baselines := append([]baseline{{recipeFor(tasks, all, of).digest(of), name}}, of.record.Baselines...)
		var outdated []string
		for _, old := range baselines[min(keptBaselines, len(baselines)):] {
			outdated = append(outdated, old.Copy)
		}
		of.record.Baselines = baselines[:len(baselines)-len(outdated)]
		s.keep(of, name)
		return s.forget(ctx, of, outdated...)
	})
}

// seal returns the name of a copy that has what was built, and that no client can reach.
func (s *session) seal(ctx context.Context, of *service, built place) (string, error) {
	if !of.clones() {
		return built.claims, s.remove(ctx, built.pod)
	}
	server, name, err := s.newCopy(ctx, of)
	if err != nil {
		return "", err
	}
	return name, server.Clone(ctx, built.Name, name)
}

// build makes empty copies, and runs the tasks on them.
func (s *session) build(ctx context.Context, r recipe, all []*service) (*copies, error) {
	s.progressf("building the baseline")
	for _, of := range all {
		if len(of.workloads()) == 0 && len(of.objects("Job")) > 0 {
			s.warnf("what service %s did when it ran is not in the baseline: only seeds and setup steps are", of.name)
		}
	}
	members := r.touched
	if slices.ContainsFunc(r.tasks, func(t task) bool { return !t.isSeed() }) {
		// A command may want the address even of a service that it does not touch.
		own, err := s.pick(all, nil)
		if err != nil {
			return nil, err
		}
		members = named(all, append(names(own), names(r.touched)...))
	}
	built := newCopies(all)
	err := each(members, func(of *service) error {
		if of.clones() {
			p, err := s.emptyCopy(ctx, of, all)
			built.set(of, p)
			return err
		}
		err := s.examine(ctx, of, all)
		if i := slices.IndexFunc(r.tasks, func(t task) bool { return t.touches(of) }); err != nil && i >= 0 {
			return fmt.Errorf("setup step %q cannot be pointed at a copy of it: %w", r.tasks[i].key, err)
		} else if err != nil || of.isApp {
			return nil // The steps are not told its address.
		}
		var volumes storage
		if of.hasBaseline(r.tasks) {
			volumes.on = s.newName(of)
			if err := s.createClaims(ctx, of, volumes.on); err != nil {
				return err
			}
		}
		p, err := s.copyByPod(ctx, of, volumes)
		built.set(of, p)
		return err
	})
	if err != nil {
		return nil, err
	}
	for _, t := range r.tasks {
		if err := s.runOnCopies(ctx, t, built); err != nil {
			return nil, fmt.Errorf("build the baseline: %w", err)
		}
	}
	return built, nil
}

func (s *session) runOnCopies(ctx context.Context, t task, on *copies) error {
	if !t.isSeed() {
		_, err := s.runStep(ctx, t, on)
		return err
	}
	return each(named(on.all, t.services), func(of *service) error {
		p, _ := on.of(of)
		if p.pod != nil {
			return s.load(ctx, s.serverIn(p.pod, of, s.id), driver.Live, t)
		} else if p.Name == "" {
			return failure.Usagef("setup step %q cannot be pointed at a copy of it: it counts as part of the app", t.key)
		}
		server, err := s.server(ctx, of)
		if err != nil {
			return err
		}
		return s.load(ctx, server, p.Name, t)
	})
}

// emptyCopy opens a copy that has what a new instance has.
func (s *session) emptyCopy(ctx context.Context, of *service, all []*service) (place, error) {
	server, name, err := s.newCopy(ctx, of)
	if err != nil {
		return place{}, err
	}
	_, initialized, err := server.Inspect(ctx)
	if err == nil {
		err = server.Create(ctx, name)
	}
	if err == nil && initialized {
		err = s.loadInitialData(ctx, of, all, server, name)
	}
	if err != nil {
		return place{}, err
	}
	address, err := server.Open(ctx, name)
	if err != nil {
		return place{}, err
	}
	return s.placeAt(ctx, of, name, address)
}

// loadInitialData has a server of its own run the image's init scripts, which in the live one might do anything.
func (s *session) loadInitialData(ctx context.Context, of *service, all []*service, server *driver.Server, name string) error {
	if err := s.examine(ctx, of, all); err != nil {
		return err
	}
	pod, err := s.startPod(ctx, of, storage{})
	if err != nil {
		return err
	}
	dump, w := io.Pipe()
	defer dump.Close()
	go func() { w.CloseWithError(s.serverIn(pod, of, s.id).Dump(ctx, driver.Live, w)) }()
	return server.Load(ctx, name, driver.Seed{Name: "the data of its init scripts", Content: dump})
}
