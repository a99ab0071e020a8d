package component

import (
	"slices"
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/client/fake"

	"github.com/tsbup/tsbup/apis/servicecatalog/v1beta1"
	"github.com/tsbup/tsbup/internal/kube"
)

func TestAComponentWithoutDependentsTakesNoInstanceWithIt(t *testing.T) {
	instance := &v1beta1.ServiceInstance{ObjectMeta: metav1.ObjectMeta{Namespace: "shop", Name: "db"}}
	c := &Cluster{Client: fake.NewClientBuilder().WithScheme(kube.Scheme()).WithObjects(instance).Build()}
	plain := []Component{{Name: "plain"}}
	if err := c.CheckUnused(t.Context(), plain); err != nil {
		t.Error(err)
	}
	if err := c.deprovision(t.Context(), plain, impatient(func() {})); err != nil {
		t.Error(err)
	}
	if err := c.Client.Get(t.Context(), client.ObjectKeyFromObject(instance), instance); err != nil {
		t.Error(err)
	}
	if got, _ := withDependents([]Component{broker(), catalog(), plain[0]}); got.Name != Catalog {
		t.Errorf("got the dependents of %q", got.Name)
	}
}

func TestOnlyWhatTsbupInstalledIsUnwanted(t *testing.T) {
	ours, theirs := catalog().marker(), broker().marker()
	ours.Labels = managed()
	c := &Cluster{Client: fake.NewClientBuilder().WithScheme(kube.Scheme()).WithObjects([]client.Object{ours, theirs}...).Build()}
	if unwanted, err := c.Unwanted(t.Context(), Settings{}); err != nil || !slices.Equal(Names(unwanted), []string{Catalog}) {
		t.Errorf("got %v, %v", Names(unwanted), err)
	}
}
