package lookup

import (
	"k8s.io/apimachinery/pkg/util/json"

	"github.com/tsbup/tsbup/apis/servicecatalog/v1beta1"
)

// IsFallback reports whether a broker asks that an entry give way to any other. A broker
// can so add a service and not change what the names and selectors in use pick.
func IsFallback(entry v1beta1.CatalogEntry) bool {
	var declared struct {
		Fallback bool `json:"tsbup.dev/fallback"`
	}
	metadata := entry.EntrySpec().ExternalMetadata
	return metadata != nil && json.Unmarshal(metadata.Raw, &declared) == nil && declared.Fallback
}
