package ingress

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"os"
	"path/filepath"

	"github.com/spf13/pflag"
	corev1 "k8s.io/api/core/v1"
	networkingv1 "k8s.io/api/networking/v1"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/util/workqueue"
	"sigs.k8s.io/controller-runtime/pkg/builder"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/handler"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	metricsserver "sigs.k8s.io/controller-runtime/pkg/metrics/server"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"
	"sigs.k8s.io/controller-runtime/pkg/source"

	"github.com/tsbup/tsbup/internal/kube"
	"github.com/tsbup/tsbup/internal/kube/pki"
)

// Options configures the controller that runs beside Traefik.
type Options struct {
	AuthorityDir  string
	TraefikFile   string
	TraefikURL    string
	LoadBalancers bool
	HealthAddress string
}

// AddFlags binds the options to flags.
func (o *Options) AddFlags(flags *pflag.FlagSet) {
	flags.StringVar(&o.AuthorityDir, "authority-dir", "", "folder with the tls.crt and tls.key of the authority that signs")
	flags.StringVar(&o.TraefikFile, "traefik-file", "", "file to write for Traefik's file provider")
	flags.StringVar(&o.TraefikURL, "traefik-url", "", "URL at which Traefik reaches its own HTTP entry point")
	flags.BoolVar(&o.LoadBalancers, "load-balancers", true, "give an address to Services of type LoadBalancer")
	flags.StringVar(&o.HealthAddress, "health-address", "", "address to serve /readyz on")
}

// Run follows the cluster's Ingresses and Services until ctx ends.
func (o *Options) Run(ctx context.Context, cluster *rest.Config) error {
	authority, err := o.readAuthority()
	if err != nil {
		return fmt.Errorf("read the authority: %w", err)
	}
	mgr, err := manager.New(cluster, manager.Options{
		Scheme:                 kube.Scheme(),
		Metrics:                metricsserver.Options{BindAddress: "0"},
		HealthProbeBindAddress: o.HealthAddress,
	})
	if err != nil {
		return fmt.Errorf("create manager: %w", err)
	}
	err = addHosts(mgr, &hostsReconciler{client: mgr.GetClient(), authority: authority, file: o.TraefikFile, traefikURL: o.TraefikURL})
	if err == nil && o.LoadBalancers {
		err = builder.ControllerManagedBy(mgr).For(&corev1.Service{}).
			Complete(reconcile.AsReconciler[*corev1.Service](mgr.GetClient(), loadBalancerReconciler{mgr.GetClient()}))
	}
	if err != nil {
		return fmt.Errorf("create controller: %w", err)
	}
	return mgr.Start(ctx)
}

func (o *Options) readAuthority() (_ *pki.Authority, err error) {
	data := map[string][]byte{}
	for _, key := range []string{corev1.TLSCertKey, corev1.TLSPrivateKeyKey} {
		if data[key], err = os.ReadFile(filepath.Join(o.AuthorityDir, key)); err != nil {
			return nil, err
		}
	}
	return pki.ParseAuthority(data)
}

// addHosts has one request stand for the one file, which is written even if there is no Ingress.
func addHosts(mgr manager.Manager, r *hostsReconciler) error {
	onChange := handler.EnqueueRequestsFromMapFunc(func(context.Context, client.Object) []reconcile.Request { return []reconcile.Request{{}} })
	atStart := source.Func(func(_ context.Context, queue workqueue.TypedRateLimitingInterface[reconcile.Request]) error {
		queue.Add(reconcile.Request{})
		return nil
	})
	if err := builder.ControllerManagedBy(mgr).Named("hosts").Watches(&networkingv1.Ingress{}, onChange).WatchesRawSource(atStart).Complete(r); err != nil {
		return err
	}
	return mgr.AddReadyzCheck("hosts", func(*http.Request) error {
		if !r.written.Load() {
			return errors.New("the file for Traefik has not been written yet")
		}
		return nil
	})
}
