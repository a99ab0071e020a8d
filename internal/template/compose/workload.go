package compose

import (
	"cmp"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/compose-spec/compose-go/v2/types"
	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/tsbup/tsbup/internal/kube/ready"
)

// AnnotationRevision is on a pod, and changes with all that the pod's own fields do not show.
const AnnotationRevision = "tsbup.dev/compose-revision"

// defaultRetries is for restart: on-failure with no number.
const defaultRetries = 6

// lifetime says whether a service is meant to end. Compose need not know, but a Deployment would run a one-shot for ever.
type lifetime int

const (
	serving lifetime = iota
	// oneShot is for a service whose end another waits for.
	oneShot
	// openEnded is for one that may be either a worker or a script.
	openEnded
)

func (t *translator) lifetime() lifetime {
	_, always := t.restartPolicy()
	switch {
	case t.awaitedAs(types.ServiceConditionCompletedSuccessfully):
		return oneShot
	case always, t.server != nil, len(t.declaredPorts()) > 0, t.awaitedAs(types.ServiceConditionHealthy),
		t.service.HealthCheck != nil && t.healthcheck() != nil,
		t.hasDefaultCommand() && (len(t.image.Ports) > 0 || !t.known && t.service.Restart != types.RestartPolicyNo):
		return serving
	}
	return openEnded
}

func (t *translator) hasDefaultCommand() bool {
	return t.service.Entrypoint == nil && len(t.service.Command) == 0
}

func (t *translator) awaitedAs(condition string) bool {
	for _, other := range t.model.AllServices() {
		if other.DependsOn[t.Source].Condition == condition {
			return true
		}
	}
	return false
}

// restartPolicy returns how often the service is started again after a failure, and whether it is after a success too.
func (t *translator) restartPolicy() (retries int32, always bool) {
	policy, limit, _ := strings.Cut(t.service.Restart, ":")
	if deploy := t.service.Deploy; deploy != nil && deploy.RestartPolicy != nil {
		policy = cmp.Or(deploy.RestartPolicy.Condition, "any")
		if attempts := deploy.RestartPolicy.MaxAttempts; attempts != nil {
			limit = strconv.FormatUint(*attempts, 10)
		}
	}
	if policy == "" || policy == types.RestartPolicyNo || policy == "none" || policy == "false" {
		return 0, false
	}
	count, _ := strconv.ParseUint(limit, 10, 16)
	return cmp.Or(int32(count), defaultRetries), policy != types.RestartPolicyOnFailure
}

func (t *translator) workload(pod corev1.PodTemplateSpec) client.Object {
	meta, selector, replicas := metav1.ObjectMeta{Name: t.Name}, &metav1.LabelSelector{MatchLabels: t.selector()}, new(int32(t.service.GetScale()))
	hasClaim := slices.ContainsFunc(pod.Spec.Volumes, func(v corev1.Volume) bool { return v.PersistentVolumeClaim != nil })
	switch {
	case t.lifetime() != serving && *replicas > 0:
		return t.job(pod, replicas)
	case hasClaim && pod.Spec.Hostname == "":
		// Unlike a Deployment, it waits for a deleted pod to end before another gets the volume. It sets the host name itself.
		return &appsv1.StatefulSet{
			TypeMeta: metav1.TypeMeta{APIVersion: "apps/v1", Kind: "StatefulSet"}, ObjectMeta: meta,
			Spec: appsv1.StatefulSetSpec{Replicas: replicas, Selector: selector, Template: pod, ServiceName: t.Name, PodManagementPolicy: appsv1.ParallelPodManagement},
		}
	}
	return &appsv1.Deployment{
		TypeMeta: metav1.TypeMeta{APIVersion: "apps/v1", Kind: "Deployment"}, ObjectMeta: meta,
		Spec: appsv1.DeploymentSpec{Replicas: replicas, Selector: selector, Template: pod, Strategy: appsv1.DeploymentStrategy{Type: appsv1.RecreateDeploymentStrategyType}},
	}
}

func (t *translator) job(pod corev1.PodTemplateSpec, replicas *int32) *batchv1.Job {
	retries, _ := t.restartPolicy()
	pod.Spec.RestartPolicy = corev1.RestartPolicyNever // Each try keeps its log.
	job := &batchv1.Job{
		TypeMeta:   metav1.TypeMeta{APIVersion: "batch/v1", Kind: "Job"},
		ObjectMeta: metav1.ObjectMeta{Name: t.Name},
		Spec:       batchv1.JobSpec{Template: pod, BackoffLimit: &retries, Parallelism: replicas, Completions: replicas},
	}
	if t.lifetime() == openEnded {
		job.Annotations = map[string]string{ready.AnnotationMayKeepRunning: "true"}
		// A worker comes back after its pod was deleted or its node stopped, which end it with these statuses.
		job.Spec.PodFailurePolicy = &batchv1.PodFailurePolicy{Rules: []batchv1.PodFailurePolicyRule{{
			Action:      batchv1.PodFailurePolicyActionIgnore,
			OnExitCodes: &batchv1.PodFailurePolicyOnExitCodesRequirement{Operator: batchv1.PodFailurePolicyOnExitCodesOpIn, Values: []int32{137, 143, 255}},
		}}}
	}
	return job
}

func (t *translator) dependencies() []Dependency {
	var all []Dependency
	for _, name := range slices.Sorted(maps.Keys(t.service.DependsOn)) {
		wanted, peer := t.service.DependsOn[name], t.peers[name]
		if peer == nil {
			// It is another of the project's services, or an optional one of a profile that is off.
			if wanted.Required {
				all = append(all, Dependency{Name: name, Ready: true})
			}
			continue
		}
		if wanted.Condition == types.ServiceConditionHealthy && peer.known && peer.healthcheck() == nil {
			t.warn(at("depends_on", name), name+" has no health check, so it counts as healthy once it is ready", "")
		}
		// A well-known server waits for nobody, and its clients do better if it answers.
		all = append(all, Dependency{peer.Name, wanted.Condition != types.ServiceConditionStarted || peer.server != nil})
	}
	return all
}

// followed returns the revisions of the dependencies whose replacement replaces this service's pods too.
func (t *translator) followed() []string {
	var revisions []string
	for _, name := range slices.Sorted(maps.Keys(t.service.DependsOn)) {
		peer := t.peers[name]
		switch {
		case peer == nil:
			revisions = append(revisions, t.InstanceIDs[name])
		case t.service.DependsOn[name].Restart, t.lifetime() != serving,
			// A new pod has a new address, and a proxy looks up its backends only once.
			peer.server == nil && peer.lifetime() != oneShot:
			revisions = append(revisions, peer.Revision, t.InstanceIDs[peer.Name])
		}
	}
	return revisions
}
