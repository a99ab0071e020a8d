package forward

import (
	"encoding/json"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"testing"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/intstr"
	"k8s.io/client-go/rest"
)

// forwarderTo returns a forwarder to an API server that has the Service "web" in front of the pods.
func forwarderTo(t *testing.T, pods ...corev1.Pod) *Forwarder {
	t.Helper()
	return forwarderWith(t, http.NewServeMux(), pods...)
}

// forwarderWith is [forwarderTo] for a server that has the routes of mux too.
func forwarderWith(t *testing.T, mux *http.ServeMux, pods ...corev1.Pod) *Forwarder {
	t.Helper()
	for path, object := range map[string]any{
		"services/web": corev1.Service{Spec: corev1.ServiceSpec{
			Selector: map[string]string{"app": "web"},
			Ports:    []corev1.ServicePort{{Port: 80, Protocol: corev1.ProtocolTCP, TargetPort: intstr.FromString("http")}},
		}},
		"pods": corev1.PodList{Items: pods},
	} {
		mux.HandleFunc("/api/v1/namespaces/shop/"+path, func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Content-Type", "application/json")
			_ = json.NewEncoder(w).Encode(object)
		})
	}
	server := httptest.NewServer(mux)
	t.Cleanup(server.Close)
	f, err := New(&rest.Config{Host: server.URL, QPS: -1})
	if err != nil {
		t.Fatal(err)
	}
	return f
}

func webPod(name string, port int32, ready corev1.ConditionStatus, deleted *metav1.Time) corev1.Pod {
	return corev1.Pod{
		ObjectMeta: metav1.ObjectMeta{Name: name, Namespace: "shop", DeletionTimestamp: deleted},
		Spec:       corev1.PodSpec{Hostname: name, Containers: []corev1.Container{{Ports: []corev1.ContainerPort{{Name: "http", ContainerPort: port}}}}},
		Status:     corev1.PodStatus{Conditions: []corev1.PodCondition{{Type: corev1.PodReady, Status: ready}}},
	}
}

func TestOnlyAPodThatIsReadyAndStayingIsPicked(t *testing.T) {
	f := forwarderTo(t,
		webPod("leaving", 8080, corev1.ConditionTrue, new(metav1.Now())),
		webPod("starting", 8081, corev1.ConditionFalse, nil),
		webPod("serving", 8082, corev1.ConditionTrue, nil))
	pod, port, err := f.pickPod(t.Context(), Target{Namespace: "shop", Service: "web", Port: 80})
	if err != nil || pod.Name != "serving" || port != 8082 {
		t.Errorf("got %v, port %d, %v", pod, port, err)
	}
}

func TestATargetThatNamesAPodGetsThatPodOrNone(t *testing.T) {
	f := forwarderTo(t,
		webPod("web-0", 8080, corev1.ConditionTrue, nil),
		webPod("web-1", 8080, corev1.ConditionTrue, nil),
		webPod("web-2", 8080, corev1.ConditionFalse, nil))
	target := Target{Namespace: "shop", Service: "web", Port: 80, Pod: "web-1"}
	if pod, _, err := f.pickPod(t.Context(), target); err != nil || pod.Name != "web-1" {
		t.Errorf("got %v, %v", pod, err)
	}
	target.Pod = "web-2"
	if pod, _, err := f.pickPod(t.Context(), target); err == nil {
		t.Errorf("got %s in place of a pod that is not ready", pod.Name)
	}
}

func TestAConnectionToAServiceThatIsGoneIsClosedAndReported(t *testing.T) {
	f, reported := forwarderTo(t), make(chan error, 1)
	f.OnError = func(_ Target, err error) { reported <- err }
	set, gone := f.NewSet(t.Context()), Target{Namespace: "shop", Service: "gone", Port: 80}
	defer set.Close()
	if err := set.Add(gone, 0); err != nil {
		t.Fatal(err)
	}
	for range 2 {
		conn, err := net.DialTCP("tcp", nil, &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1), Port: set.Port(gone)})
		if err != nil {
			t.Fatal(err)
		}
		defer conn.Close()
		if _, err := io.ReadAll(conn); err != nil {
			t.Fatal(err)
		}
		if err := <-reported; !apierrors.IsNotFound(err) {
			t.Errorf("got %v", err)
		}
	}
}
