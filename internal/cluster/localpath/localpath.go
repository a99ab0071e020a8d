// Package localpath makes volumes as kind's provisioner would, but before their claims exist.
//
// The provisioner starts a pod to make a folder, and takes some four seconds. A volume
// that is reserved for a claim is bound at once, and the provisioner still deletes it afterwards.
package localpath

import (
	"context"
	"encoding/json"
	"path"
	"slices"

	corev1 "k8s.io/api/core/v1"
	storagev1 "k8s.io/api/storage/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/uuid"
	"k8s.io/utils/ptr"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

const (
	provisioner = "rancher.io/local-path"
	// anyNode is the provisioner's name for the nodes that its configuration does not list.
	anyNode = "DEFAULT_PATH_FOR_NON_LISTED_NODES"

	annotationDefaultClass = "storageclass.kubernetes.io/is-default-class"
	annotationProvisioner  = "pv.kubernetes.io/provisioned-by"
	annotationNode         = "local.path.provisioner/selected-node"
)

// Nodes are those of a kind cluster.
type Nodes interface {
	Nodes() []string
	Shell(ctx context.Context, node, script string, args ...string) ([]byte, error)
}

// Reserve makes a volume for each claim that has none. It leaves to the provisioner a claim
// that asks for anything unusual, and all claims where there is a node to choose or storage is not as kind set it up.
func Reserve(ctx context.Context, api client.Client, nodes Nodes, claims ...corev1.PersistentVolumeClaim) error {
	if len(nodes.Nodes()) != 1 {
		return nil
	}
	node := nodes.Nodes()[0]
	class, err := defaultClass(ctx, api)
	if class == nil {
		return err
	}
	root, err := rootFolder(ctx, api)
	if root == "" {
		return err
	}
	var volumes corev1.PersistentVolumeList
	if err := api.List(ctx, &volumes); err != nil {
		return err
	}
	for _, claim := range claims {
		if !ordinary(claim.Spec, class.Name) || slices.ContainsFunc(volumes.Items, func(v corev1.PersistentVolume) bool { return reserved(v, claim) }) {
			continue
		}
		volume := newVolume(claim, class, node, root)
		if _, err := nodes.Shell(ctx, node, `mkdir -p -m 0777 "$1"`, volume.Spec.HostPath.Path); err != nil {
			return err
		}
		if err := api.Create(ctx, volume); err != nil {
			return err
		}
	}
	return nil
}

// defaultClass returns nil unless the only default class is the provisioner's, with no parameters.
func defaultClass(ctx context.Context, api client.Reader) (*storagev1.StorageClass, error) {
	var classes storagev1.StorageClassList
	err := api.List(ctx, &classes)
	defaults := slices.DeleteFunc(classes.Items, func(c storagev1.StorageClass) bool { return c.Annotations[annotationDefaultClass] != "true" })
	if len(defaults) != 1 || defaults[0].Provisioner != provisioner || len(defaults[0].Parameters) > 0 {
		return nil, err
	}
	return &defaults[0], nil
}

// rootFolder returns where the provisioner keeps volumes, if that is one place. A user may have moved it to a mount.
func rootFolder(ctx context.Context, api client.Reader) (string, error) {
	var settings corev1.ConfigMap
	if err := api.Get(ctx, client.ObjectKey{Namespace: "local-path-storage", Name: "local-path-config"}, &settings); err != nil {
		return "", client.IgnoreNotFound(err)
	}
	var config struct {
		NodePathMap []struct {
			Node  string   `json:"node"`
			Paths []string `json:"paths"`
		} `json:"nodePathMap"`
	}
	err := json.Unmarshal([]byte(settings.Data["config.json"]), &config)
	if places := config.NodePathMap; len(places) == 1 && places[0].Node == anyNode && len(places[0].Paths) == 1 {
		return places[0].Paths[0], err
	}
	return "", err
}

func ordinary(claim corev1.PersistentVolumeClaimSpec, class string) bool {
	return ptr.Deref(claim.StorageClassName, class) == class &&
		slices.Equal(claim.AccessModes, []corev1.PersistentVolumeAccessMode{corev1.ReadWriteOnce}) &&
		ptr.Deref(claim.VolumeMode, corev1.PersistentVolumeFilesystem) == corev1.PersistentVolumeFilesystem &&
		claim.VolumeName == "" && claim.Selector == nil && claim.DataSource == nil && claim.DataSourceRef == nil
}

// reserved reports whether an order that came to nothing has left a volume for claim.
func reserved(volume corev1.PersistentVolume, claim corev1.PersistentVolumeClaim) bool {
	ref := volume.Spec.ClaimRef
	return ref != nil && ref.UID == "" && ref.Namespace == claim.Namespace && ref.Name == claim.Name
}

func newVolume(claim corev1.PersistentVolumeClaim, class *storagev1.StorageClass, node, root string) *corev1.PersistentVolume {
	name := "pvc-" + string(uuid.NewUUID())
	return &corev1.PersistentVolume{
		ObjectMeta: metav1.ObjectMeta{Name: name, Annotations: map[string]string{annotationProvisioner: provisioner, annotationNode: node}},
		Spec: corev1.PersistentVolumeSpec{
			ClaimRef:                      &corev1.ObjectReference{APIVersion: "v1", Kind: "PersistentVolumeClaim", Namespace: claim.Namespace, Name: claim.Name},
			Capacity:                      corev1.ResourceList{corev1.ResourceStorage: claim.Spec.Resources.Requests[corev1.ResourceStorage]},
			AccessModes:                   claim.Spec.AccessModes,
			StorageClassName:              class.Name,
			PersistentVolumeReclaimPolicy: ptr.Deref(class.ReclaimPolicy, corev1.PersistentVolumeReclaimDelete),
			PersistentVolumeSource: corev1.PersistentVolumeSource{HostPath: &corev1.HostPathVolumeSource{
				Path: path.Join(root, name+"_"+claim.Namespace+"_"+claim.Name),
				Type: new(corev1.HostPathDirectoryOrCreate),
			}},
			NodeAffinity: &corev1.VolumeNodeAffinity{Required: &corev1.NodeSelector{NodeSelectorTerms: []corev1.NodeSelectorTerm{{
				MatchExpressions: []corev1.NodeSelectorRequirement{{Key: corev1.LabelHostname, Operator: corev1.NodeSelectorOpIn, Values: []string{node}}},
			}}}},
		},
	}
}
