package ready

import (
	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/utils/ptr"
)

// workload judges a workload by its own status, and returns the selector of its pods.
func workload(obj runtime.Object) (Verdict, *metav1.LabelSelector) {
	switch w := obj.(type) {
	case *appsv1.Deployment:
		return deployment(w), w.Spec.Selector
	case *appsv1.StatefulSet:
		r := rollout{w.Generation, w.Status.ObservedGeneration, ptr.Deref(w.Spec.Replicas, 1), w.Status.UpdatedReplicas, w.Status.ReadyReplicas}
		if update := w.Spec.UpdateStrategy; update.Type == appsv1.OnDeleteStatefulSetStrategyType ||
			update.RollingUpdate != nil && ptr.Deref(update.RollingUpdate.Partition, 0) > 0 {
			r.updated = r.wanted // Nothing will replace the old pods.
		}
		return r.verdict(), w.Spec.Selector
	case *appsv1.DaemonSet:
		r := rollout{w.Generation, w.Status.ObservedGeneration, w.Status.DesiredNumberScheduled, w.Status.UpdatedNumberScheduled, w.Status.NumberReady}
		if w.Spec.UpdateStrategy.Type == appsv1.OnDeleteDaemonSetStrategyType {
			r.updated = r.wanted
		}
		return r.verdict(), w.Spec.Selector
	case *appsv1.ReplicaSet:
		n := ptr.Deref(w.Spec.Replicas, 1)
		return rollout{w.Generation, w.Status.ObservedGeneration, n, n, w.Status.ReadyReplicas}.verdict(), w.Spec.Selector
	case *corev1.ReplicationController:
		n := ptr.Deref(w.Spec.Replicas, 1)
		return rollout{w.Generation, w.Status.ObservedGeneration, n, n, w.Status.ReadyReplicas}.verdict(), &metav1.LabelSelector{MatchLabels: w.Spec.Selector}
	case *batchv1.Job:
		return job(w), w.Spec.Selector
	}
	return Verdict{}, nil
}

type rollout struct {
	generation, observed   int64
	wanted, updated, ready int32
}

func (r rollout) verdict() Verdict {
	switch {
	case r.observed < r.generation:
		return verdict(Starting, "its rollout has not begun")
	case r.ready < r.wanted:
		return verdict(Starting, "%d of %d pods are ready", r.ready, r.wanted)
	case r.updated < r.wanted:
		return verdict(Starting, "%d of %d pods are up to date", r.updated, r.wanted)
	}
	return Verdict{}
}

func deployment(d *appsv1.Deployment) Verdict {
	if d.Spec.Paused {
		return Verdict{}
	}
	status := d.Status
	v := rollout{d.Generation, status.ObservedGeneration, ptr.Deref(d.Spec.Replicas, 1), status.UpdatedReplicas, status.AvailableReplicas}.verdict()
	if v.State == Ready && status.Replicas > status.UpdatedReplicas {
		v = verdict(Starting, "%d old pods are still serving", status.Replicas-status.UpdatedReplicas)
	}
	if v.State == Ready || status.ObservedGeneration < d.Generation {
		return v
	}
	for _, c := range status.Conditions {
		switch {
		case c.Type == appsv1.DeploymentReplicaFailure && c.Status == corev1.ConditionTrue:
			v = Verdict{max(v.State, Blocked), v.Detail + "; " + c.Message}
		case c.Type == appsv1.DeploymentProgressing && c.Reason == "ProgressDeadlineExceeded":
			v = Verdict{Failed, v.Detail + "; its progress deadline has passed"}
		}
	}
	return v
}

func job(j *batchv1.Job) Verdict {
	for _, c := range j.Status.Conditions {
		if c.Status != corev1.ConditionTrue {
			continue
		}
		switch c.Type {
		case batchv1.JobComplete, batchv1.JobSuspended:
			return Verdict{}
		case batchv1.JobFailed:
			return verdict(Failed, "%s: %s", c.Reason, c.Message)
		}
	}
	return verdict(Starting, "it has not completed")
}
