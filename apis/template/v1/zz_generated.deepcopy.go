package v1

import (
	"maps"
	"slices"

	"k8s.io/apimachinery/pkg/runtime"
)

// DeepCopy returns a copy that shares nothing with in.
func (in *Template) DeepCopy() *Template {
	out := *in
	in.ObjectMeta.DeepCopyInto(&out.ObjectMeta)
	out.Parameters, out.ObjectLabels, out.Objects = slices.Clone(in.Parameters), maps.Clone(in.ObjectLabels), slices.Clone(in.Objects)
	for i := range in.Objects {
		in.Objects[i].DeepCopyInto(&out.Objects[i])
	}
	return &out
}

// DeepCopyObject implements runtime.Object.
func (in *Template) DeepCopyObject() runtime.Object { return in.DeepCopy() }

// DeepCopyObject implements runtime.Object.
func (in *TemplateList) DeepCopyObject() runtime.Object {
	out := *in
	in.ListMeta.DeepCopyInto(&out.ListMeta)
	out.Items = slices.Clone(in.Items)
	for i := range in.Items {
		out.Items[i] = *in.Items[i].DeepCopy()
	}
	return &out
}
