//go:build integration

package operator_test

import (
	"bytes"
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/tsbup/tsbup/apis/servicecatalog/v1beta1"
	templatev1 "github.com/tsbup/tsbup/apis/template/v1"
	"github.com/tsbup/tsbup/apis/tsbup/v1alpha1"
	"github.com/tsbup/tsbup/internal/kube/pki"
	"github.com/tsbup/tsbup/internal/template/library"
	"github.com/tsbup/tsbup/internal/testing/testenv"
)

const starters = "mailpit mariadb memcached mongodb mysql nats pgvector postgresql rabbitmq redis s3 static-site valkey"

func hasClasses(ctx context.Context, want string) error {
	var classes v1beta1.ClusterServiceClassList
	if err := env.Client.List(ctx, &classes); err != nil {
		return err
	}
	var names []string
	for _, class := range classes.Items {
		if !class.Status.RemovedFromBrokerCatalog {
			names = append(names, class.Spec.ExternalName)
		}
	}
	slices.Sort(names)
	if got := strings.Join(names, " "); got != want {
		return fmt.Errorf("the classes are %q, want %q", got, want)
	}
	return nil
}

// wantClasses does not wait: Ready has to mean that they are listed.
func wantClasses(t *testing.T, want string) {
	t.Helper()
	must(t, hasClasses(t.Context(), want))
}

func TestTheBrokerIsDeployedBeforeTheCatalogAndRegisteredAfter(t *testing.T) {
	if c := meta.FindStatusCondition(beforeCatalog.Conditions, v1alpha1.ConditionReady); c.Reason != "CatalogAbsent" {
		t.Errorf("without a catalog, Ready was %+v", c)
	}
	testenv.Eventually(t, ready)
	wantClasses(t, starters)
}

func TestATemplateBecomesAClassWithNoManualRelist(t *testing.T) {
	template := get[templatev1.Template](t, "templates", "redis")
	template.ObjectMeta = metav1.ObjectMeta{Namespace: "openshift", Name: "redis"}
	must(t, env.Client.Create(t.Context(), template))
	testenv.Eventually(t, func(ctx context.Context) error {
		return hasClasses(ctx, strings.Replace(starters, "redis", "redis redis-openshift", 1))
	})
	must(t, env.Client.Delete(t.Context(), template))
	testenv.Eventually(t, func(ctx context.Context) error { return hasClasses(ctx, starters) })
}

func TestAFallbackGivesItsNameToAUsersTemplate(t *testing.T) {
	own := get[templatev1.Template](t, "templates", "redis")
	own.ObjectMeta = metav1.ObjectMeta{Namespace: "openshift", Name: "mysql"}
	must(t, env.Client.Create(t.Context(), own))
	testenv.Eventually(t, func(ctx context.Context) error {
		return hasClasses(ctx, strings.Replace(starters, "mysql", "mysql mysql-templates", 1))
	})
	must(t, env.Client.Delete(t.Context(), own))
	testenv.Eventually(t, func(ctx context.Context) error { return hasClasses(ctx, starters) })
}

func TestAnEditOfTheImageStreamsRelists(t *testing.T) {
	streams := &corev1.ConfigMap{ObjectMeta: metav1.ObjectMeta{Namespace: "openshift", Name: library.StreamsConfigMap}}
	for _, change := range []func() error{
		func() error { return env.Client.Create(t.Context(), streams) },
		func() error {
			streams.Data = map[string]string{"shop": "{}"}
			return env.Client.Update(t.Context(), streams)
		},
		func() error { return env.Client.Delete(t.Context(), streams) },
	} {
		testenv.Eventually(t, ready)
		before := get[v1beta1.ClusterServiceBroker](t, "", name).Spec.RelistRequests
		must(t, change())
		await(t, "", name, func(b *v1beta1.ClusterServiceBroker) bool { return b.Spec.RelistRequests > before })
	}
	testenv.Eventually(t, ready)
}

func TestACertificateNearItsEndIsRenewedAndItsAuthorityReachesTheCatalog(t *testing.T) {
	await(t, name, name+"-tls", func(s *corev1.Secret) bool { return !pki.Due(s.Data, []string{name + "." + name + ".svc"}, time.Now()) })
	usual := get[corev1.Secret](t, name, name+"-tls").Data["ca.crt"]
	for _, bundle := range [][]byte{bytes.Repeat(usual, 2), usual} {
		edit(t, name, name+"-tls", func(s *corev1.Secret) { s.Data["ca.crt"] = bundle })
		await(t, "", name, func(b *v1beta1.ClusterServiceBroker) bool { return bytes.Equal(b.Spec.CABundle, bundle) })
	}
	testenv.Eventually(t, ready)
}

func TestTheBrokerServesAReplacedCertificateWithoutARestart(t *testing.T) {
	env.ReplaceCertificate(t, filepath.Dir(served.CertFile), served.Address)
}

func TestAnEditorUsesAStarterThroughTheCatalog(t *testing.T) {
	namespace := env.Namespace(t)
	env.Grant(t, namespace, "editor", "edit")
	editor := testenv.ClientFor(t, env.User("editor"))
	named := metav1.ObjectMeta{Namespace: namespace, Name: "db"}

	instance := &v1beta1.ServiceInstance{ObjectMeta: named}
	instance.Spec.ClusterServiceClassExternalName = "postgresql"
	binding := &v1beta1.ServiceBinding{ObjectMeta: named}
	binding.Spec.InstanceRef.Name = "db"
	must(t, editor.Create(t.Context(), instance))
	must(t, editor.Create(t.Context(), binding))
	await(t, namespace, "db", func(i *v1beta1.ServiceInstance) bool {
		c := meta.FindStatusCondition(i.Status.Conditions, v1beta1.ConditionReady)
		return c != nil && strings.Contains(c.Message, "waiting for StatefulSet db")
	})

	claim := get[corev1.PersistentVolumeClaim](t, namespace, "db-data")
	claim.Status.Phase = corev1.ClaimBound
	must(t, env.Client.Status().Update(t.Context(), claim))
	server := get[appsv1.StatefulSet](t, namespace, "db")
	server.Status = appsv1.StatefulSetStatus{ObservedGeneration: 1, Replicas: 1, UpdatedReplicas: 1, ReadyReplicas: 1}
	must(t, env.Client.Status().Update(t.Context(), server))

	password := get[corev1.Secret](t, namespace, "db-postgresql").Data["password"]
	uri := fmt.Sprintf("postgresql://app:%s@db.%s.svc:5432/app?sslmode=disable", password, namespace)
	await(t, namespace, "db", func(s *corev1.Secret) bool { return string(s.Data["uri"]) == uri })

	must(t, editor.Delete(t.Context(), binding))
	must(t, editor.Delete(t.Context(), instance))
	awaitGone[v1beta1.ServiceInstance](t, namespace, "db")
	for _, list := range []client.ObjectList{
		&corev1.SecretList{}, &corev1.ServiceList{}, &corev1.PersistentVolumeClaimList{}, &appsv1.StatefulSetList{}, &templatev1.TemplateInstanceList{},
	} {
		must(t, env.Client.List(t.Context(), list, client.InNamespace(namespace)))
		if n := meta.LenList(list); n > 0 {
			t.Errorf("%T still has %d items", list, n)
		}
	}
}
