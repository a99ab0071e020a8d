package cluster

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/tsbup/tsbup/internal/cluster/doctor"
	"github.com/tsbup/tsbup/internal/cluster/engine"
	"github.com/tsbup/tsbup/internal/cluster/image"
	"github.com/tsbup/tsbup/internal/cluster/node"
	"github.com/tsbup/tsbup/internal/component"
	"github.com/tsbup/tsbup/internal/failure"
	"github.com/tsbup/tsbup/internal/steps"
)

const (
	// undoTimeout lets an interrupted start end within five seconds. The engine finishes a removal by itself.
	undoTimeout = 4 * time.Second
	// maxCollisions bounds the attempts to get past nodes that a killed run had ordered.
	maxCollisions = 5
)

// checkEngine finds what there is of the cluster, and refuses all that can be refused before anything is made.
func (s *startState) checkEngine(ctx context.Context, r steps.Reporter) error {
	if err := s.kubeconfig.Check(); err != nil {
		return err
	}
	if err := s.findNodes(ctx); err != nil {
		return err
	}
	if !s.isNew {
		return errors.Join(s.nodes.CheckCompatible(ctx, s.spec), s.nodes.CheckPorts())
	}

	if err := diagnose(r, append(doctor.Engine(s.info), doctor.Proxy())); err != nil {
		return err
	}
	if s.nodes.Exists() {
		r.Progress("removing what an interrupted run left")
		if err := s.nodes.Delete(ctx); err != nil {
			return err
		}
	}
	return s.spec.Preflight(s.nodes.Engine().Endpoint)
}

func (s *startState) findNodes(ctx context.Context) (err error) {
	if s.nodes, err = node.Open(ctx, s.Name); err != nil {
		return err
	}
	if s.info, err = s.nodes.Engine().Info(ctx); err != nil {
		return err
	}
	finished, err := s.nodes.Finished(ctx)
	s.isNew, s.wasRunning = !finished, finished && s.nodes.Running()
	return err
}

func diagnose(r steps.Reporter, findings []doctor.Finding) error {
	for _, found := range findings {
		switch found.Result {
		case doctor.Failed:
			return failure.Hint(fmt.Errorf("%s: %s", found.Check, found.Detail), "%s", found.Fix)
		case doctor.Warning:
			r.Warning(fmt.Sprintf("%s: %s; %s", found.Check, found.Detail, found.Fix))
		}
	}
	return nil
}

func (s *startState) fetchNodeImage(ctx context.Context, r steps.Reporter) (err error) {
	s.kindConfig, err = s.spec.Fetch(ctx, s.nodes.Engine(), s.Name, r.Warning)
	return err
}

func (s *startState) findImage(ctx context.Context, _ steps.Reporter) (err error) {
	s.image, err = image.New(ctx, engine.PlatformOf(s.info).Architecture)
	return err
}

func (s *startState) packImage(context.Context, steps.Reporter) error { return s.image.Prepare() }

func (s *startState) bootNodes(ctx context.Context, r steps.Reporter) error {
	boot, count := s.nodes.Resume, len(s.nodes.Nodes())
	if s.isNew {
		boot, count = s.create, len(s.kindConfig.Nodes)
	}
	// The sooner the better, but the machine of some engines shows only from inside a node.
	early := doctor.Machine(ctx, s.nodes, s.info, count)
	if err := errors.Join(diagnose(r, early), boot(ctx)); err != nil || len(early) > 0 {
		return err
	}
	return diagnose(r, doctor.Machine(ctx, s.nodes, s.info, count))
}

func (s *startState) create(ctx context.Context) error {
	for collisions := 0; ; collisions++ {
		s.creation = s.nodes.Create(s.kindConfig)
		err := s.creation.Booted(ctx)
		if !s.creation.Collided() || collisions == maxCollisions {
			return err
		}
		if err := s.creation.Abandon(ctx); err != nil {
			return err
		}
	}
}

func (s *startState) finishNodes(ctx context.Context, _ steps.Reporter) error {
	return s.creation.Finish(ctx)
}

func (s *startState) refuseAbsentPods(ctx context.Context, r steps.Reporter) error {
	return onlySlower(ctx, r, s.nodes.RefuseAbsentPods(ctx))
}

