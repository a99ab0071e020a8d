// Package aggregation names the objects that put the catalog behind kube-apiserver.
package aggregation

import (
	"github.com/tsbup/tsbup/apis/servicecatalog/v1alpha1"
	"github.com/tsbup/tsbup/apis/servicecatalog/v1beta1"
)

// Main returns the name of the APIService of the version that upstream's clients use.
func Main() string { return v1beta1.GroupVersion.Version + "." + v1beta1.GroupName }

// Names returns those of the APIServices of all versions.
func Names() []string {
	return []string{Main(), v1alpha1.GroupVersion.Version + "." + v1beta1.GroupName}
}
