package compat

import (
	"reflect"
	"slices"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
)

// samples are for types that encode themselves, or whose fields are not ours to keep.
var samples = []any{
	time.Unix(1e9, 0).UTC(),
	metav1.Unix(1e9, 0),
	metav1.Duration{Duration: time.Minute},
	metav1.ObjectMeta{Name: "name"},
	runtime.RawExtension{Raw: []byte(`{"key":"value"}`)},
}

// fill sets everything in v that JSON shows, so that no field can go missing unseen.
// Text is the name of its field. A type that holds itself is filled once.
func fill(v reflect.Value, text string, outer ...reflect.Type) {
	if i := slices.IndexFunc(samples, func(sample any) bool { return reflect.TypeOf(sample) == v.Type() }); i >= 0 {
		v.Set(reflect.ValueOf(samples[i]))
		return
	}
	if slices.Contains(outer, v.Type()) || v.Type() == reflect.TypeFor[metav1.TypeMeta]() {
		return
	}
	outer = append(slices.Clip(outer), v.Type())
	switch v.Kind() {
	case reflect.Pointer:
		v.Set(reflect.New(v.Type().Elem()))
		fill(v.Elem(), text, outer...)
	case reflect.Slice:
		v.Set(reflect.MakeSlice(v.Type(), 1, 1))
		fill(v.Index(0), text, outer...)
	case reflect.Map:
		value := reflect.New(v.Type().Elem()).Elem()
		fill(value, text, outer...)
		v.Set(reflect.MakeMap(v.Type()))
		v.SetMapIndex(reflect.ValueOf("key").Convert(v.Type().Key()), value)
	case reflect.Struct:
		for field, value := range v.Fields() {
			if (field.IsExported() || field.Anonymous) && field.Tag.Get("json") != "-" {
				fill(value, field.Name, outer...)
			}
		}
	case reflect.String, reflect.Interface:
		v.Set(reflect.ValueOf(text).Convert(v.Type()))
	case reflect.Bool:
		v.SetBool(true)
	default:
		v.Set(reflect.ValueOf(1).Convert(v.Type()))
	}
}
