package lookup

import (
	"context"
	"errors"
	"strings"
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/client/fake"
	"sigs.k8s.io/yaml"

	"github.com/tsbup/tsbup/apis/servicecatalog/v1alpha1"
	"github.com/tsbup/tsbup/apis/servicecatalog/v1beta1"
)

func class(namespace, name, externalName string, tags ...string) v1beta1.Class {
	c := v1beta1.NewClass(namespace, name)
	c.EntrySpec().ExternalID, c.EntrySpec().ExternalName, c.ClassSpec().Tags = name, externalName, tags
	c.SetBrokerName(name + "-broker")
	return c
}

func plan(namespace, class, name string) v1beta1.Plan {
	p := v1beta1.NewPlan(namespace, class+"-"+name)
	p.EntrySpec().ExternalID, p.EntrySpec().ExternalName = p.GetName(), name
	p.EntrySpec().ExternalMetadata = &runtime.RawExtension{Raw: []byte(`{"labels": {"class": "` + name + `"}}`)}
	p.SetClassName(class)
	return p
}

func removed(entry v1beta1.CatalogEntry) v1beta1.CatalogEntry {
	entry.EntryStatus().RemovedFromBrokerCatalog = true
	return entry
}

func marked(annotation string, entry v1beta1.CatalogEntry) v1beta1.CatalogEntry {
	entry.SetAnnotations(map[string]string{annotation: "true"})
	return entry
}

func fallback(entry v1beta1.CatalogEntry) v1beta1.CatalogEntry {
	entry.EntrySpec().ExternalMetadata = &runtime.RawExtension{Raw: []byte(`{"tsbup.dev/fallback": true}`)}
	return entry
}

func catalog(t *testing.T) client.Reader {
	named := func(name string) metav1.ObjectMeta { return metav1.ObjectMeta{Name: name} }
	gone := v1alpha1.NameStatus{RemovedFromBrokerCatalog: true}
	copied := class("", "copy", "tuned")
	copied.EntrySpec().ExternalID = "pg"
	objects := []client.Object{
		marked(v1beta1.AnnotationDefaultClass, class("", "pg", "postgresql", "sql")), copied,
		marked(v1beta1.AnnotationDefaultPlan, plan("", "pg", "small")), plan("", "pg", "big"), removed(plan("", "pg", "old")),
		class("", "my", "mysql", "sql"), plan("", "my", "one"), plan("", "my", "two"),
		class("", "r1", "redis", "cache"), plan("", "r1", "only"), class("", "r2", "redis", "cache"),
		removed(class("", "x", "retired", "sql")), plan("", "x", "only"),
		class("team", "q", "queue", "amqp"), plan("team", "q", "only"),
		fallback(class("", "f", "rabbit", "amqp", "broker")), plan("", "f", "only"),
		class("other", "hidden", "hidden", "hidden"),
		&v1alpha1.ServiceName{ObjectMeta: named("Cool"), Spec: v1alpha1.ServiceNameSpec{ServiceGUID: "pg"}},
		&v1alpha1.ServiceName{ObjectMeta: named("tuned2"), Spec: v1alpha1.ServiceNameSpec{ServiceGUID: "x"}, Status: gone},
		&v1alpha1.ServiceName{ObjectMeta: named(StableName("a/b")), Spec: v1alpha1.ServiceNameSpec{ServiceGUID: "r1"}},
		&v1alpha1.PlanName{ObjectMeta: named("Huge"), Spec: v1alpha1.PlanNameSpec{ServiceName: "Cool", PlanGUID: "pg-big"}},
		&v1alpha1.PlanName{ObjectMeta: named("Cool.Huge"), Spec: v1alpha1.PlanNameSpec{ServiceName: "Cool", PlanGUID: "pg-small"}},
		&v1alpha1.PlanName{ObjectMeta: named("Cool.small"), Spec: v1alpha1.PlanNameSpec{ServiceName: "Cool", PlanGUID: "pg-big"}},
		&v1alpha1.PlanName{ObjectMeta: named("Cool.dropped"), Spec: v1alpha1.PlanNameSpec{ServiceName: "Cool", PlanGUID: "pg-old"}, Status: gone},
	}
	for _, object := range objects {
		object.SetLabels(Labels(object))
	}
	scheme := runtime.NewScheme()
	if err := errors.Join(v1beta1.AddToScheme(scheme), v1alpha1.AddToScheme(scheme)); err != nil {
		t.Fatal(err)
	}
	return fake.NewClientBuilder().WithScheme(scheme).WithObjects(objects...).Build()
}

