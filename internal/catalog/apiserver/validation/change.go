package validation

import (
	"bytes"
	"maps"
	"reflect"
	"slices"

	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/json"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/tsbup/tsbup/apis/servicecatalog/v1beta1"
)

// Same reports whether two values mean the same in JSON. Comparing them in Go
// would not do: any patch reorders the keys of free-form parameters.
func Same(a, b any) bool {
	return bytes.Equal(canonical(a), canonical(b))
}

// SpecChanged reports whether obj asks for something other than old did. What
// is only recorded in an instance's spec, its user, class and plan, does not count.
func SpecChanged(obj, old runtime.Object) bool {
	return !Same(intent(obj), intent(old))
}

func intent(obj runtime.Object) any {
	if instance, ok := obj.(*v1beta1.ServiceInstance); ok {
		spec := instance.Spec
		spec.ResolvedReferences, spec.UserInfo = v1beta1.ResolvedReferences{}, nil
		return spec
	}
	return reflect.ValueOf(obj).Elem().FieldByName("Spec").Interface()
}

// frozen names each field in which two structs differ.
func frozen(value, old any, path *field.Path, detail string) field.ErrorList {
	after, before := fieldsOf(value), fieldsOf(old)
	either := maps.Clone(after)
	maps.Copy(either, before)
	var errs field.ErrorList
	for _, key := range slices.Sorted(maps.Keys(either)) {
		if !Same(after[key], before[key]) {
			errs = append(errs, field.Forbidden(path.Child(key), detail))
		}
	}
	return errs
}

// canonical returns value's JSON with sorted keys, or as it is if it has a number that Go cannot hold.
func canonical(value any) []byte {
	var generic any
	if err := json.Unmarshal(encode(value), &generic); err != nil {
		return encode(value)
	}
	return encode(generic)
}

// encode and fieldsOf cannot fail on API objects, which came from JSON.
func encode(value any) []byte {
	text, _ := json.Marshal(value)
	return text
}

func fieldsOf(value any) (fields map[string]runtime.RawExtension) {
	_ = json.Unmarshal(encode(value), &fields)
	return fields
}
