package operator

import (
	"cmp"
	"fmt"
	"path"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/intstr"

	"github.com/tsbup/tsbup/apis/tsbup/v1alpha1"
	"github.com/tsbup/tsbup/internal/template"
	"github.com/tsbup/tsbup/internal/templatebroker/config"
)

const (
	// annotationConfig replaces the pods when their configuration changes.
	annotationConfig = "tsbup.dev/config"

	tlsSecret  = name + "-tls"
	tlsDir     = "/etc/tsbup/tls"
	configDir  = "/etc/tsbup/config"
	configFile = "config.yaml"
	portName   = "https"
	nonRoot    = 65532
)

func (o *Options) daemonSetSpec(spec v1alpha1.TemplateBrokerSpec, configText string) appsv1.DaemonSetSpec {
	return appsv1.DaemonSetSpec{
		Selector: &metav1.LabelSelector{MatchLabels: selectorLabels()},
		// An old pod serves until its successor does, so a bad image breaks nothing.
		UpdateStrategy: appsv1.DaemonSetUpdateStrategy{RollingUpdate: &appsv1.RollingUpdateDaemonSet{
			MaxSurge:       new(intstr.FromString("100%")),
			MaxUnavailable: new(intstr.FromInt32(0)),
		}},
		Template: corev1.PodTemplateSpec{
			ObjectMeta: metav1.ObjectMeta{
				Labels:      objectLabels(),
				Annotations: map[string]string{annotationConfig: template.Fingerprint(configText)},
			},
			Spec: corev1.PodSpec{
				ServiceAccountName: name,
				EnableServiceLinks: new(false),
				NodeSelector:       spec.NodeSelector,
				Tolerations:        []corev1.Toleration{{Operator: corev1.TolerationOpExists}},
				SecurityContext: &corev1.PodSecurityContext{
					RunAsNonRoot:   new(true),
					RunAsUser:      new(int64(nonRoot)),
					RunAsGroup:     new(int64(nonRoot)),
					SeccompProfile: &corev1.SeccompProfile{Type: corev1.SeccompProfileTypeRuntimeDefault},
				},
				Containers: []corev1.Container{o.container(spec)},
				Volumes: []corev1.Volume{
					{Name: "config", VolumeSource: corev1.VolumeSource{ConfigMap: &corev1.ConfigMapVolumeSource{
						LocalObjectReference: corev1.LocalObjectReference{Name: name},
					}}},
					{Name: "tls", VolumeSource: corev1.VolumeSource{Secret: &corev1.SecretVolumeSource{SecretName: tlsSecret}}},
				},
			},
		},
	}
}

func (o *Options) container(spec v1alpha1.TemplateBrokerSpec) corev1.Container {
	health := corev1.ProbeHandler{HTTPGet: &corev1.HTTPGetAction{
		Scheme: corev1.URISchemeHTTPS,
		Port:   intstr.FromString(portName),
		Path:   config.HealthPath,
	}}
	return corev1.Container{
		Name:            "broker",
		Image:           cmp.Or(spec.Image, o.Image),
		ImagePullPolicy: corev1.PullPolicy(o.ImagePullPolicy),
		Args: []string{
			"serve", "template-broker",
			"--config=" + path.Join(configDir, configFile),
			"--tls-cert-file=" + path.Join(tlsDir, corev1.TLSCertKey),
			"--tls-private-key-file=" + path.Join(tlsDir, corev1.TLSPrivateKeyKey),
			fmt.Sprintf("--v=%d", spec.LogLevel),
		},
		Ports: []corev1.ContainerPort{{Name: portName, ContainerPort: config.Port}},
		// The kubelet probes as soon as it sees the container run. A start-up probe would put that off by a second.
		ReadinessProbe: &corev1.Probe{ProbeHandler: health, PeriodSeconds: 2, TimeoutSeconds: 5},
		Resources: corev1.ResourceRequirements{Requests: corev1.ResourceList{
			corev1.ResourceCPU:    resource.MustParse("10m"),
			corev1.ResourceMemory: resource.MustParse("32Mi"),
		}},
		VolumeMounts: []corev1.VolumeMount{
			{Name: "config", MountPath: configDir, ReadOnly: true},
			{Name: "tls", MountPath: tlsDir, ReadOnly: true},
		},
		TerminationMessagePolicy: corev1.TerminationMessageFallbackToLogsOnError,
		SecurityContext: &corev1.SecurityContext{
			AllowPrivilegeEscalation: new(false),
			ReadOnlyRootFilesystem:   new(true),
			Capabilities:             &corev1.Capabilities{Drop: []corev1.Capability{"ALL"}},
		},
	}
}
