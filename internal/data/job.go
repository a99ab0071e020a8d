package data

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/tsbup/tsbup/internal/failure"
	"github.com/tsbup/tsbup/internal/kube/ready"
)

// blockedTimeout is how long a pod that cannot start, or keeps crashing, is waited for.
const blockedTimeout = 30 * time.Second

// secretUse is a place where a pod reads a Secret: one key, or else all.
type secretUse struct {
	name *string
	key  string
}

func secretUses(pod *corev1.PodSpec) (uses []secretUse) {
	for _, container := range slices.Concat(pod.InitContainers, pod.Containers) {
		for _, variable := range container.Env {
			if from := variable.ValueFrom; from != nil && from.SecretKeyRef != nil {
				uses = append(uses, secretUse{&from.SecretKeyRef.Name, from.SecretKeyRef.Key})
			}
		}
		for _, from := range container.EnvFrom {
			if from.SecretRef != nil {
				uses = append(uses, secretUse{name: &from.SecretRef.Name})
			}
		}
	}
	for _, volume := range pod.Volumes {
		if volume.Secret != nil {
			uses = append(uses, secretUse{name: &volume.Secret.SecretName})
		}
		if volume.Projected != nil {
			for _, source := range volume.Projected.Sources {
				if source.Secret != nil {
					uses = append(uses, secretUse{name: &source.Secret.Name})
				}
			}
		}
	}
	return uses
}

// pointJob has a Job read other Secrets in place of the bindings'. It refuses one that would still reach live data.
func (s *session) pointJob(ctx context.Context, job *batchv1.Job, t task, on *copies) error {
	refuse := func(format string, args ...any) error {
		return failure.Hint(failure.Usagef("it cannot be pointed at a copy: "+format, args...), "have the Job read the whole address, such as uri, from the service's binding")
	}
	if job.Namespace != s.Namespace {
		return refuse("it is in namespace %s", job.Namespace)
	}
	for _, volume := range filter(job.Spec.Template.Spec.Volumes, outlivesPod) {
		for _, container := range slices.Concat(job.Spec.Template.Spec.InitContainers, job.Spec.Template.Spec.Containers) {
			if slices.ContainsFunc(container.VolumeMounts, func(m corev1.VolumeMount) bool { return m.Name == volume.Name && !m.ReadOnly }) {
				return failure.Hint(failure.Usagef("it cannot be pointed at a copy: it can write to volume %s", volume.Name), "mount that with readOnly: true")
			}
		}
	}
	uses, pointed := secretUses(&job.Spec.Template.Spec), false
	for _, of := range on.all {
		reads := false
		for _, b := range of.bindings {
			own := filter(uses, func(use secretUse) bool { return *use.name == b.Secret })
			if len(own) == 0 {
				continue
			}
			if p, _ := on.of(of); p.Live {
				reads, pointed = true, true
				continue
			}
			credentials, err := on.credentials(of, b)
			if err != nil {
				return err
			} else if credentials == nil {
				return refuse("it reads service %s, which has none", of.name)
			}
			if !slices.ContainsFunc(own, func(use secretUse) bool { return use.key == "" || credentials[use.key] != b.credentials[use.key] }) {
				return refuse("the keys that it reads of Secret %s are the same for a copy", b.Secret)
			}
			secret := &corev1.Secret{ObjectMeta: s.newObject(), StringData: maps.Clone(credentials)}
			if err := s.kube.Create(ctx, secret); err != nil {
				return fmt.Errorf("create a Secret for it: %w", err)
			}
			for _, use := range own {
				*use.name = secret.Name
			}
			reads, pointed = true, true
		}
		if !reads && t.touches(of) && (!t.everywhere || mentions(&job.Spec.Template.Spec, of)) {
			return refuse("it does not read a binding of service %s", of.name)
		}
	}
	if !pointed {
		return refuse("it reads no binding")
	}
	job.ObjectMeta = s.newObject()
	return nil
}

