//go:build e2e

package harness

import (
	"fmt"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/tsbup/tsbup/apis/servicecatalog/v1beta1"
)

// Instance returns an instance of class, whose template gets the instance's name as NAME.
func (c Cluster) Instance(class, name string) *v1beta1.ServiceInstance {
	instance := &v1beta1.ServiceInstance{ObjectMeta: metav1.ObjectMeta{Namespace: c.Namespace, Name: name}}
	instance.Spec.ClusterServiceClassExternalName = class
	instance.Spec.ClusterServicePlanExternalName = "default"
	instance.Spec.Parameters = &runtime.RawExtension{Raw: fmt.Appendf(nil, `{"NAME": %q}`, name)}
	return instance
}

// Binding returns a binding to the named instance. It and its Secret take that name.
func (c Cluster) Binding(name string) *v1beta1.ServiceBinding {
	binding := &v1beta1.ServiceBinding{ObjectMeta: metav1.ObjectMeta{Namespace: c.Namespace, Name: name}}
	binding.Spec.InstanceRef.Name = name
	return binding
}
