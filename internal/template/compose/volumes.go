package compose

import (
	"cmp"
	"encoding/json"
	"fmt"
	"path"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/tsbup/tsbup/internal/template/compose/podinit"
)

const (
	// initRoot is where the init containers have the pod's volumes, each under its name.
	initRoot = "/.tsbup"
	// claimSize is what a claim asks for. kind's storage sets no limit.
	claimSize = "1Gi"
	// partSize is the most of an archive that one Secret holds.
	partSize = 1000 << 10
)

// initContainer is an init container in the making.
type initContainer struct {
	plan    podinit.Plan
	volumes []string
}

// use returns the path at which the container has a folder of one of the pod's volumes.
func (c *initContainer) use(volume, dir string) string {
	if !slices.Contains(c.volumes, volume) {
		c.volumes = append(c.volumes, volume)
	}
	return path.Join(initRoot, volume, dir)
}

func (c *initContainer) container(name, image string) corev1.Container {
	plan, _ := json.Marshal(c.plan) // It is plain data.
	container := corev1.Container{
		Name: name, Image: image, ImagePullPolicy: corev1.PullIfNotPresent,
		Env:             []corev1.EnvVar{{Name: podinit.PlanVariable, Value: unexpanded(string(plan))[0]}},
		SecurityContext: &corev1.SecurityContext{RunAsUser: new(int64(0)), RunAsGroup: new(int64(0))},
	}
	for _, volume := range c.volumes {
		container.VolumeMounts = append(container.VolumeMounts, corev1.VolumeMount{Name: volume, MountPath: path.Join(initRoot, volume)})
	}
	return container
}

// volumes gives the pod its mounts, and up to two init containers that fill them. The
// first is tsbup's image and unpacks files. The second runs tsbup in the service's image, to copy from it.
func (t *translator) volumes(pod *corev1.PodSpec) {
	var files, seeds initContainer
	container := &pod.Containers[0]
	add := func(name string, source corev1.VolumeSource) string {
		if !slices.ContainsFunc(pod.Volumes, func(v corev1.Volume) bool { return v.Name == name }) {
			pod.Volumes = append(pod.Volumes, corev1.Volume{Name: name, VolumeSource: source})
		}
		return name
	}
	disk := corev1.VolumeSource{EmptyDir: &corev1.EmptyDirVolumeSource{}}

	for _, m := range t.mounts {
		mounted, id, dir := corev1.VolumeMount{MountPath: m.target, ReadOnly: m.readOnly}, digest(m.target), m.dir
		switch {
		case m.kind == nodeMount:
			mounted.Name = add("node-"+id, corev1.VolumeSource{HostPath: &corev1.HostPathVolumeSource{Path: m.source}})
		case m.kind == tmpfsMount:
			mounted.Name = add("tmpfs-"+id, memory(m))
		case m.claim != "":
			t.attach(newClaim(m.claim))
			mounted.Name = add("claim-"+digest(m.claim), corev1.VolumeSource{PersistentVolumeClaim: &corev1.PersistentVolumeClaimVolumeSource{ClaimName: m.claim}})
		case m.kind == secretMount:
			mounted.Name, dir = add("secrets", memory(m)), id
		default:
			mounted.Name, dir = add("files", disk), id
		}
		switch {
		case m.kind == volumeMount && (m.noCopy || m.subPath != ""):
			files.plan.Volumes = append(files.plan.Volumes, podinit.Volume{Store: files.use(mounted.Name, dir)})
		case m.kind == volumeMount:
			seeds.plan.Volumes = append(seeds.plan.Volumes, podinit.Volume{Store: seeds.use(mounted.Name, dir), From: m.target})
		case m.copied():
			copied := podinit.Files{Entry: id, Store: files.use(mounted.Name, dir), Record: t.Name, Owner: m.owner}
			if m.claim != "" && t.isDataFolder(m.source) {
				copied.Record, copied.Once = "data", true
			}
			files.plan.Files = append(files.plan.Files, copied)
		}
		if m.kind == volumeMount || m.copied() {
			mounted.SubPath = path.Join(dir, podinit.Content, m.subPath)
		}
		container.VolumeMounts = append(container.VolumeMounts, mounted)
	}

	if len(files.plan.Files) > 0 {
		files.plan.Archive = files.use(add("archive", t.archive()), "")
	}
	if files.plan.Hosts = t.hosts(); len(files.plan.Hosts) > 0 && !slices.ContainsFunc(t.mounts, func(m mount) bool { return m.target == "/etc/hosts" }) {
		files.plan.HostsStore = files.use(add("files", disk), "hosts")
		container.VolumeMounts = append(container.VolumeMounts, corev1.VolumeMount{Name: "files", MountPath: "/etc/hosts", SubPath: path.Join("hosts", podinit.Content)})
	}
	if len(seeds.volumes) > 0 {
		program := add(path.Base(podinit.ProgramDir), disk)
		files.plan.Install = files.use(program, "")
		seeds.use(program, "")
	}
	if len(files.volumes) > 0 {
		first := files.container("tsbup-files", t.InitImage)
		first.Args = []string{podinit.Launcher}
		pod.InitContainers = append(pod.InitContainers, first)
	}
	if len(seeds.volumes) > 0 {
		second := seeds.container("tsbup-volumes", t.Image)
		second.Command = []string{podinit.Launcher}
		second.Env = append(second.Env, corev1.EnvVar{Name: "LD_LIBRARY_PATH", Value: podinit.ProgramDir}, corev1.EnvVar{Name: "LD_PRELOAD"})
		pod.InitContainers = append(pod.InitContainers, second)
	}
}

