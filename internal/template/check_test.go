package template

import (
	"encoding/base64"
	"fmt"
	"math/rand/v2"
	"net/url"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/util/validation"

	templatev1 "github.com/tsbup/tsbup/apis/template/v1"
	"github.com/tsbup/tsbup/internal/yamlfile"
	"github.com/tsbup/tsbup/templates"
)

func TestARequiredParameterCountsAsGivenWhateverItsPlace(t *testing.T) {
	got := Check(parse(t, `
parameters: [{name: A, required: true}, {name: IMAGE, value: "example.com/a:1"}]
objects:
- kind: DeploymentConfig
  metadata: {name: "${A}"}
  spec:
    replicas: ${{A}}
    paused: ${A}
    template: {spec: {containers: [{name: a, image: "${A}", resources: {limits: {memory: "${A}"}}}, {name: b, image: "${IMAGE}"}]}}`), Options{})
	got.Notes = nil
	want := Verdict{Runnable: true, Required: []string{"A"}, Images: []string{"example.com/a:1"}, ImageParameters: map[string]string{"IMAGE": "example.com/a:1"}}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}

func TestOnlyATemplateWithSomethingToGiveIsBindable(t *testing.T) {
	const service = "objects: [{kind: Service, metadata: {name: s}}]\n"
	for body, want := range map[string]bool{
		service: true,
		service + "metadata: {annotations: {template.openshift.io/bindable: False}}":                       false,
		"objects: [{kind: Secret, metadata: {name: s}}]":                                                   false,
		"objects: [{kind: Secret, metadata: {name: s, annotations: {template.openshift.io/expose-a: b}}}]": true,
		"objects: []": false,
	} {
		if got := Check(parse(t, body), Options{}); !got.Runnable || got.Bindable != want {
			t.Errorf("%s: got %+v", body, got)
		}
	}
}

func starters(t testing.TB) []*templatev1.Template {
	t.Helper()
	all, err := Starters()
	if err != nil || len(all) != 13 {
		t.Fatalf("got %d starters, %v", len(all), err)
	}
	return all
}

func TestStartersRunAsTheyAreWritten(t *testing.T) {
	for _, starter := range starters(t) {
		if v := Check(starter, Options{}); !v.Runnable || !v.Bindable || len(v.Notes)+len(v.Required) > 0 || v.ImageParameters["IMAGE"] == "" {
			t.Errorf("%s: %+v", starter.Name, v)
		}
	}
}

// This holds for a plain label selector too, which knows nothing of fallbacks.
func TestTraitsThatPickedOneOfTheFirstStartersPickNoOther(t *testing.T) {
	var first []string
	tags := map[string][]string{}
	for _, starter := range starters(t) {
		if tags[starter.Name] = strings.Split(starter.Annotations[AnnotationTags], ","); !IsFallback(starter) {
			first = append(first, starter.Name)
		}
	}
	if got := strings.Join(first, " "); got != "mariadb memcached postgresql redis static-site" {
		t.Errorf("a later starter must be a fallback; these are not: %s", got)
	}
	for _, name := range first {
		for subset := 1; subset < 1<<len(tags[name]); subset++ {
			var traits, matches []string
			for i, tag := range tags[name] {
				if subset>>i&1 == 1 {
					traits = append(traits, tag)
				}
			}
			for other, own := range tags {
				if other != name && !slices.ContainsFunc(traits, func(trait string) bool { return !slices.Contains(own, trait) }) {
					matches = append(matches, other)
				}
			}
			if len(matches) > 0 && !slices.ContainsFunc(matches, func(other string) bool { return slices.Contains(first, other) }) {
				t.Errorf("%q picked %s, and now also matches %q", traits, name, matches)
			}
		}
	}
}

func TestAMistypedPathIsAProblem(t *testing.T) {
	mistyped := parse(t, `
kind: Template
apiVersion: template.openshift.io/v1
metadata: {name: queue}
objects:
  - apiVersion: v1
    kind: Service
    metadata:
      name: queue
      annotations: {template.openshift.io/expose-uri: "redis://{.spec.clusterIP}:{.spec.ports[0].prot}"}
    spec: {ports: [{port: 6379}]}
`)
	if v := Check(mistyped, Options{}); v.Runnable || len(v.Problems) != 1 || !strings.Contains(v.Problems[0].Message, "{.spec.ports[0].prot}") {
		t.Errorf("got %+v", v)
	}
}

