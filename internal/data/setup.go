package data

import (
	"context"
	"fmt"
	"slices"
	"strings"
)

// Action is a seed or a step that is due.
type Action struct {
	// Seed is false for a command or a Job.
	Seed bool
	// Title names it as the project file does.
	Title string
	// Files lists the paths of a seed.
	Files    string
	Services []string
}

func (t task) action(on []*service) Action { return Action{t.isSeed(), t.key, t.paths, names(on)} }

// Due returns what [Client.Setup] would do and warn of, and changes nothing. Without a Config, all services are new.
func Due(ctx context.Context, opts Options, anew []string) (actions []Action, err error) {
	tasks, err := readTasks(opts)
	if len(tasks) == 0 {
		return nil, err
	}
	c := &Client{Options: opts}
	var all []*service
	if opts.Config != nil {
		if c, err = New(opts); err != nil {
			return nil, err
		}
		if all, err = c.readServices(ctx); err != nil {
			return nil, err
		}
		all = filter(all, func(s *service) bool { return !slices.Contains(anew, s.name) })
		if err := aimSeeds(tasks, all); err != nil {
			return nil, err
		}
		if err := each(all, func(s *service) error { return c.findNew(ctx, s, tasks, false) }); err != nil {
			return nil, err
		}
	}
	for _, name := range anew {
		all = append(all, &service{name: name, record: record{Live: state{New: true}}})
	}
	c.warnOfSeeds(tasks, all)
	for _, t := range tasks {
		if due := dueFor(t, all); len(due) > 0 {
			actions = append(actions, t.action(due))
		}
	}
	return actions, nil
}

// Setup seeds the services that are new, and runs the steps that are due. Anew names those
// that have only just been made. It returns what it did, even if it then failed.
func (c *Client) Setup(ctx context.Context, anew []string) (actions []Action, err error) {
	tasks, err := readTasks(c.Options)
	if err != nil {
		return nil, err
	} else if len(tasks) == 0 {
		return nil, c.Recover(ctx)
	}
	err = c.change(ctx, func(s *session, all []*service) error {
		if err := c.aim(tasks, all); err != nil {
			return err
		}
		err := each(all, func(of *service) error {
			was := digest(of.record.Live)
			if err := c.findNew(ctx, of, tasks, slices.Contains(anew, of.name)); err != nil || was == digest(of.record.Live) {
				return err
			}
			return c.writeRecord(ctx, of)
		})
		if err != nil {
			return err
		}
		c.warnOfSeeds(tasks, all)
		actions, err = s.runDue(ctx, tasks, all)
		return err
	})
	return actions, err
}

// findNew decides whether a service may be seeded. That takes a look at its data:
// it may be older than its seed, or have been used since a seed failed.
func (c *Client) findNew(ctx context.Context, s *service, tasks []task, anew bool) error {
	live := &s.record.Live
	own := filter(tasks, func(t task) bool { return t.touches(s) })
	unloaded := slices.ContainsFunc(own, func(t task) bool { return t.isSeed() && live.Done[t.key] == "" })
	if !unloaded || live.New && (len(live.Done) > 0 || !own[0].isSeed()) {
		return nil
	}
	server, err := c.server(ctx, s, "")
	if err != nil {
		return err
	}
	empty, initialized, err := server.Inspect(ctx)
	if err != nil {
		return err
	}
	if live.New = empty || initialized && (anew || live.New); live.New {
		live.Done = nil
	}
	return nil
}

// dueFor returns the services for whose sake a task has to run.
func dueFor(t task, all []*service) []*service {
	return filter(named(all, t.services), func(s *service) bool {
		live := s.record.Live
		if t.isSeed() {
			return live.New && live.Done[t.key] == ""
		}
		return t.always || live.Done[t.key] != t.digest
	})
}

func (c *Client) warnOfSeeds(tasks []task, all []*service) {
	for _, s := range all {
		if slices.ContainsFunc(tasks, func(t task) bool {
			return t.isSeed() && t.touches(s) && s.record.Live.Done[t.key] != t.digest && len(dueFor(t, []*service{s})) == 0
		}) {
			c.warnf("service %s keeps its data, though its seed is new or has changed; to replace the data, run: tsbup reset %[1]s", s.name)
		}
	}
}

func (s *session) runDue(ctx context.Context, tasks []task, all []*service) (actions []Action, err error) {
	for _, t := range tasks {
		due := dueFor(t, all)
		switch {
		case len(due) == 0 && len(t.services) > 0: // With no service to hold its record, a step always runs.
			continue
		case t.job != "" && s.Jobs[t.job] == nil:
			s.warnf("the setup ends before %q, which needs the manifests", t.key)
			return actions, nil
		case t.isSeed():
			err = s.seedLive(ctx, due, all, t)
		default:
			err = s.runLive(ctx, named(all, t.services), t)
		}
		if err != nil {
			return actions, err
		}
		actions = append(actions, t.action(due))
	}
	return actions, each(filter(all, func(of *service) bool { return of.record.Live.New }), func(of *service) error {
		of.record.Live.New = false
		return s.writeRecord(ctx, of)
	})
}

func (s *session) runLive(ctx context.Context, touched []*service, t task) error {
	images, err := s.runStep(ctx, t, nil)
	if err != nil {
		return err
	}
	return each(touched, func(of *service) error {
		if of.record.Live = of.record.Live.with(t); images != "" {
			if of.record.Images == nil {
				of.record.Images = map[string]string{}
			}
			of.record.Images[t.key] = images
		}
		return s.writeRecord(ctx, of)
	})
}

// runStep runs a command or a Job on copies, or without any on the live data. Of a Job, it returns a digest of its images.
func (s *session) runStep(ctx context.Context, t task, on *copies) (images string, err error) {
	s.progressf("%s", t.key)
	if t.job != "" {
		images, err = s.runJob(ctx, t, on)
	} else {
		err = s.runCommand(ctx, t.run, on)
	}
	if err != nil {
		return "", fmt.Errorf("setup step %q: %w", t.key, err)
	}
	return images, nil
}

// withOutput adds the last lines that a failed step printed.
func withOutput(err error, output string) error {
	const shown = 30
	if output = strings.TrimSpace(output); output == "" {
		return err
	}
	lines := strings.Split(output, "\n")
	return fmt.Errorf("%w\n  %s", err, strings.Join(lines[max(0, len(lines)-shown):], "\n  "))
}
