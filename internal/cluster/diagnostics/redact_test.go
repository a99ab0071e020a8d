package diagnostics

import (
	"testing"

	"github.com/google/go-cmp/cmp"
	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/yaml"
)

func TestSecretsAreBlankedAndTheRestStaysReadable(t *testing.T) {
	secrets := secretReplacer([]corev1.Secret{{Data: map[string][]byte{
		"password": []byte("p@ss: 'x'"), "type": []byte("postgresql"), "host": []byte("db.default.svc"), "license": []byte("0123456789"),
	}}})
	decode := func(text string) (object any) {
		if err := yaml.Unmarshal([]byte(text), &object); err != nil {
			t.Fatal(err)
		}
		return object
	}
	got := redactObject(decode(`
args: ["--password=p@ss: 'x'", "postgresql://u:p%40ss%3A+%27x%27@db.default.svc", MDEyMzQ1Njc4OQ==]
env: [{name: TOKEN, value: typed-in}]
spec: {parameters: {PASSWORD: typed-in}, instanceID: a, template: {objects: [typed-in]}}
annotations: {kubectl.kubernetes.io/last-applied-configuration: typed-in}`), secrets)
	want := decode(`
args: ["--password=[redacted]", "postgresql://u:[redacted]@db.default.svc", "[redacted]"]
env: [{name: TOKEN, value: "[redacted]"}]
spec: {parameters: "[redacted]", instanceID: a}
annotations: {}`)
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}
