package offering

import (
	"testing"

	"github.com/google/go-cmp/cmp"
	"sigs.k8s.io/yaml"

	templatev1 "github.com/tsbup/tsbup/apis/template/v1"
)

func TestAParametersBoundsComeFromWhereItIsUsed(t *testing.T) {
	var template templatev1.Template
	err := yaml.Unmarshal([]byte(`
objects:
- kind: DeploymentConfig
  spec:
    replicas: ${{COUNT}}
    template:
      spec:
        containers:
        - env: [{name: A, value: "${TEXT}"}]
          resources:
            requests: {memory: 16Mi, cpu: "${CPU}"}
            limits: {memory: "${MEMORY}", cpu: "${MOST_CPU}"}
        - resources: {requests: {cpu: "${CPU}"}, limits: {cpu: 2, memory: "${MEGABYTES}Mi"}}
  status: {replicas: "${TEXT}"}
- {kind: PersistentVolumeClaim, spec: {resources: {requests: {storage: "${VOLUME}"}}}}
- {kind: Service, spec: {ports: [{targetPort: "${TEXT}"}]}}
- {apiVersion: example.com/v1, kind: Other, spec: {replicas: "${TEXT}"}}`), &template)
	if err != nil {
		t.Fatal(err)
	}
	want := map[string][]number{
		"COUNT":     {{Kind: "integer", JSON: true, Minimum: "0", Maximum: "2147483647"}},
		"MEMORY":    {{Kind: "quantity", Minimum: "16Mi"}},
		"MEGABYTES": {{Kind: "quantity", Unit: "Mi", Minimum: "1Mi", OrZero: true}},
		"CPU":       {{Kind: "quantity", Minimum: "0"}, {Kind: "quantity", Minimum: "0", Maximum: "2"}},
		"MOST_CPU":  {{Kind: "quantity", Minimum: "0", AtLeast: "CPU"}},
		"VOLUME":    {{Kind: "quantity", Minimum: "1"}},
	}
	if diff := cmp.Diff(want, numbers(&template)); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}
