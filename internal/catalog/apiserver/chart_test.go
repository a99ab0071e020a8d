//go:build integration

package apiserver_test

import (
	"crypto/x509"
	"slices"
	"testing"

	"github.com/spf13/pflag"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/client-go/util/cert"
	apiregistrationv1 "k8s.io/kube-aggregator/pkg/apis/apiregistration/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/tsbup/tsbup/internal/catalog/apiserver"
	"github.com/tsbup/tsbup/internal/kube"
	"github.com/tsbup/tsbup/internal/testing/testenv"
)

// rendered returns the chart's objects of one type.
func rendered[T client.Object](s *scene, objects []*unstructured.Unstructured) []T {
	var typed []T
	for _, object := range objects {
		made, err := kube.Scheme().New(object.GroupVersionKind())
		s.ok(err)
		if made, ok := made.(T); ok {
			s.ok(runtime.DefaultUnstructuredConverter.FromUnstructuredWithValidation(object.Object, made, true))
			typed = append(typed, made)
		}
	}
	return typed
}

func (s *scene) render(values ...string) []*unstructured.Unstructured {
	objects, err := testenv.Render(s.Context(), "service-catalog", values...)
	s.ok(err)
	return objects
}

func TestTheChartConfiguresEachKindOfStorage(t *testing.T) {
	for name, c := range map[string]struct {
		values            []string
		claims, elections int
		etcdServers       []string
	}{
		"a claim":              {claims: 1},
		"a folder on the node": {values: []string{"storage.hostPath=/var/lib/catalog"}},
		"an outside etcd": {
			values:    []string{"etcd.servers={https://a:2379,https://b:2379}", "etcd.tlsSecret=etcd", "replicas=2"},
			elections: 1, etcdServers: []string{"https://a:2379", "https://b:2379"},
		},
	} {
		t.Run(name, func(t *testing.T) {
			s := newScene(t)
			objects := s.render(append(c.values, "certificates.create=false", "apiServices.create=false")...)
			s.equal(len(rendered[*corev1.PersistentVolumeClaim](s, objects)), c.claims)
			s.kubectl("", "label", "namespace", s.namespace, "pod-security.kubernetes.io/enforce=restricted")
			s.ok(env.Client.Create(t.Context(), &corev1.ServiceAccount{ObjectMeta: s.meta("account")}))

			var options apiserver.Options
			var elections int
			for _, deployment := range rendered[*appsv1.Deployment](s, objects) {
				s.ok(env.Client.Create(t.Context(), deployment.DeepCopy(), client.DryRunAll))
				pod := &corev1.Pod{ObjectMeta: s.meta("pod"), Spec: deployment.Spec.Template.Spec}
				pod.Spec.ServiceAccountName = "account"
				for i, volume := range pod.Spec.Volumes {
					if volume.HostPath != nil { // The one exception to the restricted standard.
						pod.Spec.Volumes[i].VolumeSource = corev1.VolumeSource{EmptyDir: &corev1.EmptyDirVolumeSource{}}
					}
				}
				s.ok(env.Client.Create(t.Context(), pod, client.DryRunAll))

				container := pod.Spec.Containers[0]
				s.equal(*container.SecurityContext.ReadOnlyRootFilesystem, true)
				if slices.Contains(container.Args, "--leader-elect") {
					elections++
				}
				if deployment.Name == "catalog-apiserver" {
					flags := pflag.NewFlagSet("", pflag.ContinueOnError)
					flags.Int("v", 0, "")
					options.AddFlags(flags)
					s.ok(flags.Parse(container.Args))
				}
			}
			s.equal(elections, c.elections)
			s.equal(options.EtcdServers, c.etcdServers)
			s.equal(options.Embedded.DataDir == "", c.etcdServers != nil)
			s.equal(options.ControllerUser, catalog.Options.ControllerUser)
		})
	}
}

func TestTheChartRefusesReplicasOfTheEmbeddedEtcd(t *testing.T) {
	_, err := testenv.Render(t.Context(), "service-catalog", "replicas=2", "certificates.create=false", "apiServices.create=false")
	newScene(t).refused(err, "need an outside etcd")
}

func TestTheChartsOwnCertificateSuitsEachAPIService(t *testing.T) {
	s := newScene(t)
	objects := s.render("apiServices.versions.v1alpha1.service.name=names")
	serving, err := cert.ParseCertsPEM(rendered[*corev1.Secret](s, objects)[0].Data["tls.crt"])
	s.ok(err)
	var hosts []string
	for _, api := range rendered[*apiregistrationv1.APIService](s, objects) {
		roots, err := cert.NewPoolFromBytes(api.Spec.CABundle)
		s.ok(err)
		host := api.Spec.Service.Name + "." + api.Spec.Service.Namespace + ".svc"
		_, err = serving[0].Verify(x509.VerifyOptions{Roots: roots, DNSName: host})
		s.ok(err)
		hosts = append(hosts, host)
	}
	s.equal(hosts, []string{"names.service-catalog.svc", "catalog-apiserver.service-catalog.svc"})
}
