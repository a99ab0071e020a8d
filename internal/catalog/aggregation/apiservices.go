// Package aggregation names the objects that put the catalog behind kube-apiserver.
package aggregation

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	apiregistrationv1 "k8s.io/kube-aggregator/pkg/apis/apiregistration/v1"

	"github.com/tsbup/tsbup/apis/servicecatalog/v1alpha1"
	"github.com/tsbup/tsbup/apis/servicecatalog/v1beta1"
)

// APIServices returns an empty, named APIService for each version of the catalog's API. v1beta1 comes first.
func APIServices() []*apiregistrationv1.APIService {
	return []*apiregistrationv1.APIService{
		{ObjectMeta: metav1.ObjectMeta{Name: v1beta1.GroupVersion.Version + "." + v1beta1.GroupName}},
		{ObjectMeta: metav1.ObjectMeta{Name: v1alpha1.GroupVersion.Version + "." + v1beta1.GroupName}},
	}
}
