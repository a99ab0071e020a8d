package template

import (
	"crypto/tls"
	"crypto/x509"
	"encoding/base64"
	"encoding/json"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/rogpeppe/go-internal/txtar"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"sigs.k8s.io/yaml"

	"github.com/tsbup/tsbup/internal/yamlfile"
)

var update = flag.Bool("update", false, "rewrite the expected results in testdata")

// Each file in testdata has a template, and what rendering it gives.
func TestTranslation(t *testing.T) {
	for path, archive := range translations(t) {
		t.Run(filepath.Base(path), func(t *testing.T) {
			got := rendering(Render(parse(t, string(archive.Files[0].Data)), Options{Namespace: "ns"}))
			if *update {
				archive.Files = append(archive.Files[:1], txtar.File{Name: "want", Data: []byte(got)})
				if err := os.WriteFile(path, txtar.Format(archive), 0o644); err != nil {
					t.Fatal(err)
				}
			}
			if diff := cmp.Diff(string(archive.Files[1].Data), got); diff != "" {
				t.Error(diff)
			}
		})
	}
}

func translations(t testing.TB) map[string]*txtar.Archive {
	t.Helper()
	paths, _ := filepath.Glob("testdata/*.txtar")
	archives := map[string]*txtar.Archive{}
	for _, path := range paths {
		var err error
		if archives[path], err = txtar.ParseFile(path); err != nil {
			t.Fatal(err)
		}
	}
	return archives
}

func rendering(result *Result, err error) string {
	if err != nil {
		return err.Error() + "\n"
	}
	var text strings.Builder
	for _, note := range result.Notes {
		fmt.Fprintln(&text, "#", note)
	}
	for _, object := range result.Objects {
		data, _ := yaml.Marshal(object)
		fmt.Fprintf(&text, "---\n%s", data)
	}
	return text.String()
}

func TestAnAnnotatedServiceGetsACertificateThatItsClientsTrust(t *testing.T) {
	result := must(t, Render, parse(t, `
objects:
- {kind: Service, metadata: {name: web, annotations: {service.beta.openshift.io/serving-cert-secret-name: tls}}}
- {kind: ConfigMap, metadata: {name: ca, annotations: {service.beta.openshift.io/inject-cabundle: true}}}`), Options{Namespace: "ns"})
	secret, bundle := result.Objects[0], result.Objects[2]
	data := func(key string) []byte {
		text, _, _ := unstructured.NestedString(secret.Object, "data", key)
		decoded, _ := base64.StdEncoding.DecodeString(text)
		return decoded
	}
	pair, err := tls.X509KeyPair(data("tls.crt"), data("tls.key"))
	if err != nil {
		t.Fatal(err)
	}
	authority, _, _ := unstructured.NestedString(bundle.Object, "data", "service-ca.crt")
	roots := x509.NewCertPool()
	roots.AppendCertsFromPEM([]byte(authority))
	if _, err := pair.Leaf.Verify(x509.VerifyOptions{DNSName: "web.ns.svc", Roots: roots}); err != nil {
		t.Error(err)
	}
	if !CreateOnly(secret) || !CreateOnly(bundle) {
		t.Error("an update would replace the certificate")
	}
}

func TestAValueStaysDataInAnAnnotationThatHoldsJSON(t *testing.T) {
	const value = "a\", \"b\\\n"
	result := must(t, Render, parse(t, `
parameters: [{name: A}]
objects:
- kind: Pod
  metadata:
    name: app
    annotations: {pod.beta.kubernetes.io/init-containers: '[{"name": "init", "image": "x", "args": ["${A}"]}]'}
  spec: {containers: [{name: app, image: x}]}`), given("A", value))
	containers, _, _ := unstructured.NestedSlice(result.Objects[0].Object, "spec", "initContainers")
	if want := `"args":` + asJSON([]string{value}); !strings.Contains(asJSON(containers), want) {
		t.Errorf("got %s, want %s", asJSON(containers), want)
	}
}

