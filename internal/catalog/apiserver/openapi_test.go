//go:build integration

package apiserver_test

import (
	"context"
	"fmt"
	"net/http"
	"strings"
	"testing"

	"k8s.io/client-go/rest"

	"github.com/tsbup/tsbup/apis/servicecatalog/v1beta1"
	"github.com/tsbup/tsbup/internal/testing/testenv"
)

// awaitOpenAPI waits for the cluster to have fetched our documents, which it does after it starts to proxy requests.
func (s *scene) awaitOpenAPI() {
	testenv.Eventually(s, func(context.Context) error {
		index := s.kubectl("", "get", "--raw", "/openapi/v3")
		if !strings.Contains(index, "servicecatalog.k8s.io/v1beta1") || !strings.Contains(index, "servicecatalog.k8s.io/v1alpha1") {
			return fmt.Errorf("a version is missing from %s", index)
		}
		return nil
	})
}

func TestKubectlAppliesAndShowsEveryKind(t *testing.T) {
	s := newScene(t)
	s.awaitOpenAPI()
	s.equal(strings.Count(s.kubectl("", "apply", "-f", "testdata/kinds.yaml"), " created\n"), 10)
	s.equal(strings.Count(s.kubectl("", "apply", "-f", "testdata/kinds.yaml"), " unchanged\n"), 10)
	s.kubectl("", "apply", "--server-side", "-f", "testdata/kinds.yaml")
	s.equal(s.kubectl("", "get", "-f", "testdata/kinds.yaml", "-o", "jsonpath={.items[*].metadata.generation}"), "1 1 1 1 1 1 1 1 1 1")

	s.contains(s.kubectl("", "get", "svcat"),
		"NAME URL STATUS AGE", "cool https://broker.example.com", "local http://local.example.com",
		"NAME EXTERNAL-NAME BROKER AGE", "c1 queue local",
		"NAME EXTERNAL-NAME BROKER CLASS AGE", "p1 short local c1",
		"NAME CLASS PLAN STATUS AGE", "db ClusterServiceClass/CoolService CoolPlan",
		"NAME SERVICE-INSTANCE SECRET-NAME STATUS AGE", "app db app",
		"CoolService 0b6f3c1e", "CoolPlan CoolService 6d2a9e47",
	)
}

func TestKubectlExplainsFields(t *testing.T) {
	s := newScene(t)
	s.awaitOpenAPI()
	s.contains(s.kubectl("", "explain", "serviceinstance.spec"), "classSelector", "parametersFrom", "adds parameters from Secrets")
	s.contains(s.kubectl("", "explain", "planname.spec", "--api-version=servicecatalog.k8s.io/v1alpha1"), "planGUID <string> -required-")
	testenv.Eventually(t, func(context.Context) error {
		if output, err := testenv.Kubectl(t, env.Config, "", "explain", "servicebinding.spec.secretName", "--output=plaintext-openapiv2"); err != nil {
			return fmt.Errorf("%w: %s", err, output)
		}
		return nil
	})
}

func TestKubectlEditsNestedParameters(t *testing.T) {
	const manifest = `{"apiVersion": "servicecatalog.k8s.io/v1beta1", "kind": "ServiceInstance", "metadata": {"name": "db"},
"spec": {"clusterServiceClassExternalName": "later", "parameters": %s}}`
	for name, args := range map[string][]string{
		"apply":             {"apply", "-f", "-"},
		"server-side apply": {"apply", "--server-side", "-f", "-"},
		"replace":           {"replace", "-f", "-"},
		"patch":             {"patch", "serviceinstance", "db", "-p", `{"spec": {"parameters": {"disk": {"size": 2, "zone": null}}}}`},
	} {
		t.Run(name, func(t *testing.T) {
			s := newScene(t)
			s.awaitOpenAPI()
			create := []string{"apply", "-f", "-"}
			if args[0] == "apply" {
				create = args
			}
			s.kubectl(fmt.Sprintf(manifest, `{"disk": {"size": 1, "zone": "a"}}`), create...)
			before, after := s.instance("db", "", ""), s.instance("db", "", "")
			s.reload(before)

			if output := s.kubectl(fmt.Sprintf(manifest, `{"disk": {"size": 2}}`), args...); strings.Count(output, "\n") != 1 {
				t.Errorf("kubectl had more to say than its result:\n%s", output)
			}
			s.reload(after)
			s.equal(string(after.Spec.Parameters.Raw), `{"disk":{"size":2}}`)
			s.equal(after.Spec.ExternalID, before.Spec.ExternalID)
			s.equal(after.Finalizers, []string{v1beta1.Finalizer})
			s.equal(after.Generation, int64(2))
		})
	}
}

func TestKubectlRefusesAMisspeltField(t *testing.T) {
	s := newScene(t)
	s.awaitOpenAPI()
	output, _ := testenv.Kubectl(t, env.Config, `{"apiVersion": "servicecatalog.k8s.io/v1beta1", "kind": "ServiceBinding",
"metadata": {"name": "app"}, "spec": {"instanceRef": {"name": "db"}, "secretNane": "x"}}`, "create", "-n", s.namespace, "-f", "-")
	s.contains(output, `unknown field "spec.secretNane"`)
}

func TestADocumentKeepsItsAddressAndTagWhenItIsBuiltAgain(t *testing.T) {
	s := newScene(t)
	s.awaitOpenAPI()
	httpClient, err := rest.HTTPClientFor(env.Config)
	if err != nil {
		t.Fatal(err)
	}
	get := func(query, tag string) (int, string) {
		request, _ := http.NewRequestWithContext(t.Context(), http.MethodGet, strings.TrimSuffix(env.Config.Host, "/")+"/openapi/v3/apis/servicecatalog.k8s.io/v1beta1?"+query, nil)
		request.Header.Set("If-None-Match", tag)
		response, err := httpClient.Do(request)
		if err != nil {
			t.Fatal(err)
		}
		defer response.Body.Close()
		return response.StatusCode, response.Header.Get("Etag")
	}
	status, tag := get("first", "")
	s.equal(status, http.StatusOK)
	s.contains(s.kubectl("", "get", "--raw", "/openapi/v3"), "servicecatalog.k8s.io/v1beta1?hash="+strings.Trim(tag, `"`))
	for _, query := range []string{"first", "second", "hash=" + strings.Trim(tag, `"`)} {
		status, _ = get(query, tag)
		s.equal(status, http.StatusNotModified)
	}
}
