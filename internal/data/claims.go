package data

import (
	"context"
	"fmt"
	"slices"
	"strings"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	templatev1 "github.com/tsbup/tsbup/apis/template/v1"
	"github.com/tsbup/tsbup/internal/failure"
)

// The labels of a claim that holds a copy of a volume: the copy's name, and the UID of the instance.
const (
	copyLabel   = "tsbup.dev/data-copy"
	copyOfLabel = "tsbup.dev/data-copy-of"
)

// liveClaims returns the claims of the first pod, by the names of its volumes.
func (w *workload) liveClaims() map[string]string {
	claims := claimsOf(w.template.Spec)
	for _, claim := range w.claims {
		claims[claim.Name] = claim.Name + "-" + w.object.GetName() + "-0"
	}
	return claims
}

// copyClaims is [workload.liveClaims] for a copy.
func (w *workload) copyClaims(name string) map[string]string {
	claims := w.liveClaims()
	for volume := range claims {
		claims[volume] = strings.ReplaceAll(name, "_", "-") + "-" + digest(volume)
	}
	return claims
}

func claimsOf(pod corev1.PodSpec) map[string]string {
	claims := map[string]string{}
	for _, volume := range pod.Volumes {
		if volume.PersistentVolumeClaim != nil {
			claims[volume.Name] = volume.PersistentVolumeClaim.ClaimName
		}
	}
	return claims
}

func claimSource(name string) corev1.VolumeSource {
	return corev1.VolumeSource{PersistentVolumeClaim: &corev1.PersistentVolumeClaimVolumeSource{ClaimName: name}}
}

// createClaims makes an empty copy, which goes with the instance.
func (c *Client) createClaims(ctx context.Context, of *service, name string) error {
	copies := of.workload.copyClaims(name)
	for volume, claim := range of.workload.liveClaims() {
		var live corev1.PersistentVolumeClaim
		if err := c.get(ctx, claim, &live); err != nil {
			return failure.Hint(err, "repair it with: tsbup start")
		}
		err := c.kube.Create(ctx, &corev1.PersistentVolumeClaim{
			ObjectMeta: metav1.ObjectMeta{
				Namespace: c.Namespace, Name: copies[volume], Labels: map[string]string{copyLabel: name, copyOfLabel: string(of.instance.UID)},
				OwnerReferences: []metav1.OwnerReference{{APIVersion: templatev1.GroupVersion.String(), Kind: "TemplateInstance", Name: of.made.Name, UID: of.made.UID}},
			},
			Spec: corev1.PersistentVolumeClaimSpec{AccessModes: live.Spec.AccessModes, Resources: live.Spec.Resources, StorageClassName: live.Spec.StorageClassName},
		})
		if err != nil {
			return fmt.Errorf("create a claim for its copy: %w", err)
		}
	}
	return nil
}

// checkClaims fails if a copy lacks one of the volumes.
func (c *Client) checkClaims(ctx context.Context, of *service, name string) error {
	for volume, claim := range of.workload.copyClaims(name) {
		if err := c.get(ctx, claim, &corev1.PersistentVolumeClaim{}); apierrors.IsNotFound(err) {
			return fmt.Errorf("the copy of its volume %s is missing: %w", volume, err)
		} else if err != nil {
			return err
		}
	}
	return nil
}

// checkReplaceable refuses a service whose live volumes cannot be saved or replaced while it alone is stopped.
func (c *Client) checkReplaceable(ctx context.Context, of *service) error {
	if !of.stores {
		return failure.Usagef("it has no volume, and its template does not say how to copy its data")
	}
	w := of.workload
	if set, ok := w.object.(*appsv1.StatefulSet); ok && len(w.claims) > 0 {
		if policy := set.Spec.PersistentVolumeClaimRetentionPolicy; policy != nil && policy.WhenScaled == appsv1.DeletePersistentVolumeClaimRetentionPolicyType {
			return failure.Usagef("it would lose its volumes if it were stopped")
		} else if w.replicas > 1 {
			return failure.Usagef("each of its pods has volumes of its own, and its template does not say how to copy their data")
		}
	}
	own, err := c.podsOf(ctx, *w)
	if err != nil {
		return err
	}
	var pods corev1.PodList
	if err := c.kube.List(ctx, &pods, client.InNamespace(c.Namespace)); err != nil {
		return err
	}
	for _, claim := range claimsOf(w.template.Spec) {
		var live corev1.PersistentVolumeClaim
		if err := c.get(ctx, claim, &live); err != nil {
			return failure.Hint(err, "repair it with: tsbup start")
		}
		// The broker makes a template's claims, and the project those of a Compose service.
		if !slices.ContainsFunc(live.OwnerReferences, func(o metav1.OwnerReference) bool { return o.UID == of.made.UID || o.UID == of.instance.UID }) {
			return failure.Usagef("its volume %s is not its own", claim)
		}
		for _, pod := range pods.Items {
			if pod.Name == of.helperName() || slices.ContainsFunc(own, func(p corev1.Pod) bool { return p.UID == pod.UID }) {
				continue
			}
			for _, other := range claimsOf(pod.Spec) {
				if other == claim {
					return failure.Usagef("it shares its volume %s with pod %s", claim, pod.Name)
				}
			}
		}
	}
	return nil
}

// checkAllReplaceable checks those of the picked services that hold no copies.
func (c *Client) checkAllReplaceable(ctx context.Context, picked, all []*service) error {
	if err := c.examineAll(ctx, picked, all); err != nil {
		return err
	}
	return each(filter(picked, func(of *service) bool { return !of.clones() }), func(of *service) error { return c.checkReplaceable(ctx, of) })
}

// claimShelf has the copies of one service's volumes.
type claimShelf struct {
	*Client
	of *service
}

func (c claimShelf) List(ctx context.Context) (names []string, _ error) {
	var claims corev1.PersistentVolumeClaimList
	err := c.kube.List(ctx, &claims, client.InNamespace(c.Namespace), client.MatchingLabels{copyOfLabel: string(c.of.instance.UID)})
	for _, claim := range claims.Items {
		names = append(names, claim.Labels[copyLabel])
	}
	return names, err
}

func (c claimShelf) Drop(ctx context.Context, name string) error {
	return c.kube.DeleteAllOf(ctx, &corev1.PersistentVolumeClaim{}, client.InNamespace(c.Namespace), client.MatchingLabels{copyLabel: name})
}
