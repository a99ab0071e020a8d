package kinds

import (
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/intstr"
)

// These types have the fields that translation acts on. It reports any other as left out.

// DeploymentConfig has a Deployment's fields as well as its own, because
// templates that were converted by hand mix the two.
type DeploymentConfig struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata"`

	Spec struct {
		appsv1.DeploymentSpec `json:",inline"`

		Strategy Strategy  `json:"strategy"`
		Triggers []Trigger `json:"triggers"`
	} `json:"spec"`
}

// Strategy is how a new version replaces the old.
type Strategy struct {
	appsv1.DeploymentStrategy `json:",inline"`

	Rolling  StrategyParams `json:"rollingParams"`
	Recreate StrategyParams `json:"recreateParams"`
	// Resources are those of the hooks.
	Resources corev1.ResourceRequirements `json:"resources"`
}

// StrategyParams tunes a [Strategy].
type StrategyParams struct {
	appsv1.RollingUpdateDeployment `json:",inline"`

	TimeoutSeconds *int32 `json:"timeoutSeconds"`
	Pre            *Hook  `json:"pre"`
	Mid            *Hook  `json:"mid"`
	Post           *Hook  `json:"post"`
}

// Hook is a command to run before, during or after a rollout.
type Hook struct {
	FailurePolicy string `json:"failurePolicy"`
	Exec          *struct {
		Command       []string        `json:"command"`
		Env           []corev1.EnvVar `json:"env"`
		ContainerName string          `json:"containerName"`
		Volumes       []string        `json:"volumes"`
	} `json:"execNewPod"`
}

// Trigger starts a rollout. One for an image change also supplies the image.
type Trigger struct {
	Type        string `json:"type"`
	ImageChange *struct {
		Automatic          bool                   `json:"automatic"`
		ContainerNames     []string               `json:"containerNames"`
		From               corev1.ObjectReference `json:"from"`
		LastTriggeredImage string                 `json:"lastTriggeredImage"`
	} `json:"imageChangeParams"`
}

// Route gives a Service a host name.
type Route struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata"`

	Spec struct {
		Host           string `json:"host"`
		Subdomain      string `json:"subdomain"`
		Path           string `json:"path"`
		WildcardPolicy string `json:"wildcardPolicy"`
		To             struct {
			Kind   string `json:"kind"`
			Name   string `json:"name"`
			Weight int32  `json:"weight"`
		} `json:"to"`
		Port struct {
			TargetPort intstr.IntOrString `json:"targetPort"`
		} `json:"port"`
		TLS *struct {
			Termination    string `json:"termination"`
			InsecurePolicy string `json:"insecureEdgeTerminationPolicy"`
			Certificate    string `json:"certificate"`
			Key            string `json:"key"`
			CACertificate  string `json:"caCertificate"`
		} `json:"tls"`
	} `json:"spec"`
}

// RoleBinding is a role binding or a cluster role binding, OpenShift's or Kubernetes'.
type RoleBinding struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata"`

	// RoleRef has a subject's fields: in OpenShift, its namespace tells a role from a cluster role.
	RoleRef    rbacv1.Subject   `json:"roleRef"`
	Subjects   []rbacv1.Subject `json:"subjects"`
	UserNames  []string         `json:"userNames"`
	GroupNames []string         `json:"groupNames"`
}

// ImageStream gives images short names.
type ImageStream struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata"`

	Spec struct {
		Repository   string `json:"dockerImageRepository"`
		Tags         []Tag  `json:"tags"`
		LookupPolicy struct {
			Local bool `json:"local"`
		} `json:"lookupPolicy"`
	} `json:"spec"`
}

// ImageStreamTag is one tag of a stream, named STREAM:TAG.
type ImageStreamTag struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata"`

	Tag Tag `json:"tag"`
}

// Tag names an image or another tag.
type Tag struct {
	Name string                 `json:"name"`
	From corev1.ObjectReference `json:"from"`
}