func TestInstancesOfStartersShareANamespace(t *testing.T) {
	for _, starter := range starters(t) {
		taken := map[string]bool{}
		for _, instance := range []string{"a-b", "a.b", "1st", strings.Repeat("long", 60) + "1", strings.Repeat("long", 60) + "2"} {
			taken["Secret/"+instance] = true // Its binding's.
			for _, object := range must(t, Render, starter, Options{InstanceName: instance}).Objects {
				name := object.GetKind() + "/" + object.GetName()
				if taken[name] || len(validation.IsDNS1035Label(object.GetName())) > 0 {
					t.Errorf("%s of %s is taken or not valid", name, starter.Name)
				}
				taken[name] = true
			}
		}
	}
}

func TestAStartersURIAgreesWithItsOtherKeys(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	for _, starter := range starters(t) {
		for range 20 {
			options := given("PASSWORD", awkwardText(random), "USERNAME", awkwardText(random), "DATABASE", awkwardText(random))
			options.IgnoreUnknown = true
			objects := must(t, Render, starter, options).Objects
			for _, object := range objects {
				asStored(object)
			}
			c, err := Credentials(objects)
			if err != nil {
				t.Fatal(err)
			}
			uri, err := url.Parse(c["uri"])
			if err != nil {
				t.Fatal(err)
			}
			password, _ := uri.User.Password()
			if c["type"] == "" || c["provider"] == "" || uri.Host != c["host"]+":"+c["port"] || uri.User.Username() != c["username"] || password != c["password"] ||
				password != "" && password != options.Parameters["PASSWORD"] || c["database"] != "" && uri.Path != "/"+c["database"] {
				t.Fatalf("%s: %q", starter.Name, c)
			}
		}
	}
}

// asStored does to object what the API server would.
func asStored(object *unstructured.Unstructured) {
	object.SetNamespace("ns")
	plain, _, _ := unstructured.NestedStringMap(object.Object, "stringData")
	for key, value := range plain {
		mapping(object.Object, "data")[key] = base64.StdEncoding.EncodeToString([]byte(value))
	}
}

func BenchmarkReadAndCheck(b *testing.B) {
	text, err := templates.FS.ReadFile("postgresql.yaml")
	if err != nil {
		b.Fatal(err)
	}
	for _, count := range []int{100, 1000} {
		b.Run(fmt.Sprint(count), func(b *testing.B) {
			b.ReportAllocs()
			for b.Loop() {
				var bundle Bundle
				for i := range count {
					if err := bundle.Read(yamlfile.File{Text: string(text)}); err != nil || !Check(bundle.Templates[i], Options{}).Runnable {
						b.Fatal("cannot run:", err)
					}
				}
			}
		})
	}
}

func TestANamespaceThatTheUserWillGiveIsNotLeftOut(t *testing.T) {
	verdict := Check(parse(t, `
parameters: [{name: NS, required: true}]
objects: [{kind: ConfigMap, metadata: {name: a, namespace: "${NS}"}}]`), Options{})
	if !verdict.Runnable || len(verdict.Notes) > 0 {
		t.Errorf("got %+v, want no remark", verdict)
	}
}

func TestAClusterScopedObjectTranslatesButCannotRun(t *testing.T) {
	for object, want := range map[string]bool{
		"apiVersion: v1, kind: ClusterRoleBinding, roleRef: {name: view}":                   false,
		"apiVersion: v1, kind: PersistentVolume":                                            false,
		"apiVersion: admissionregistration.k8s.io/v1, kind: ValidatingWebhookConfiguration": false,
		"apiVersion: apiregistration.k8s.io/v1, kind: APIService":                           false,
		"apiVersion: servicebus.example.com/v1, kind: Namespace":                            true,
	} {
		template := parse(t, "objects: [{metadata: {name: a}, "+object+"}]")
		if got := Check(template, Options{}); got.Runnable != want || !want && !strings.Contains(got.Problems[0].String(), "/a: is cluster-scoped") {
			t.Errorf("%s: got %+v", object, got)
		}
		must(t, Render, template, Options{})
	}
}