func (s *session) runJob(ctx context.Context, t task, on *copies) (images string, err error) {
	job := s.Jobs[t.job].DeepCopy()
	if job == nil {
		return "", errors.New("the manifests have no such Job")
	}
	// It must stay until its end has been seen.
	job.Spec.TTLSecondsAfterFinished, job.Spec.Suspend = nil, nil
	if job.Namespace == "" {
		job.Namespace = s.Namespace
	}
	if on != nil {
		err = s.pointJob(ctx, job, t, on)
	} else {
		err = s.remove(ctx, &batchv1.Job{ObjectMeta: metav1.ObjectMeta{Namespace: job.Namespace, Name: job.Name}})
	}
	if err == nil {
		err = s.kube.Create(ctx, job)
	}
	if err != nil {
		return "", err
	}
	err = s.awaitReady(ctx, job, "batch/v1", "Job")
	pods, _ := s.core.Pods(job.Namespace).List(ctx, metav1.ListOptions{LabelSelector: metav1.FormatLabelSelector(job.Spec.Selector)})
	if pods == nil || len(pods.Items) == 0 {
		return "", err
	}
	last := slices.MaxFunc(pods.Items, func(a, b corev1.Pod) int { return a.CreationTimestamp.Compare(b.CreationTimestamp.Time) })
	if err != nil {
		return "", withOutput(err, s.logsOf(ctx, &last))
	}
	for _, container := range slices.Concat(last.Status.InitContainerStatuses, last.Status.ContainerStatuses) {
		images = digest(images, container.ImageID)
	}
	return images, nil
}

func (c *Client) logsOf(ctx context.Context, pod *corev1.Pod) (logs string) {
	for _, container := range slices.Concat(pod.Spec.InitContainers, pod.Spec.Containers) {
		if text, err := c.core.Pods(pod.Namespace).GetLogs(pod.Name, &corev1.PodLogOptions{Container: container.Name, TailLines: new(int64(20))}).DoRaw(ctx); err == nil {
			logs += string(text)
		}
	}
	return logs
}

// awaitReady waits for a Job's end, or a pod's start.
func (c *Client) awaitReady(ctx context.Context, obj client.Object, apiVersion, kind string) error {
	check := ready.Check{Namespace: obj.GetNamespace(), Watch: []client.ObjectList{&corev1.PodList{}, &batchv1.JobList{}}}
	check.Run = func(ctx context.Context) error {
		live := &unstructured.Unstructured{}
		live.SetAPIVersion(apiVersion)
		live.SetKind(kind)
		if err := c.kube.Get(ctx, client.ObjectKeyFromObject(obj), live); err != nil {
			return ready.Stuck(err, blockedTimeout)
		}
		verdict, err := ready.Checker{User: c.kube, Cluster: c.kube}.Check(ctx, live)
		reason := fmt.Errorf("%s %s: %s", kind, obj.GetName(), verdict.Detail)
		switch {
		case err != nil || verdict.State == ready.Ready:
			return err
		case verdict.State > ready.Blocked:
			return ready.Stuck(reason, 0)
		case verdict.State == ready.Blocked:
			return ready.Stuck(reason, blockedTimeout)
		}
		return reason
	}
	return ready.Await(ctx, c.kube, func(reason string) { c.progressf("%s", reason) }, check)
}

// remove deletes an object, if there is one, and waits until it and its pods are gone.
func (c *Client) remove(ctx context.Context, obj client.Object) error {
	err := c.kube.Get(ctx, client.ObjectKeyFromObject(obj), obj)
	if err == nil {
		err = c.kube.Delete(ctx, obj, client.PropagationPolicy(metav1.DeletePropagationForeground))
	}
	if err != nil {
		return client.IgnoreNotFound(err)
	}
	return c.awaitGone(ctx, obj)
}

func (c *Client) awaitGone(ctx context.Context, obj client.Object) error {
	uid := obj.GetUID()
	return ready.Await(ctx, c.kube, func(string) {}, ready.Check{Run: func(ctx context.Context) error {
		if err := c.kube.Get(ctx, client.ObjectKeyFromObject(obj), obj); apierrors.IsNotFound(err) || obj.GetUID() != uid {
			return nil
		}
		return ready.Stuck(fmt.Errorf("%s is still being deleted", obj.GetName()), cleanupTimeout)
	}})
}
