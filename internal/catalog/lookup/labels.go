package lookup

import (
	"crypto/sha256"
	"fmt"
	"maps"
	"strings"

	"k8s.io/apimachinery/pkg/fields"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/json"
	"k8s.io/apimachinery/pkg/util/validation"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/tsbup/tsbup/apis/servicecatalog/v1beta1"
)

// Fields returns the fields, beyond name and namespace, by which obj can be selected.
func Fields(obj runtime.Object) fields.Set {
	set := fields.Set{}
	if entry, ok := obj.(v1beta1.CatalogEntry); ok {
		set[v1beta1.FieldExternalName] = entry.EntrySpec().ExternalName
		set[v1beta1.FieldExternalID] = entry.EntrySpec().ExternalID
	}
	switch obj := obj.(type) {
	case *v1beta1.ClusterServiceClass:
		set[v1beta1.FieldClusterServiceBrokerName] = obj.BrokerName()
	case *v1beta1.ServiceClass:
		set[v1beta1.FieldServiceBrokerName] = obj.BrokerName()
	case *v1beta1.ClusterServicePlan:
		set[v1beta1.FieldClusterServiceBrokerName] = obj.BrokerName()
		set[v1beta1.FieldClusterServiceClassRef] = obj.ClassName()
	case *v1beta1.ServicePlan:
		set[v1beta1.FieldServiceBrokerName] = obj.BrokerName()
		set[v1beta1.FieldServiceClassRef] = obj.ClassName()
	case *v1beta1.ServiceInstance:
		set[v1beta1.FieldExternalID] = obj.Spec.ExternalID
		set[v1beta1.FieldClusterServiceClassRef] = nameOf(obj.Spec.ClusterServiceClassRef)
		set[v1beta1.FieldClusterServicePlanRef] = nameOf(obj.Spec.ClusterServicePlanRef)
		set[v1beta1.FieldServiceClassRef] = nameOf(obj.Spec.ServiceClassRef)
		set[v1beta1.FieldServicePlanRef] = nameOf(obj.Spec.ServicePlanRef)
	case *v1beta1.ServiceBinding:
		set[v1beta1.FieldExternalID] = obj.Spec.ExternalID
	}
	return set
}

// Hash returns the value of the label that stands for a field's value.
func Hash(value string) string {
	return fmt.Sprintf("%x", sha256.Sum224([]byte(value)))
}

// ByField selects the classes, plans or instances whose field has the value.
// It goes by their hashed labels, so it works on a cache with no index too.
func ByField(field, value string) client.MatchingLabels {
	return client.MatchingLabels{v1beta1.FieldLabelPrefix + field: Hash(value)}
}

// Labels returns the labels that follow from obj's spec, which the API server
// keeps on it: its hashed fields, its tags, and those that its broker declares.
func Labels(obj runtime.Object) labels.Set {
	set, hashed := labels.Set{}, Fields(obj)
	if entry, ok := obj.(v1beta1.CatalogEntry); ok {
		maps.Copy(set, declaredLabels(entry.EntrySpec().ExternalMetadata))
	} else {
		delete(hashed, v1beta1.FieldExternalID)
	}
	if class, ok := obj.(v1beta1.Class); ok {
		for _, tag := range class.ClassSpec().Tags {
			if key := TagLabel(tag); validLabel(key, "true") {
				set[key] = "true"
			}
		}
	}
	for field, value := range hashed {
		if value != "" {
			maps.Copy(set, ByField(field, value))
		}
	}
	return set
}

// TagLabel returns the key of the label that a tag becomes: "Key Value" gives
// tags.servicecatalog.k8s.io/key-value.
func TagLabel(tag string) string {
	words := strings.FieldsFunc(strings.ToLower(tag), func(r rune) bool {
		return (r < 'a' || r > 'z') && (r < '0' || r > '9') && r != '.' && r != '_'
	})
	return v1beta1.TagLabelPrefix + strings.Trim(strings.Join(words, "-"), "-._")
}

// declaredLabels returns those of the labels in a broker's metadata that are
// valid in Kubernetes and do not pose as the catalog's own.
func declaredLabels(metadata *runtime.RawExtension) labels.Set {
	var declared struct {
		Labels map[string]any `json:"labels"`
	}
	if metadata == nil || json.Unmarshal(metadata.Raw, &declared) != nil {
		return nil
	}
	set := labels.Set{}
	for key, value := range declared.Labels {
		text := fmt.Sprint(value) // Numbers and booleans count as their text, and nothing else makes a valid one.
		if validLabel(key, text) && !strings.Contains(key, v1beta1.FieldLabelPrefix) {
			set[key] = text
		}
	}
	return set
}

func validLabel(key, value string) bool {
	return len(validation.IsQualifiedName(key)) == 0 && len(validation.IsValidLabelValue(value)) == 0
}