func (s *startState) restartKubelets(ctx context.Context, r steps.Reporter) error {
	return onlySlower(ctx, r, s.nodes.RestartKubelets(ctx))
}

// onlySlower turns into a warning the failure of a step that is there to save time.
func onlySlower(ctx context.Context, r steps.Reporter, err error) error {
	if err != nil && ctx.Err() == nil {
		r.Warning("the cluster may take longer to resume: " + err.Error())
		return nil
	}
	return err
}

func (s *startState) renewCertificates(ctx context.Context, _ steps.Reporter) error {
	return s.nodes.RenewCertificates(ctx)
}

func (s *startState) configureRegistries(ctx context.Context, _ steps.Reporter) error {
	return s.nodes.ConfigureRegistries(ctx, s.registries)
}

func (s *startState) loadImage(ctx context.Context, _ steps.Reporter) (err error) {
	// The catalog's folder goes in with the image, so a start that needs nothing spends nothing on it.
	s.otherImages, err = s.nodes.LoadOnce(ctx, s.image.Reference(image.LocalRepository), engine.PlatformOf(s.info), func() (io.ReadCloser, error) {
		if err := s.nodes.MakeDir(ctx, component.DataFolder, component.DataOwner); err != nil {
			return nil, err
		}
		return s.image.Archive(), nil
	})
	if err != nil {
		return fmt.Errorf("load tsbup's image: %w", err)
	}
	return nil
}

// removeOldImages frees the space of the builds that upgrades have replaced.
func (s *startState) removeOldImages(ctx context.Context, r steps.Reporter) error {
	var pods corev1.PodList
	err := s.cluster.Client.List(ctx, &pods)
	if err == nil {
		err = s.nodes.RemoveOtherTags(ctx, image.LocalRepository, append(imagesInUse(pods.Items), s.wanted.Image))
	}
	if err != nil && ctx.Err() == nil {
		r.Warning("remove tsbup's older images: " + err.Error())
	}
	return ctx.Err()
}

// imagesInUse leaves out the pods that are ending, whose containers keep their files without their images.
func imagesInUse(pods []corev1.Pod) []string {
	var images []string
	for _, pod := range pods {
		for _, container := range slices.Concat(pod.Spec.InitContainers, pod.Spec.Containers) {
			if pod.DeletionTimestamp == nil {
				images = append(images, container.Image)
			}
		}
	}
	return images
}

func (s *startState) writeContext(ctx context.Context, _ steps.Reporter) error {
	return s.kubeconfig.Add(ctx, s.credentials, false)
}

// useContext comes last, so that a start that fails leaves kubectl where it was.
func (s *startState) useContext(ctx context.Context, _ steps.Reporter) error {
	return s.kubeconfig.Add(ctx, s.credentials, true)
}

// undo removes a cluster that this run created.
func (s *startState) undo(ctx context.Context) error {
	if s.creation == nil || s.Retain {
		return nil
	}
	timeout := s.Timeout
	if errors.Is(ctx.Err(), context.Canceled) {
		timeout = undoTimeout
	}
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), max(timeout, undoTimeout))
	defer cancel()
	return s.runner.Do(ctx, steps.Step{Name: "undo", Title: "Remove the unfinished cluster (--retain keeps it)", Run: func(ctx context.Context, _ steps.Reporter) error {
		err := errors.Join(s.kubeconfig.Remove(ctx, s.contextName(), true), s.creation.Abandon(ctx), s.proxy().Remove(ctx))
		return failure.Hint(err, "remove what is left with: tsbup delete --name %s", s.Name)
	}})
}

// endCreation is for a cluster that was retained when its start was cut short,
// and is now to go: kind may still make a node that a plain deletion would not see.
func (s *startState) endCreation() error {
	if s.creation == nil || s.creation.Ended() {
		return nil
	}
	defer s.close()
	ctx, cancel := context.WithTimeout(context.Background(), defaultTimeout)
	defer cancel()
	return s.creation.Abandon(ctx)
}

func (s *startState) close() {
	if s.nodes != nil {
		_ = s.nodes.Engine().Close() // It only has idle connections.
	}
}
