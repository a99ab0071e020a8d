package component

import (
	"context"
	"sync/atomic"
	"testing"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/client/fake"
	"sigs.k8s.io/controller-runtime/pkg/client/interceptor"

	tsbupv1alpha1 "github.com/tsbup/tsbup/apis/tsbup/v1alpha1"
	"github.com/tsbup/tsbup/internal/kube"
	"github.com/tsbup/tsbup/internal/kube/ready"
	brokeroperator "github.com/tsbup/tsbup/internal/templatebroker/operator"
)

// impatient gives up at the first reason to wait.
type impatient context.CancelFunc

func (giveUp impatient) Progress(string) { giveUp() }
func (impatient) Warning(string)         {}

func TestTheBrokerIsDeployedEarlyOnlyAsTheOperatorWouldAndOnceThatHasANode(t *testing.T) {
	server := []tsbupv1alpha1.Component{tsbupv1alpha1.ComponentServer}
	for name, test := range map[string]struct {
		node       string
		components []tsbupv1alpha1.Component
		set        []string
		want       bool
	}{
		"usually":             {"a", server, nil, true},
		"no node yet":         {"", server, nil, false},
		"no server is wanted": {"a", nil, nil, false},
		"another image":       {"a", server, []string{Broker + ".image=mine:1"}, false},
	} {
		api := fake.NewClientBuilder().WithScheme(kube.Scheme()).WithObjects(
			&corev1.Pod{ObjectMeta: metav1.ObjectMeta{Namespace: Broker, Name: operator}, Spec: corev1.PodSpec{NodeName: test.node}},
			&tsbupv1alpha1.TemplateBroker{ObjectMeta: metav1.ObjectMeta{Name: Broker}, Spec: tsbupv1alpha1.TemplateBrokerSpec{Components: test.components}},
		).Build()
		ctx, cancel := context.WithCancel(t.Context())
		waited := deployBrokerEarly(ctx, &Cluster{Client: api, Workloads: ready.Workloads{Client: api}}, Settings{Image: "ours:1", Set: test.set}, impatient(cancel)) != nil
		cancel()

		var daemons appsv1.DaemonSet
		err := api.Get(t.Context(), client.ObjectKey{Namespace: Broker, Name: Broker}, &daemons)
		if deployed := err == nil && daemons.Spec.Template.Spec.Containers[0].Image == "ours:1"; deployed != test.want || waited != (test.node == "") {
			t.Errorf("%s: deployed is %v, and waited %v", name, deployed, waited)
		}
	}
}

func TestAReportWaitsOutARelistAndNoFailure(t *testing.T) {
	component := Component{usable: func(c *Cluster) []ready.Check { return []ready.Check{c.brokerCondition(tsbupv1alpha1.ConditionReady)} }}
	for reason, wantReady := range map[string]bool{brokeroperator.ReasonListing: true, "ListFailed": false} {
		var asked atomic.Bool
		api := fake.NewClientBuilder().WithScheme(kube.Scheme()).WithInterceptorFuncs(interceptor.Funcs{
			Get: func(_ context.Context, _ client.WithWatch, _ client.ObjectKey, obj client.Object, _ ...client.GetOption) error {
				condition := metav1.Condition{Type: tsbupv1alpha1.ConditionReady, Status: metav1.ConditionTrue}
				if !asked.Swap(true) {
					condition.Status, condition.Reason = metav1.ConditionFalse, reason
				}
				obj.(*tsbupv1alpha1.TemplateBroker).Status.Conditions = []metav1.Condition{condition}
				return nil
			},
		}).Build()
		if err := (&Cluster{Client: api}).Report(t.Context(), component); (err == nil) != wantReady {
			t.Errorf("%s: got %v", reason, err)
		}
	}
}
