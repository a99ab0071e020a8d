package expose

import (
	"errors"
	"net/url"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/google/go-cmp/cmp"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/yaml"
)

// live returns an object in namespace ns. Annotations are given in pairs, without their common prefix.
func live(t testing.TB, kind, name, body string, annotations ...string) *unstructured.Unstructured {
	t.Helper()
	object := &unstructured.Unstructured{}
	if err := yaml.Unmarshal([]byte("apiVersion: v1\nkind: "+kind+"\n"+body), object); err != nil {
		t.Fatal(err)
	}
	object.SetName(name)
	object.SetNamespace("ns")
	all := map[string]string{}
	for i := 0; i < len(annotations); i += 2 {
		all["template.openshift.io/"+annotations[i]] = annotations[i+1]
	}
	object.SetAnnotations(all)
	return object
}

const (
	serviceSpec  = "spec: {clusterIP: 10.0.0.1, ports: [{name: sql, port: 5432}, {name: metrics, port: 9187}]}"
	headlessSpec = "spec: {clusterIP: None, ports: [{port: 7000}]}"
)

func TestCredentials(t *testing.T) {
	type objects = []*unstructured.Unstructured
	for name, test := range map[string]struct {
		objects objects
		want    map[string]string
	}{
		"a Secret's data is decoded, or encoded on request": {
			objects{live(t, "Secret", "s", "data: {tls.crt: aGk=}", "expose-plain", "{.data['tls.crt']}", "base64-expose-coded", `{.data.tls\.crt}`, "expose-none", "{.metadata.generateName}")},
			map[string]string{"plain": "hi", "coded": "aGk=", "none": ""},
		},
		"the annotated Service gives the host and port": {
			objects{live(t, "Service", "other", serviceSpec), live(t, "Service", "db", serviceSpec, "expose-uri", `pg://{.spec.clusterIP}:{.spec.ports[?(.name=="metrics")].port}`)},
			map[string]string{"uri": "pg://10.0.0.1:9187", "host": "db.ns.svc", "port": "5432"},
		},
		"a headless Service is the last choice": {
			objects{live(t, "Service", "peers", headlessSpec), live(t, "Service", "db", serviceSpec)},
			map[string]string{"host": "db.ns.svc", "port": "5432"},
		},
		"a headless Service's address is its name": {
			objects{live(t, "Service", "peers", headlessSpec, "expose-host", "{.spec.clusterIP}")},
			map[string]string{"host": "peers.ns.svc", "port": "7000"},
		},
		"another host gets no port from the Service": {
			objects{live(t, "ConfigMap", "c", "data: {h: example.com}", "expose-host", "{.data.h}"), live(t, "Service", "db", serviceSpec)},
			map[string]string{"host": "example.com"},
		},
		"other kinds expose nothing": {objects{live(t, "Pod", "p", "", "expose-x", "y")}, map[string]string{}},
	} {
		got, err := Credentials(test.objects)
		if diff := cmp.Diff(test.want, got); err != nil || diff != "" {
			t.Error(name, err, diff)
		}
	}
}

func TestAKeyNeedsExactlyOneValue(t *testing.T) {
	for want, annotations := range map[string][]string{
		"finds 2 values":     {"expose-x", "{.spec.ports[*].port}"},
		"a list, a mapping":  {"expose-x", "{.spec}"},
		"not a JSONPath":     {"expose-x", "{.spec"},
		"does not fit":       {"expose-x", "{.spec.ports[5].port}"},
		"without range":      {"expose-x", "{..port}"},
		`"x" is exposed twi`: {"expose-x", "1", "base64-expose-x", "2"},
	} {
		_, err := Credentials([]*unstructured.Unstructured{live(t, "Service", "db", serviceSpec, annotations...)})
		if err == nil || !strings.Contains(err.Error(), want) || !strings.HasPrefix(err.Error(), "Service/db: ") {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestAPathThatFindsNothingIsNamed(t *testing.T) {
	for path, c := range map[string]struct {
		kind, body string
		certain    bool
	}{
		"{.spec.ports[0].prot}":                         {"Service", serviceSpec, true},
		"{.spec.ports[5].port}":                         {"Service", serviceSpec, true},
		"{.spec.clusterIP.v4}":                          {"Service", serviceSpec, true},
		`{.spec.ports[?(@.name=="sqll")].port}`:         {"Service", serviceSpec, true},
		`{.spec.ports[?(@.protocol=="TCP")].port}`:      {"Service", serviceSpec, false},
		"{.data.pasword}":                               {"Secret", "stringData: {password: x}", true},
		"{.data.token}":                                 {"Secret", "type: kubernetes.io/service-account-token", false},
		`{.metadata.labels.example\.com/set-by-others}`: {"ConfigMap", "", false},
	} {
		_, err := Credentials([]*unstructured.Unstructured{live(t, c.kind, "db", c.body, "expose-uri", "db://{.metadata.name}:"+path)})
		if found, ok := errors.AsType[*PathError](err); !ok || found.Certain != c.certain || !strings.Contains(err.Error(), path) {
			t.Errorf("%s: got %v (%+v)", path, err, found)
		}
	}
}

func FuzzAnyPasswordSurvivesAURL(f *testing.F) {
	f.Add("p@ss:/?#%41 +&\n{é}")
	f.Fuzz(func(t *testing.T, password string) {
		text, err := evaluate("db://{.p}:{.p}@{.h}/{.p}?x={.p}", map[string]any{"p": []byte(password), "h": "host:1"}, false)
		if err != nil {
			t.Fatal(err)
		}
		u, err := url.Parse(text)
		if err != nil {
			t.Fatal(err)
		}
		if got, _ := u.User.Password(); got != password || u.User.Username() != password || u.Host != "host:1" || u.Path != "/"+password || u.Query().Get("x") != password {
			t.Errorf("got %s", text)
		}
	})
}

func FuzzEvaluate(f *testing.F) {
	f.Add(`a{.spec.ports[?(@.name=="sql")].port}['a.b']{"{"}`)
	object := live(f, "Service", "db", serviceSpec).Object
	f.Fuzz(func(t *testing.T, text string) {
		_, _ = evaluate(text, object, false) // Anything may be refused, but nothing may panic.
		if got, err := evaluate(Quote(text), object, false); utf8.ValidString(text) && (err != nil || got != text) {
			t.Errorf("quoted, it gives %q, %v", got, err)
		}
	})
}