func TestAPostHookMayRunBesideThePodsThatKeepApart(t *testing.T) {
	result := must(t, Render, parse(t, `
objects:
- kind: DeploymentConfig
  metadata: {name: db}
  spec:
    strategy: {rollingParams: {post: {execNewPod: {command: [seed]}}}}
    template:
      spec:
        affinity: {podAntiAffinity: {requiredDuringSchedulingIgnoredDuringExecution: [{topologyKey: kubernetes.io/hostname}]}}
        containers: [{name: db, image: x}]`), Options{})
	for _, object := range result.Objects {
		if apart := strings.Contains(asJSON(object), "podAntiAffinity"); apart != (object.GetKind() == "Deployment") {
			t.Errorf("%s has the rule: %t", object.GetKind(), apart)
		}
	}
}

func TestAnOverriddenVariableIsDroppedUnlessItIsReferredTo(t *testing.T) {
	result := must(t, Render, parse(t, `
objects:
- kind: Pod
  metadata: {name: app}
  spec:
    containers:
    - name: app
      image: x
      env: [{name: URL, value: none}, {name: HOST, value: old}, {name: HOST, value: db}, {name: URL, value: "//$(HOST)"}, {name: P, value: a}, {name: P, value: "$(P):b"}]`), Options{})
	const want = `[{"name":"HOST","value":"db"},{"name":"URL","value":"//$(HOST)"},{"name":"P","value":"a"},{"name":"P","value":"$(P):b"}]`
	if got := asJSON(result.Objects[0]); !strings.Contains(got, want) {
		t.Errorf("got %s", got)
	}
}

// Mutating bytes seldom gives valid YAML, so this does for structure what the fuzz target does for syntax.
func TestAValueOfAnyTypeInAnyPlaceGetsAVerdict(t *testing.T) {
	for path, archive := range translations(t) {
		whole := parse(t, string(archive.Files[0].Data))
		for _, raw := range whole.Objects {
			var object any
			if err := json.Unmarshal(raw.Raw, &object); err != nil {
				t.Fatal(err)
			}
			withEachValueReplaced(object, func() {
				template := *whole
				template.Objects = []runtime.RawExtension{{Raw: []byte(asJSON(object))}}
				if _, err := Render(&template, Options{}); (err == nil) != Check(&template, Options{}).Runnable {
					t.Fatalf("%s: checking and rendering disagree on %s: %v", path, template.Objects[0].Raw, err)
				}
			})
		}
	}
}

func withEachValueReplaced(value any, try func()) {
	replace := func(old any, set func(any)) {
		for _, other := range []any{nil, "x", 1.5, []any{nil, 1}, map[string]any{"x": nil}} {
			set(other)
			try()
		}
		set(old)
		withEachValueReplaced(old, try)
	}
	switch value := value.(type) {
	case map[string]any:
		for key, old := range value {
			replace(old, func(v any) { value[key] = v })
		}
	case []any:
		for i, old := range value {
			replace(old, func(v any) { value[i] = v })
		}
	}
}

func FuzzTemplate(f *testing.F) {
	for _, archive := range translations(f) {
		f.Add(string(archive.Files[0].Data), "1")
	}
	f.Fuzz(func(t *testing.T, body, value string) {
		var bundle Bundle
		if bundle.Read(yamlfile.File{Text: header + body}) != nil {
			return
		}
		for _, template := range bundle.Templates {
			options := given("A", value)
			options.IgnoreUnknown = true
			if verdict := Check(template, options); verdict.Runnable != (len(verdict.Problems) == 0) {
				t.Errorf("the verdict contradicts itself: %+v", verdict)
			}
			result, err := Render(template, options)
			if err != nil {
				_ = bundle.Locate(template, err)
				continue
			}
			for _, object := range result.Objects {
				if _, err := object.DeepCopy().MarshalJSON(); err != nil {
					t.Error(err)
				}
			}
		}
	})
}
