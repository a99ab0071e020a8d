package compose

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/compose-spec/compose-go/v2/types"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/validation"
	"k8s.io/utils/ptr"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/tsbup/tsbup/internal/template/translate"
)

const (
	exposePrefix       = "template.openshift.io/expose-"
	defaultGracePeriod = types.Duration(10 * time.Second)
)

func (t *translator) pod() corev1.PodTemplateSpec {
	s := t.service
	container := corev1.Container{
		Name:            t.Name,
		Image:           t.Image,
		ImagePullPolicy: corev1.PullIfNotPresent,
		WorkingDir:      t.private("WORKING_DIR", s.WorkingDir),
		Stdin:           s.StdinOpen,
		TTY:             s.Tty,
		Resources:       t.resources(),
	}
	entrypoint, command := t.commandLine()
	container.Command, container.Args = t.privateWords("ENTRYPOINT", unexpanded(entrypoint...)), t.privateWords("COMMAND", unexpanded(command...))
	if len(s.PostStart)+len(s.PreStop) > 0 {
		container.Lifecycle = &corev1.Lifecycle{PostStart: t.hook("post_start", s.PostStart), PreStop: t.hook("pre_stop", s.PreStop)}
	}
	t.probes(&container)

	pod := corev1.PodTemplateSpec{
		ObjectMeta: metav1.ObjectMeta{Labels: t.selector(), Annotations: map[string]string{
			translate.AnnotationKeepOwners: "true", "kubectl.kubernetes.io/default-container": t.Name,
		}},
		Spec: corev1.PodSpec{
			Containers:                   []corev1.Container{container},
			AutomountServiceAccountToken: new(false),
			// A service named redis would otherwise put REDIS_PORT=tcp://… into every pod.
			EnableServiceLinks:            new(false),
			TerminationGracePeriodSeconds: new(int64(seconds(time.Duration(ptr.Deref(s.StopGracePeriod, defaultGracePeriod))))),
			// The pod's pause process then reaps orphans, and the service is not process 1.
			ShareProcessNamespace: s.Init,
		},
	}
	for _, key := range slices.Sorted(maps.Keys(s.Annotations)) {
		if len(validation.IsQualifiedName(strings.ToLower(key))) > 0 {
			t.warn(at("annotations", key), "left out: Kubernetes refuses the key "+key, "")
		} else {
			pod.Annotations[key] = t.private("ANNOTATION_"+key, s.Annotations[key])
		}
	}
	if s.Runtime != "" && s.Runtime != "runc" {
		class := objectName(strings.TrimSuffix(strings.TrimSuffix(strings.TrimPrefix(s.Runtime, "io.containerd."), ".v1"), ".v2"))
		pod.Spec.RuntimeClassName = &class
		t.warn(at("runtime"), "the pod starts only in a cluster that has RuntimeClass "+class, "")
	}
	t.network(&pod.Spec)
	t.security(&pod.Spec)
	t.volumes(&pod.Spec)
	return pod
}

// commandLine returns the container's command and args. They mean what entrypoint and command
// do, except that a pod cannot clear its image's entrypoint and leave it at that.
func (t *translator) commandLine() (entrypoint, command []string) {
	entrypoint, command = t.service.Entrypoint, t.service.Command
	if cleared := entrypoint != nil && strings.Join(entrypoint, "") == ""; !cleared {
		return entrypoint, command
	}
	if len(command) > 0 {
		return command, nil
	}
	if t.known && len(t.image.Cmd) == 0 {
		t.refuse(at("entrypoint"), "it is empty, and neither the service nor its image has a command", "")
	}
	return t.image.Cmd, nil
}

func (t *translator) hook(key string, hooks []types.ServiceHook) *corev1.LifecycleHandler {
	if len(hooks) == 0 {
		return nil
	}
	hook := hooks[0]
	if len(hooks) > 1 {
		t.warn(at(key), "only the first command runs", "join them in one script")
	}
	if hook.User != "" || hook.Privileged || hook.WorkingDir != "" || len(hook.Environment) > 0 {
		t.warn(at(key), "the command runs with the service's own user, rights, folder and variables", "")
	}
	return &corev1.LifecycleHandler{Exec: &corev1.ExecAction{Command: t.privateWords(key, hook.Command)}}
}

func (t *translator) resources() corev1.ResourceRequirements {
	var limit types.Resource
	if deploy := t.service.Deploy; deploy != nil {
		limit = ptr.Deref(deploy.Resources.Limits, limit)
	}
	result := corev1.ResourceRequirements{Limits: corev1.ResourceList{}, Requests: corev1.ResourceList{}}
	set := func(name corev1.ResourceName, limit *resource.Quantity) {
		// A limit without a request would be requested in full, and Compose reserves nothing.
		if limit.Sign() > 0 {
			result.Limits[name], result.Requests[name] = *limit, resource.Quantity{}
		}
	}
	cores := cmp.Or(limit.NanoCPUs, types.NanoCPUs(t.service.CPUS))
	set(corev1.ResourceCPU, resource.NewMilliQuantity(int64(math.Round(float64(cores)*1000)), resource.DecimalSI))
	set(corev1.ResourceMemory, quantity(cmp.Or(limit.MemoryBytes, t.service.MemLimit)))
	return result
}

func quantity(size types.UnitBytes) *resource.Quantity {
	return resource.NewQuantity(int64(size), resource.BinarySI)
}

// secrets gives the container its variables, and returns the Secrets that hold those and the binding's keys.
// The kubelet takes a value from a Secret as it is, without looking for $(NAME) in it.
func (t *translator) secrets(container *corev1.Container) []client.Object {
	var objects []client.Object
	environment := newSecret(t.Name + "-environment")
	for _, name := range slices.Sorted(maps.Keys(t.service.Environment)) {
		value, key := t.service.Environment[name], name
		if value == nil {
			continue // It is passed on from the shell, which has none.
		}
		if len(validation.IsRelaxedEnvVarName(name)) > 0 {
			t.refuse(at("environment", name), fmt.Sprintf("%q cannot name a variable of a pod", name), "")
		}
		if len(validation.IsConfigMapKey(key)) > 0 {
			key = "variable." + digest(name)
		}
		environment.StringData[key] = t.private("ENV_"+name, *value)
		container.Env = append(container.Env, corev1.EnvVar{Name: name, ValueFrom: &corev1.EnvVarSource{
			SecretKeyRef: &corev1.SecretKeySelector{LocalObjectReference: corev1.LocalObjectReference{Name: environment.Name}, Key: key},
		}})
	}
	if len(environment.StringData) > 0 {
		objects = append(objects, environment)
	}

	if t.server != nil {
		keys, uri := t.credentials()
		credentials := newSecret(t.Name + "-credentials")
		credentials.Annotations = map[string]string{exposePrefix + "type": t.server.Type, exposePrefix + "uri": uri}
		for _, key := range slices.Sorted(maps.Keys(keys)) {
			credentials.StringData[key] = t.private(key, keys[key])
			credentials.Annotations[exposePrefix+key] = "{.data." + key + "}"
		}
		objects = append(objects, credentials)
	}
	return objects
}

func newSecret(name string) *corev1.Secret {
	return &corev1.Secret{TypeMeta: metav1.TypeMeta{APIVersion: "v1", Kind: "Secret"}, ObjectMeta: metav1.ObjectMeta{Name: name}, StringData: map[string]string{}}
}

// seconds rounds up.
func seconds(d time.Duration) int32 { return int32((d + time.Second - 1) / time.Second) }
