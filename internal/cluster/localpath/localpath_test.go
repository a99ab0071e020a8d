package localpath

import (
	"context"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	storagev1 "k8s.io/api/storage/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client/fake"
)

type world struct {
	nodes   []string
	class   storagev1.StorageClass
	config  string
	claim   corev1.PersistentVolumeClaim
	folders []string
}

func (w *world) Nodes() []string { return w.nodes }

func (w *world) Shell(_ context.Context, _, _ string, args ...string) ([]byte, error) {
	w.folders = append(w.folders, args...)
	return nil, nil
}

// reserveTwice returns the volumes that there are afterwards.
func reserveTwice(t *testing.T, change func(*world)) (*world, []corev1.PersistentVolume) {
	w := &world{nodes: []string{"only"}, config: `{"nodePathMap": [{"node": "` + anyNode + `", "paths": ["/mnt/kept"]}]}`}
	w.class.Name, w.class.Provisioner, w.class.Annotations = "standard", provisioner, map[string]string{annotationDefaultClass: "true"}
	w.claim.Namespace, w.claim.Name = "shop", "db-data"
	w.claim.Spec.AccessModes = []corev1.PersistentVolumeAccessMode{corev1.ReadWriteOnce}
	w.claim.Spec.Resources.Requests = corev1.ResourceList{corev1.ResourceStorage: resource.MustParse("3Gi")}
	change(w)
	api := fake.NewClientBuilder().WithObjects(&w.class, &corev1.ConfigMap{
		ObjectMeta: metav1.ObjectMeta{Namespace: "local-path-storage", Name: "local-path-config"},
		Data:       map[string]string{"config.json": w.config},
	}).Build()
	for range 2 {
		if err := Reserve(t.Context(), api, w, w.claim); err != nil {
			t.Fatal(err)
		}
	}
	var volumes corev1.PersistentVolumeList
	if err := api.List(t.Context(), &volumes); err != nil {
		t.Fatal(err)
	}
	return w, volumes.Items
}

func TestAClaimGetsOneVolumeWhereTheProvisionerKeepsThem(t *testing.T) {
	w, volumes := reserveTwice(t, func(*world) {})
	if len(volumes) != 1 || len(w.folders) != 1 {
		t.Fatalf("%d volumes in the folders %q", len(volumes), w.folders)
	}
	spec := volumes[0].Spec
	if !reserved(volumes[0], w.claim) || spec.Capacity.Storage().String() != "3Gi" || spec.HostPath.Path != w.folders[0] || !strings.HasPrefix(w.folders[0], "/mnt/kept/pvc-") {
		t.Errorf("in folder %s: %v", w.folders[0], &spec)
	}
}

func TestWhatIsUnusualIsLeftToTheProvisioner(t *testing.T) {
	for name, change := range map[string]func(*world){
		"two nodes":             func(w *world) { w.nodes = append(w.nodes, "worker") },
		"another provisioner":   func(w *world) { w.class.Provisioner = "nfs.csi.k8s.io" },
		"no default class":      func(w *world) { w.class.Annotations = nil },
		"a shared file system":  func(w *world) { w.config = `{"sharedFileSystemPath": "/mnt"}` },
		"another class":         func(w *world) { w.claim.Spec.StorageClassName = new("fast") },
		"many writers":          func(w *world) { w.claim.Spec.AccessModes[0] = corev1.ReadWriteMany },
		"a volume of its own":   func(w *world) { w.claim.Spec.VolumeName = "mine" },
		"a copy of other data":  func(w *world) { w.claim.Spec.DataSource = &corev1.TypedLocalObjectReference{Name: "old"} },
		"a device, not a mount": func(w *world) { w.claim.Spec.VolumeMode = new(corev1.PersistentVolumeBlock) },
	} {
		if w, volumes := reserveTwice(t, change); len(volumes)+len(w.folders) > 0 {
			t.Errorf("%s: made %d volumes, and the folders %q", name, len(volumes), w.folders)
		}
	}
}
