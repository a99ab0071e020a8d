// Package kinds knows the kinds that templates hold: OpenShift's own, and what
// has become of Kubernetes' older versions.
package kinds

import (
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/kubernetes/scheme"

	"github.com/tsbup/tsbup/internal/yamlfile/shape"
)

// legacyKinds are those of the legacy "v1", by the group under openshift.io that has them now.
var legacyKinds = map[string][]string{
	"apps":          {"DeploymentConfig"},
	"authorization": {"Role", "RoleBinding", "ClusterRole", "ClusterRoleBinding", "PolicyBinding", "RoleBindingRestriction"},
	"build":         {"BuildConfig", "Build"},
	"image":         {"ImageStream", "ImageStreamTag", "ImageStreamImport", "ImageStreamMapping", "Image"},
	"network":       {"EgressNetworkPolicy"},
	"oauth":         {"OAuthClient"},
	"project":       {"Project", "ProjectRequest"},
	"route":         {"Route"},
	"security":      {"SecurityContextConstraints"},
	"template":      {"Template"},
	"user":          {"User", "Group"},
}

// Qualify gives one of OpenShift's kinds the group that it lacked in the legacy "v1".
func Qualify(gvk schema.GroupVersionKind) schema.GroupVersionKind {
	for group, kinds := range legacyKinds {
		if gvk.Group == "" && slices.Contains(kinds, gvk.Kind) {
			return schema.GroupVersionKind{Group: group + ".openshift.io", Version: "v1", Kind: gvk.Kind}
		}
	}
	return gvk
}

// IsOpenShift reports whether gvk is in one of OpenShift's groups.
func IsOpenShift(gvk schema.GroupVersionKind) bool {
	return strings.HasSuffix(gvk.Group, ".openshift.io")
}

// Current returns the kind that takes the place of gvk today, or gvk itself.
func Current(gvk schema.GroupVersionKind) schema.GroupVersionKind {
	gvk = Qualify(gvk)
	var current schema.GroupVersion
	switch gvk.Kind {
	case "Deployment", "DaemonSet", "ReplicaSet", "StatefulSet":
		current = schema.GroupVersion{Group: "apps", Version: "v1"}
	case "Job", "CronJob":
		current = schema.GroupVersion{Group: "batch", Version: "v1"}
	case "Ingress", "IngressClass", "NetworkPolicy":
		current = schema.GroupVersion{Group: "networking.k8s.io", Version: "v1"}
	case "PodDisruptionBudget":
		current = schema.GroupVersion{Group: "policy", Version: "v1"}
	case "Role", "ClusterRole", "RoleBinding", "ClusterRoleBinding":
		current = schema.GroupVersion{Group: "rbac.authorization.k8s.io", Version: "v1"}
	case "HorizontalPodAutoscaler":
		current = schema.GroupVersion{Group: "autoscaling", Version: "v1"}
		if strings.HasPrefix(gvk.Version, "v2") {
			current.Version = "v2"
		}
	case "StorageClass", "PriorityClass", "EndpointSlice", "Lease":
		current = schema.GroupVersion{Group: gvk.Group, Version: "v1"}
	default:
		return gvk
	}
	// A custom resource may share its kind with one of these.
	if !slices.Contains([]string{"", "extensions", "authorization.openshift.io", current.Group}, gvk.Group) {
		return gvk
	}
	return current.WithKind(gvk.Kind)
}

// New returns an empty value of the Go type that an object of kind gvk is read
// into, or nil if there is none.
func New(gvk schema.GroupVersionKind) metav1.Object {
	gvk = Current(gvk)
	switch gvk.GroupKind().String() {
	case "DeploymentConfig.apps.openshift.io", "Deployment.apps":
		return &DeploymentConfig{}
	case "Route.route.openshift.io":
		return &Route{}
	case "RoleBinding.rbac.authorization.k8s.io", "ClusterRoleBinding.rbac.authorization.k8s.io":
		return &RoleBinding{}
	case "ImageStream.image.openshift.io":
		return &ImageStream{}
	case "ImageStreamTag.image.openshift.io":
		return &ImageStreamTag{}
	}
	object, _ := scheme.Scheme.New(gvk) // An unknown kind gives nil.
	typed, _ := object.(metav1.Object)
	return typed
}

// Shape returns the shape of an object of kind gvk: of an unknown kind, only that of its metadata.
func Shape(gvk schema.GroupVersionKind) shape.Shape {
	if object := New(gvk); object != nil {
		return shape.Of(object)
	}
	return shape.Of(metav1.PartialObjectMetadata{})
}

// ClusterScoped reports whether kind is one of Kubernetes' own that are in no namespace.
func ClusterScoped(kind schema.GroupKind) bool {
	switch kind.Group {
	case "admissionregistration.k8s.io", "apiextensions.k8s.io", "apiregistration.k8s.io", "flowcontrol.apiserver.k8s.io", "node.k8s.io":
		return true
	case "storage.k8s.io":
		return kind.Kind != "CSIStorageCapacity"
	}
	return slices.Contains([]string{
		"Namespace", "Node", "PersistentVolume", "PriorityClass.scheduling.k8s.io",
		"ClusterRole.rbac.authorization.k8s.io", "ClusterRoleBinding.rbac.authorization.k8s.io",
		"CertificateSigningRequest.certificates.k8s.io", "ClusterTrustBundle.certificates.k8s.io",
		"IngressClass.networking.k8s.io", "IPAddress.networking.k8s.io", "ServiceCIDR.networking.k8s.io",
		"DeviceClass.resource.k8s.io", "ResourceSlice.resource.k8s.io",
	}, kind.String())
}

// ParseQuantity reads a quantity that a user wrote, and reports whether it is one.
func ParseQuantity(text string) (resource.Quantity, bool) {
	// The parser takes time and memory in proportion to an exponent's value.
	if _, exponent, _ := strings.Cut(strings.ToLower(text), "e"); len(exponent) > 3 || len(text) > 64 {
		return resource.Quantity{}, false
	}
	value, err := resource.ParseQuantity(text)
	return value, err == nil
}
