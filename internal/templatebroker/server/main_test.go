//go:build integration

package server

import (
	"context"
	"net/http"
	"testing"

	storagev1 "k8s.io/api/storage/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/rest"

	"github.com/tsbup/tsbup/internal/template/library"
	"github.com/tsbup/tsbup/internal/templatebroker/config"
	"github.com/tsbup/tsbup/internal/testing/testcap"
	"github.com/tsbup/tsbup/internal/testing/testenv"
)

const release = "template-service-broker"

var (
	env *testenv.Env
	// account is the broker's own, and platformToken the catalog's.
	account       *rest.Config
	platformToken string
	// pods are two brokers that share nothing but the cluster.
	pods [2]http.Handler
)

func settings(namespaces ...string) config.Config {
	return config.Config{TemplateNamespaces: namespaces}
}

func TestMain(m *testing.M) {
	if testcap.InChild() {
		m.Run()
		return
	}
	testenv.Main(m, func(ctx context.Context, e *testenv.Env) (err error) {
		env = e
		if err := env.Install(ctx, release); err != nil {
			return err
		}
		if account, err = env.Pod(ctx, release, release); err != nil {
			return err
		}
		caller, err := env.ServiceAccount(ctx, release, release+"-client")
		if err != nil {
			return err
		}
		platformToken = caller.BearerToken

		bundle, err := library.Load(ctx, []string{"testdata/templates.yaml"}, nil)
		if err != nil {
			return err
		}
		for _, t := range bundle.Templates {
			t.Namespace = "templates"
			if err := env.Client.Create(ctx, t); err != nil {
				return err
			}
		}
		for i := range pods {
			if pods[i], err = newHandler(ctx, account, settings("templates")); err != nil {
				return err
			}
		}
		return env.Client.Create(ctx, &storagev1.StorageClass{
			ObjectMeta:        metav1.ObjectMeta{Name: "on-first-use"},
			Provisioner:       "example.com/none",
			VolumeBindingMode: new(storagev1.VolumeBindingWaitForFirstConsumer),
		})
	})
}
