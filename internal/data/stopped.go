package data

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/tools/remotecommand"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/tsbup/tsbup/internal/connect"
	"github.com/tsbup/tsbup/internal/data/driver"
	"github.com/tsbup/tsbup/internal/data/volume"
	"github.com/tsbup/tsbup/internal/kube/ready"
)

// A server that holds no copies is stopped while its volumes are saved or replaced. A helper pod does that work.

func (s *service) helperName() string { return connect.CopyPrefix + digest(s.instance.UID) }

func volumeCommand(action volume.Action) []string {
	return []string{"/tsbup", "serve", "volumes", string(action)}
}

// volumeContainer returns one that has the pod's volumes as the live ones, and adds to the pod those of a copy, if one is named.
func (s *session) volumeContainer(ctx context.Context, w *workload, pod *corev1.PodSpec, action volume.Action, copied string) (corev1.Container, error) {
	image, err := s.ownImage(ctx)
	container := corev1.Container{
		Name: "tsbup-data", Image: image, ImagePullPolicy: corev1.PullIfNotPresent, Command: volumeCommand(action), SecurityContext: ownerOfFiles(w.template.Spec),
	}
	claims := w.copyClaims(copied)
	for _, name := range slices.Sorted(maps.Keys(claims)) {
		container.VolumeMounts = append(container.VolumeMounts, corev1.VolumeMount{Name: name, MountPath: path.Join(volume.LiveDir, name)})
		if copied != "" {
			pod.Volumes = append(pod.Volumes, corev1.Volume{Name: claims[name], VolumeSource: claimSource(claims[name])})
			container.VolumeMounts = append(container.VolumeMounts, corev1.VolumeMount{Name: claims[name], MountPath: path.Join(volume.CopyDir, name)})
		}
	}
	return container, err
}

// ownerOfFiles is the one user that all of a pod runs as, whom a namespace that takes the pod takes too, or else root.
func ownerOfFiles(pod corev1.PodSpec) *corev1.SecurityContext {
	users := map[int64]bool{}
	for _, container := range slices.Concat(pod.InitContainers, pod.Containers) {
		var user int64
		if own := container.SecurityContext; own != nil && own.RunAsUser != nil {
			user = *own.RunAsUser
		} else if shared := pod.SecurityContext; shared != nil && shared.RunAsUser != nil {
			user = *shared.RunAsUser
		}
		users[user] = true
	}
	if len(users) == 1 && !users[0] {
		return pod.Containers[0].SecurityContext
	}
	return &corev1.SecurityContext{RunAsUser: new(int64(0)), RunAsGroup: new(int64(0)), RunAsNonRoot: new(false)}
}

// stop stops the server, and starts a helper with its volumes and those of a copy, if one is named.
func (s *session) stop(ctx context.Context, of *service, copied string) error {
	s.progressf("stopping %s", of.name)
	w, live := of.workload, of.workload.template.Spec
	helper := &corev1.Pod{
		ObjectMeta: metav1.ObjectMeta{
			Namespace: s.Namespace, Name: of.helperName(),
			// If it were left over, it would keep the volumes from being deleted with the instance.
			OwnerReferences: []metav1.OwnerReference{{APIVersion: appsv1.SchemeGroupVersion.String(), Kind: w.kind, Name: w.object.GetName(), UID: w.object.GetUID()}},
		},
		Spec: corev1.PodSpec{
			SecurityContext: live.SecurityContext, Tolerations: live.Tolerations, ImagePullSecrets: live.ImagePullSecrets,
			AutomountServiceAccountToken: new(false), TerminationGracePeriodSeconds: new(int64(1)),
		},
	}
	for name, claim := range w.liveClaims() {
		helper.Spec.Volumes = append(helper.Spec.Volumes, corev1.Volume{Name: name, VolumeSource: claimSource(claim)})
	}
	container, err := s.volumeContainer(ctx, w, &helper.Spec, volume.Wait, copied)
	if err != nil {
		return err
	}
	helper.Spec.Containers = []corev1.Container{container}
	if err := s.keepBeside(ctx, of, &helper.Spec); err != nil {
		return err
	}
	// That of a command that was killed may still be at work.
	of.helper = nil
	if err := s.remove(ctx, helper.DeepCopy()); err != nil {
		return err
	}
	if of.record.Stopped == nil {
		of.record.Stopped = new(w.replicas)
		if err := s.writeRecord(ctx, of); err != nil {
			return err
		}
	}
	if err := s.kube.Create(ctx, helper); err != nil {
		return fmt.Errorf("create a pod to copy its volumes: %w", err)
	}
	if err := s.scale(ctx, of, 0); err != nil {
		return err
	}
	if err := s.awaitReady(ctx, helper, "v1", "Pod"); err != nil {
		return withOutput(err, s.logsOf(ctx, helper))
	}
	of.helper = helper
	return s.await(ctx, &corev1.PodList{}, func(ctx context.Context) error {
		pods, err := s.podsOf(ctx, *w)
		if err == nil && slices.ContainsFunc(pods, func(p corev1.Pod) bool {
			return p.Status.Phase != corev1.PodSucceeded && p.Status.Phase != corev1.PodFailed
		}) {
			err = fmt.Errorf("waiting for %s to stop", of.name)
		}
		if err != nil {
			return ready.Stuck(err, cleanupTimeout)
		}
		return nil
	})
}