func TestResolve(t *testing.T) {
	const tag = "classSelector: {matchLabels: {tags.servicecatalog.k8s.io/"
	reader := catalog(t)
	for name, c := range map[string]struct{ spec, want string }{
		"external names":                           {"clusterServiceClassExternalName: postgresql, clusterServicePlanExternalName: big", "pg pg-big"},
		"external IDs, which a copy shares":        {"clusterServiceClassExternalID: pg, clusterServicePlanExternalID: pg-big", "pg pg-big"},
		"object names":                             {"clusterServiceClassName: pg, clusterServicePlanName: pg-big", "pg pg-big"},
		"namespaced, with its only plan":           {"serviceClassExternalName: queue", "q q-only"},
		"the plan marked default":                  {"clusterServiceClassExternalName: postgresql", "pg pg-small"},
		"a copy offers the original's plans":       {"clusterServiceClassExternalName: tuned, clusterServicePlanExternalName: big", "copy pg-big"},
		"a PlanName P comes before SERVICE.P":      {"clusterServiceClassExternalName: Cool, clusterServicePlanExternalName: Huge", "pg pg-big"},
		"SERVICE.P comes before the broker's name": {"clusterServiceClassExternalName: Cool, clusterServicePlanExternalName: small", "pg pg-big"},
		"the broker's name under a ServiceName":    {"clusterServiceClassExternalName: Cool, clusterServicePlanExternalName: big", "pg pg-big"},
		"a name that is no path segment":           {"clusterServiceClassExternalName: a/b", "r1 r1-only"},
		"selectors, and the class marked default":  {tag + "sql: 'true'}}, planSelector: {matchLabels: {class: big}}", "pg pg-big"},
		"a selector finds a namespaced class":      {tag + "amqp: 'true'}}", "q q-only"},
		"a fallback, where nothing else matches":   {tag + "broker: 'true'}}", "f f-only"},
		"what is recorded never moves":             {tag + "sql: 'true'}}, clusterServiceClassRef: {name: x}, clusterServicePlanRef: {name: x-only}", "x x-only"},

		"no such class":              {"clusterServiceClassExternalName: nope", `ReferencesNonexistentServiceClass: there is no class "nope"`},
		"the other scope":            {"serviceClassExternalName: postgresql", "ReferencesNonexistentServiceClass"},
		"another namespace":          {tag + "hidden: 'true'}}", "ReferencesNonexistentServiceClass"},
		"another class's plan":       {"clusterServiceClassName: pg, clusterServicePlanName: my-one", "ReferencesNonexistentServicePlan"},
		"another service's PlanName": {"clusterServiceClassExternalName: postgresql, clusterServicePlanExternalName: Huge", "ReferencesNonexistentServicePlan"},
		"a removed class":            {"clusterServiceClassExternalName: retired", "ReferencesDeletedServiceClass"},
		"a removed plan":             {"clusterServiceClassName: pg, clusterServicePlanName: pg-old", "ReferencesDeletedServicePlan"},
		"a soft-deleted ServiceName": {"clusterServiceClassExternalName: tuned2", "ReferencesDeletedServiceClass"},
		"a soft-deleted PlanName":    {"clusterServiceClassExternalName: Cool, clusterServicePlanExternalName: dropped", "ReferencesDeletedServicePlan"},
		"several plans":              {"clusterServiceClassExternalName: mysql", `ReferencesAmbiguousServicePlan: there is more than one plan in class "mysql": one, two;`},
		"several classes":            {tag + "cache: 'true'}}", "redis (broker r1-broker), redis (broker r2-broker)"},
	} {
		t.Run(name, func(t *testing.T) {
			instance := &v1beta1.ServiceInstance{ObjectMeta: metav1.ObjectMeta{Namespace: "team"}}
			if err := yaml.UnmarshalStrict([]byte("{"+c.spec+"}"), &instance.Spec); err != nil {
				t.Fatal(err)
			}
			var got string
			class, plan, err := Resolve(t.Context(), reader, instance)
			if unresolved, ok := errors.AsType[*Error](err); ok {
				got = unresolved.Reason + ": " + unresolved.Message
			} else if err != nil {
				t.Fatal(err)
			} else {
				got = class.GetName() + " " + plan.GetName()
			}
			if !strings.Contains(got, c.want) {
				t.Errorf("got %q, want %q", got, c.want)
			}
		})
	}
}

// unlistable is a catalog that is too large to list.
type unlistable struct{ client.Reader }

func (unlistable) List(context.Context, client.ObjectList, ...client.ListOption) error {
	return errors.New("asked for a list")
}

func TestANamedClassAndPlanAreFoundWithoutAList(t *testing.T) {
	reader := unlistable{catalog(t)}
	for _, ref := range []v1beta1.PlanReference{
		{ClusterServiceClassExternalName: "Cool", ClusterServicePlanExternalName: "Huge"},
		{ClusterServiceClassExternalID: "pg", ClusterServicePlanExternalID: "pg-big"},
		{ClusterServiceClassName: "pg", ClusterServicePlanName: "pg-big"},
	} {
		_, plan, err := Resolve(t.Context(), reader, &v1beta1.ServiceInstance{Spec: v1beta1.ServiceInstanceSpec{PlanReference: ref}})
		if err != nil || plan.GetName() != "pg-big" {
			t.Errorf("%+v: got %v, %v", ref, plan, err)
		}
	}
}