func (m mount) copied() bool { return m.kind == copyMount || m.kind == secretMount }

func memory(m mount) corev1.VolumeSource {
	source := &corev1.EmptyDirVolumeSource{Medium: corev1.StorageMediumMemory}
	if m.size > 0 {
		source.SizeLimit = quantity(m.size)
	}
	return corev1.VolumeSource{EmptyDir: source}
}

func newClaim(name string) *corev1.PersistentVolumeClaim {
	return &corev1.PersistentVolumeClaim{
		TypeMeta:   metav1.TypeMeta{APIVersion: "v1", Kind: "PersistentVolumeClaim"},
		ObjectMeta: metav1.ObjectMeta{Name: name},
		Spec: corev1.PersistentVolumeClaimSpec{
			AccessModes: []corev1.PersistentVolumeAccessMode{corev1.ReadWriteOnce},
			Resources:   corev1.VolumeResourceRequirements{Requests: corev1.ResourceList{corev1.ResourceStorage: resource.MustParse(claimSize)}},
		},
	}
}

// archive returns a volume with the service's files. They are in Secrets, since any may be one,
// and those are named after their content, so that a pod never sees parts of two archives.
func (t *translator) archive() corev1.VolumeSource {
	packed := t.Files[t.Source]
	projected := &corev1.ProjectedVolumeSource{DefaultMode: new(int32(0o400))}
	for part := range slices.Chunk(packed.data, partSize) {
		secret := newSecret(t.Name + "-files-" + digest(part))
		secret.Immutable, secret.StringData, secret.Data = new(true), nil, map[string][]byte{"part": part}
		t.attach(secret)
		projected.Sources = append(projected.Sources, corev1.VolumeProjection{Secret: &corev1.SecretProjection{
			LocalObjectReference: corev1.LocalObjectReference{Name: secret.Name},
			Items:                []corev1.KeyToPath{{Key: "part", Path: fmt.Sprintf("%04d", len(projected.Sources))}},
		}})
	}
	t.Missing, t.Service.Notes = append(t.Missing, packed.problems...), append(t.Service.Notes, packed.notes...)
	return corev1.VolumeSource{Projected: projected}
}

func (t *translator) attach(object client.Object) {
	order := func(a, b client.Object) int {
		return cmp.Or(cmp.Compare(a.GetObjectKind().GroupVersionKind().Kind, b.GetObjectKind().GroupVersionKind().Kind), cmp.Compare(a.GetName(), b.GetName()))
	}
	if i, found := slices.BinarySearchFunc(t.Attachments, object, order); !found {
		t.Attachments = slices.Insert(t.Attachments, i, object)
	}
}
