package data

import (
	"context"
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	templatev1 "github.com/tsbup/tsbup/apis/template/v1"
	"github.com/tsbup/tsbup/internal/data/driver"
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
		natures, err := c.naturesOf(ctx, picked, all)
		if err != nil {
			return failure.Hint(err, "name the services to reset")
		}
		cloning := filter(picked, (*service).clones)
		others := filter(picked, func(of *service) bool {
			n := natures[of.name]
			return n.workload != nil && (!n.isApp || len(wanted) > 0)
		})
		if err := each(others, func(of *service) error { return c.checkOwnsClaims(ctx, of, natures[of.name].workload) }); err != nil {
			return err
		}
		if err := s.resetWithin(ctx, tasks, all, cloning); err != nil {
			return err
		}
		reset = names(named(all, append(names(cloning), names(others)...)))
		return s.resetByRestart(ctx, tasks, all, others, natures)
	})
	return reset, err
}

func (s *session) resetWithin(ctx context.Context, tasks []task, all, picked []*service) error {
	if err := s.ensureBaselines(ctx, tasks, all, picked); err != nil {
		return err
	}
	return s.replace(ctx, picked, func(of *service, server *driver.Server, name string) (state, error) {
		return stateAfter(tasks, of), server.Clone(ctx, baselineOf(of, tasks, all), name)
	})
}

// resetByRestart gives the services new pods and volumes, and then runs the steps that touch those volumes.
func (s *session) resetByRestart(ctx context.Context, tasks []task, all, picked []*service, natures map[string]nature) error {
	if err := each(picked, func(of *service) error { return s.restartEmpty(ctx, of, natures[of.name]) }); err != nil {
		return err
	}
	storing := filter(picked, func(of *service) bool { return natures[of.name].stores })
	if len(storing) == 0 {
		return nil
	}
	all, err := s.readServices(ctx) // They have new identities.
	if err != nil {
		return err
	}
	storing = named(all, names(storing))
	r := recipeFor(tasks, all, storing...)
	if len(r.tasks) == 0 {
		return nil
	}
	// The steps must leave the other services as they are, and so get copies of those.
	if _, err := s.build(ctx, r, all, storing...); err != nil {
		return err
	}
	return each(storing, func(of *service) error {
		of.record.Live = stateAfter(tasks, of)
		return s.writeRecord(ctx, of)
	})
}

func stateAfter(tasks []task, of *service) (after state) {
	for _, t := range tasks {
		if t.touches(of) {
			after = after.with(t)
		}
	}
	return after
}

// checkOwnsClaims refuses to delete a volume that is not the service's alone.
func (c *Client) checkOwnsClaims(ctx context.Context, of *service, w *workload) error {
	own, err := c.podsOf(ctx, *w)
	if err != nil {
		return err
	}
	var pods corev1.PodList
	if err := c.kube.List(ctx, &pods, client.InNamespace(c.Namespace)); err != nil {
		return err
	}
	for _, claim := range claimsOf(w.template.Spec) {
		if !slices.ContainsFunc(of.objects("PersistentVolumeClaim"), func(ref templatev1.ObjectReference) bool { return ref.Name == claim }) {
			return failure.Usagef("its volume %s is not its own", claim)
		}
		for _, pod := range pods.Items {
			if slices.Contains(claimsOf(pod.Spec), claim) && !slices.ContainsFunc(own, func(p corev1.Pod) bool { return p.UID == pod.UID }) {
				return failure.Usagef("it shares its volume %s with pod %s", claim, pod.Name)
			}
		}
	}
	return nil
}

func claimsOf(pod corev1.PodSpec) (claims []string) {
	for _, volume := range pod.Volumes {
		if volume.PersistentVolumeClaim != nil {
			claims = append(claims, volume.PersistentVolumeClaim.ClaimName)
		}
	}
	return claims
}

// restartEmpty leaves it to the broker to make the volumes again, as the next start would if this were cut short.
func (s *session) restartEmpty(ctx context.Context, of *service, n nature) error {
	s.progressf("restarting %s", of.name)
	pods, err := s.podsOf(ctx, *n.workload)
	if err != nil {
		return err
	}
	if n.stores {
		of.record.Live = state{}
		if err := s.writeRecord(ctx, of); err != nil {
			return err
		}
	}
	var claims []*corev1.PersistentVolumeClaim
	for _, pod := range pods {
		for _, name := range claimsOf(pod.Spec) {
			claim := &corev1.PersistentVolumeClaim{}
			if err := s.get(ctx, name, claim); client.IgnoreNotFound(err) != nil {
				return err
			} else if err == nil {
				claims = append(claims, claim)
			}
		}
	}
	// A claim goes only after its pods, and must be on its way out before their successors come.
	for _, claim := range claims {
		if err := s.kube.Delete(ctx, claim); client.IgnoreNotFound(err) != nil {
			return fmt.Errorf("delete its volume %s: %w", claim.Name, err)
		}
	}
	for _, pod := range pods {
		if err := s.remove(ctx, &pod); err != nil {
			return err
		}
	}
	for _, claim := range claims {
		if err := s.awaitGone(ctx, claim); err != nil {
			return err
		}
	}
	if _, err := s.catalog.Repair(ctx, of.name); err != nil {
		return err
	}
	return s.locate(ctx, of)
}
