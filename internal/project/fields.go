package project

import (
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
)

// changedFields returns the paths at which two versions of an object differ. It gives no value, since one may be secret.
func changedFields(before, after *unstructured.Unstructured) []string {
	return slices.DeleteFunc(differences("", before.Object, after.Object), func(path string) bool {
		return slices.ContainsFunc([]string{"status", "metadata.managedFields", "metadata.resourceVersion", "metadata.generation"}, func(ignored string) bool {
			return path == ignored || strings.HasPrefix(path, ignored+".") || strings.HasPrefix(path, ignored+"[")
		})
	})
}

func differences(path string, before, after any) []string {
	if reflect.DeepEqual(before, after) {
		return nil
	}
	var paths []string
	oldFields, wasMap := before.(map[string]any)
	newFields, isMap := after.(map[string]any)
	if wasMap && isMap {
		all := maps.Clone(oldFields)
		maps.Copy(all, newFields)
		for _, key := range sortedKeys(all) {
			paths = append(paths, differences(strings.TrimPrefix(path+"."+key, "."), oldFields[key], newFields[key])...)
		}
		return paths
	}
	oldItems, _ := before.([]any)
	newItems, _ := after.([]any)
	if len(newItems) == 0 || len(oldItems) != len(newItems) {
		return []string{path}
	}
	for i, item := range newItems {
		var label any = i
		if fields, _ := item.(map[string]any); fields["name"] != nil {
			label = fields["name"]
		}
		paths = append(paths, differences(fmt.Sprintf("%s[%v]", path, label), oldItems[i], item)...)
	}
	return paths
}
