package translate

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"
)

// volumeGroup stands in for the group that OpenShift gives every pod, so that a non-root image can write to its claims.
const volumeGroup int64 = 1000

// anyUser stands in for the user that OpenShift picks. Its own are past the IDs that a rootless engine has.
const anyUser int64 = 1001

// pod is where a workload describes its pods.
type pod struct {
	meta *metav1.ObjectMeta
	*corev1.PodSpec
	// selector is nil for a kind that needs none.
	selector **metav1.LabelSelector
	claims   []corev1.PersistentVolumeClaim
}

// podOf returns nil if o runs no pods.
func podOf(o object) *pod {
	from := func(template *corev1.PodTemplateSpec, selector **metav1.LabelSelector) *pod {
		return &pod{meta: &template.ObjectMeta, PodSpec: &template.Spec, selector: selector}
	}
	switch o := o.(type) {
	case *corev1.Pod:
		return &pod{meta: &o.ObjectMeta, PodSpec: &o.Spec}
	case *corev1.ReplicationController:
		if o.Spec.Template != nil {
			return from(o.Spec.Template, nil)
		}
	case *appsv1.Deployment:
		return from(&o.Spec.Template, &o.Spec.Selector)
	case *appsv1.ReplicaSet:
		return from(&o.Spec.Template, &o.Spec.Selector)
	case *appsv1.DaemonSet:
		return from(&o.Spec.Template, &o.Spec.Selector)
	case *appsv1.StatefulSet:
		p := from(&o.Spec.Template, &o.Spec.Selector)
		p.claims = o.Spec.VolumeClaimTemplates
		return p
	case *batchv1.Job:
		return from(&o.Spec.Template, nil)
	case *batchv1.CronJob:
		return from(&o.Spec.JobTemplate.Spec.Template, nil)
	}
	return nil
}

func (p *pod) containers() []*corev1.Container {
	var all []*corev1.Container
	for _, list := range [][]corev1.Container{p.InitContainers, p.Containers} {
		for i := range list {
			all = append(all, &list[i])
		}
	}
	return all
}

// workload gives o's pods, if it has any, their images, user, selector and volume group.
func (t *translator) workload(o object, triggers map[string]trigger) {
	p := podOf(o)
	if p == nil {
		return
	}
	if len(p.Containers) == 0 {
		t.problem("has no containers", "")
		return
	}
	t.images(o, p, triggers)
	for _, container := range p.containers() {
		container.Env = lastOfEachName(container.Env)
		t.pickUser(container, ptr.Deref(p.SecurityContext, corev1.PodSecurityContext{}))
	}
	if p.selector != nil && (*p.selector == nil || (*p.selector).Size() == 0) {
		if len(p.meta.Labels) == 0 {
			p.meta.Labels = map[string]string{"app.kubernetes.io/name": Label(o.GetName(), maxLabel)}
		}
		*p.selector = &metav1.LabelSelector{MatchLabels: maps.Clone(p.meta.Labels)}
	}
	if job, ok := o.(*batchv1.Job); ok && job.Spec.Selector != nil && !ptr.Deref(job.Spec.ManualSelector, false) {
		job.Spec.Selector = nil
		t.note("spec.selector is left out: Kubernetes makes a Job's selector itself")
	}
	for i := range p.claims {
		t.claim(&p.claims[i])
	}
	hasClaim := len(p.claims) > 0 || slices.ContainsFunc(p.Volumes, func(v corev1.Volume) bool { return v.PersistentVolumeClaim != nil })
	if hasClaim && p.meta.Annotations[AnnotationKeepOwners] != "true" {
		shareVolumes(p.PodSpec)
	}
}

// pickUser gives a container that must not be root a user, and the group that
// OpenShift's images expect. The kubelet refuses an image whose own user is root or a name.
func (t *translator) pickUser(container *corev1.Container, inherited corev1.PodSecurityContext) {
	own := ptr.Deref(container.SecurityContext, corev1.SecurityContext{})
	if !ptr.Deref(cmp.Or(own.RunAsNonRoot, inherited.RunAsNonRoot), false) || cmp.Or(own.RunAsUser, inherited.RunAsUser) != nil {
		return
	}
	own.RunAsUser = new(anyUser)
	if cmp.Or(own.RunAsGroup, inherited.RunAsGroup) == nil {
		own.RunAsGroup = new(int64(0))
	}
	container.SecurityContext = &own
	t.advise(fmt.Sprintf("container %s runs as user %d, in place of one that OpenShift would pick", container.Name, anyUser),
		"if its image needs another, set runAsUser")
}

func shareVolumes(spec *corev1.PodSpec) {
	if spec.SecurityContext == nil {
		spec.SecurityContext = &corev1.PodSecurityContext{}
	}
	if context := spec.SecurityContext; context.FSGroup == nil {
		context.FSGroup = new(volumeGroup)
		// Databases refuse to start on files whose modes were widened behind their back.
		context.FSGroupChangePolicy = new(corev1.FSGroupChangeOnRootMismatch)
	}
}

func (t *translator) claim(claim *corev1.PersistentVolumeClaim) {
	spec := &claim.Spec
	// The annotation is older than the field, and wins over it.
	if class, ok := claim.Annotations[corev1.BetaStorageClassAnnotation]; ok {
		spec.StorageClassName = &class
		delete(claim.Annotations, corev1.BetaStorageClassAnnotation)
	}
	if spec.VolumeName != "" {
		t.advise("needs PersistentVolume/"+spec.VolumeName, "unless there is one, remove volumeName")
	}
	switch class := spec.StorageClassName; {
	case class == nil || t.pending(*class):
	case *class != "":
		t.note("needs storage class %s", *class)
	case spec.VolumeName == "" && spec.Selector == nil:
		spec.StorageClassName = nil
		t.note("the empty storageClassName is left out, so the default class provides the volume")
	}
	if slices.Contains(spec.AccessModes, corev1.ReadWriteMany) || slices.Contains(spec.AccessModes, corev1.ReadOnlyMany) {
		t.advise("needs storage that several nodes can mount, which kind's default class is not", "use ReadWriteOnce on one node")
	}
}

// lastOfEachName folds a repeated variable into its first place, with its last value,
// since server-side apply refuses repeats. A $(REFERENCE) can only be to what comes before,
// so a value with one stays where it is, and the earlier one stays too if it is referred to.
func lastOfEachName(env []corev1.EnvVar) []corev1.EnvVar {
	var folded []corev1.EnvVar
	places, referred := map[string]int{}, map[string]bool{}
	for _, variable := range env {
		references := strings.Split(variable.Value, "$(")[1:]
		for _, rest := range references {
			name, _, _ := strings.Cut(rest, ")")
			referred[name] = true
		}
		switch i, repeated := places[variable.Name]; {
		case repeated && len(references) == 0:
			folded[i] = variable
			continue
		case repeated && !referred[variable.Name]:
			folded[i] = corev1.EnvVar{}
		}
		places[variable.Name] = len(folded)
		folded = append(folded, variable)
	}
	return slices.DeleteFunc(folded, func(v corev1.EnvVar) bool { return v == corev1.EnvVar{} })
}
