package console

import (
	"context"
	"io"
	"net/http"
	"strings"
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/client/fake"

	"github.com/tsbup/tsbup/apis/servicecatalog/v1beta1"
	"github.com/tsbup/tsbup/internal/catalog/lookup"
	"github.com/tsbup/tsbup/internal/catalog/services"
	"github.com/tsbup/tsbup/internal/connect/forward"
	"github.com/tsbup/tsbup/internal/kube"
)

// fakeCluster has the class db, whose one plan takes a size and a password.
func fakeCluster() client.WithWatch {
	class := &v1beta1.ClusterServiceClass{ObjectMeta: metav1.ObjectMeta{Name: "db"}}
	class.Spec.ExternalName, class.Spec.ExternalID = "db", "db"
	plan := &v1beta1.ClusterServicePlan{ObjectMeta: metav1.ObjectMeta{Name: "small"}}
	plan.Spec.ExternalName, plan.Spec.ClusterServiceClassRef.Name = "small", "db"
	plan.Spec.InstanceCreateParameterSchema = &runtime.RawExtension{
		Raw: []byte(`{"required": ["size"], "properties": {"size": {"type": "integer"}, "password": {"type": "string"}}}`),
	}
	class.Labels, plan.Labels = lookup.Labels(class), lookup.Labels(plan)
	return fake.NewClientBuilder().WithScheme(kube.Scheme()).WithObjects(class, plan).Build()
}

// serve runs a console on whichever cluster connect returns, until the test ends.
func serve(t *testing.T, connect func() client.WithWatch) *Server {
	t.Helper()
	listener, err := forward.Listen(0)
	if err != nil {
		t.Fatal(err)
	}
	s, err := New(listener, Options{Connect: func() (Connection, error) {
		return Connection{Client: &services.Client{Kube: connect(), Namespace: "default"}}, nil
	}})
	if err != nil {
		t.Fatal(err)
	}
	served := make(chan error)
	go func() { served <- s.Serve(t.Context()) }()
	t.Cleanup(func() {
		if err := <-served; err != nil {
			t.Error(err)
		}
	})
	return s
}

// call makes a request as the page does, but for what alter changes.
func call(t *testing.T, s *Server, method, path, body string, alter ...func(*http.Request)) *http.Response {
	t.Helper()
	r, err := http.NewRequestWithContext(context.Background(), method, "http://"+s.listener.Addr().String()+path, strings.NewReader(body))
	if err != nil {
		t.Fatal(err)
	}
	r.Header.Set("Authorization", "Bearer "+s.guard.token)
	for _, change := range alter {
		change(r)
	}
	response, err := http.DefaultClient.Do(r)
	if err != nil {
		t.Fatal(err)
	}
	return response
}

func TestThePageIsServedFromTheBinaryUnderAStrictPolicy(t *testing.T) {
	s := serve(t, fakeCluster)
	response := call(t, s, http.MethodGet, "/?token="+s.guard.token, "")
	defer response.Body.Close()
	if page, _ := io.ReadAll(response.Body); !strings.Contains(string(page), "js/main.js") {
		t.Errorf("the page is %q", page)
	}
	if got := response.Header.Get("Content-Security-Policy"); !strings.HasPrefix(got, "default-src 'none'") || strings.Contains(got, "unsafe") {
		t.Errorf("the policy is %q", got)
	}
}
