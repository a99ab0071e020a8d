package registry

import "github.com/tsbup/tsbup/apis/servicecatalog/v1beta1"

func bindingRules() rules {
	return rulesFor[*v1beta1.ServiceBinding]{
		create: func(c caller, binding *v1beta1.ServiceBinding) {
			createRequest(c, binding)
			keep(&binding.Spec.SecretName, binding.Name)
			defaultTransforms(binding.Spec.SecretTransforms, binding.Namespace)
			binding.Status.UnbindStatus = v1beta1.CleanupNotRequired
		},
		update: func(_ caller, binding, old *v1beta1.ServiceBinding) {
			updateRequest(binding, old)
			keep(&binding.Spec.SecretName, old.Spec.SecretName)
			defaultTransforms(binding.Spec.SecretTransforms, binding.Namespace)
		},
		summarize: func(binding *v1beta1.ServiceBinding) {
			summarizeOperation(&binding.Status.OperationStatus)
			binding.Status.Binding = nil
			if binding.Status.ExternalProperties != nil {
				binding.Status.Binding = &v1beta1.LocalObjectReference{Name: binding.Spec.SecretName}
			}
		},
		columns: []column[*v1beta1.ServiceBinding]{
			{"Service-Instance", func(b *v1beta1.ServiceBinding) string { return b.Spec.InstanceRef.Name }},
			{"Secret-Name", func(b *v1beta1.ServiceBinding) string { return b.Spec.SecretName }},
			{"Status", func(b *v1beta1.ServiceBinding) string { return b.Status.LastConditionState }},
		},
		categories: []string{"all"},
	}.untyped()
}

// defaultTransforms writes down the namespace of each Secret, so that admission
// and the controller cannot come to mean different ones.
func defaultTransforms(transforms []v1beta1.SecretTransform, namespace string) {
	for _, transform := range transforms {
		if from := transform.AddKeysFrom; from != nil && from.SecretRef != nil {
			keep(&from.SecretRef.Namespace, namespace)
		}
	}
}