func (c *Client) scale(ctx context.Context, of *service, replicas int32) error {
	of.pod = nil
	patch := client.RawPatch(types.MergePatchType, fmt.Appendf(nil, `{"spec":{"replicas":%d}}`, replicas))
	if err := c.kube.Patch(ctx, of.workload.object, patch); err != nil {
		return fmt.Errorf("scale it to %d: %w", replicas, err)
	}
	return nil
}

// onVolumes has the helper act. It takes its word for success, since a broken connection can look like that.
func (s *session) onVolumes(ctx context.Context, of *service, action volume.Action) error {
	var stdout, stderr driver.Tail
	err := s.execIn(of.helper, "")(ctx, volumeCommand(action), remotecommand.StreamOptions{Stdout: &stdout, Stderr: &stderr})
	if err == nil && strings.TrimSpace(stdout.String()) != string(action) {
		err = errors.New("the connection broke")
	}
	if err != nil {
		return withOutput(fmt.Errorf("%s its volumes: %w", action, err), stderr.String())
	}
	return nil
}

// saveVolumes leaves the server stopped.
func (s *session) saveVolumes(ctx context.Context, of *service, name string) error {
	if err := s.createClaims(ctx, of, name); err != nil {
		return err
	}
	if err := s.stop(ctx, of, name); err != nil {
		return err
	}
	return s.onVolumes(ctx, of, volume.Save)
}

// stageVolumes stages a copy, or without one no data at all. It leaves the server stopped.
func (s *session) stageVolumes(ctx context.Context, of *service, from string) error {
	action := volume.StageEmpty
	if from != "" {
		action = volume.Stage
		if err := s.checkClaims(ctx, of, from); err != nil {
			return err
		}
	}
	if err := s.stop(ctx, of, from); err != nil {
		return err
	}
	return s.onVolumes(ctx, of, action)
}

// restart undoes [session.stop], and waits for the server.
func (s *session) restart(ctx context.Context, of *service) error {
	s.progressf("starting %s", of.name)
	replicas := *of.record.Stopped
	if err := s.scale(ctx, of, replicas); err != nil {
		return err
	}
	of.helper = nil
	if err := s.kube.Delete(ctx, &corev1.Pod{ObjectMeta: metav1.ObjectMeta{Namespace: s.Namespace, Name: of.helperName()}}); client.IgnoreNotFound(err) != nil {
		return err
	}
	of.record.Stopped = nil
	if err := s.writeRecord(ctx, of); err != nil || replicas == 0 {
		return err
	}
	return s.locate(ctx, of)
}

// giveUp starts a server on the data that it had. Only a helper that has run can have staged anything.
func (s *session) giveUp(ctx context.Context, of *service, helped bool) error {
	if helped {
		err := s.stop(ctx, of, "")
		if err == nil {
			err = s.onVolumes(ctx, of, volume.Unstage)
		}
		if err != nil {
			s.warnf("service %s may have an unfinished copy on its volumes: %v", of.name, err)
		}
	}
	return s.restart(ctx, of)
}
