package data

import (
	"context"

	"github.com/tsbup/tsbup/internal/failure"
)

// Names returns the services that wanted stands for.
func (c *Client) Names(ctx context.Context, wanted []string) ([]string, error) {
	all, err := c.readServices(ctx)
	if err != nil {
		return nil, err
	}
	picked, err := c.pick(all, wanted)
	return names(picked), err
}

// Reset takes the named services, or else the project's, back to the baseline. It returns their names.
func (c *Client) Reset(ctx context.Context, wanted []string) (reset []string, err error) {
	err = c.change(ctx, func(s *session, all []*service) error {
		if err := c.refuseOnCopies(all); err != nil {
			return err
		}
		tasks, picked, err := c.read(all, wanted)
		if err != nil {
			return err
		}
		if err := c.examineAll(ctx, picked, all); err != nil {
			return failure.Hint(err, "name the services to reset")
		}
		picked = filter(picked, func(of *service) bool { return of.clones() || of.workload != nil && (!of.isApp || len(wanted) > 0) })
		storing := filter(picked, func(of *service) bool { return of.clones() || of.stores })
		if err := c.checkAllReplaceable(ctx, storing, all); err != nil {
			return failure.Hint(err, "name the services to reset")
		}
		if err := s.ensureBaselines(ctx, tasks, all, storing); err != nil {
			return err
		}
		err = s.replace(ctx, storing, func(of *service, name string) (after state, _ error) {
			if !of.hasBaseline(tasks) {
				return after, s.stageVolumes(ctx, of, "")
			}
			return stateAfter(tasks, of), s.stageCopy(ctx, of, baselineOf(of, tasks, all), name)
		})
		if err != nil {
			return err
		}
		reset = names(picked)
		return each(filter(picked, func(of *service) bool { return !of.clones() && !of.stores }), func(of *service) error { return s.replacePods(ctx, of) })
	})
	return reset, err
}

func stateAfter(tasks []task, of *service) (after state) {
	for _, t := range tasks {
		if t.touches(of) {
			after = after.with(t)
		}
	}
	return after
}

// replacePods resets a server that has its data in memory.
func (s *session) replacePods(ctx context.Context, of *service) error {
	s.progressf("restarting %s", of.name)
	pods, err := s.podsOf(ctx, *of.workload)
	if err != nil || len(pods) == 0 {
		return err
	}
	for _, pod := range pods {
		if err := s.remove(ctx, &pod); err != nil {
			return err
		}
	}
	return s.locate(ctx, of)
}
