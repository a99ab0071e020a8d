// Package controller is the Service Catalog's controller. It turns brokers'
// catalogs into classes, plans and names, and instances and bindings into
// calls to brokers.
//
// This package observes and acts. What to do is decided by the packages below
// it, which know no cluster: operation, relist, parameters and credentials.
package controller

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"time"

	"github.com/spf13/pflag"
	utilcache "k8s.io/apimachinery/pkg/util/cache"
	"k8s.io/client-go/rest"
	"k8s.io/klog/v2"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/config"
	"sigs.k8s.io/controller-runtime/pkg/healthz"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	metrics "sigs.k8s.io/controller-runtime/pkg/metrics/server"

	"github.com/tsbup/tsbup/internal/kube"
	"github.com/tsbup/tsbup/internal/osb"
)

// name is the controller's name in events and in the election.
const name = "catalog-controller"

const (
	defaultOperationTimeout = 24 * time.Hour
	defaultRelistInterval   = 24 * time.Hour
)

// Options configures the controller. The zero value has the default time-outs, no election and no probes.
type Options struct {
	// RequestTimeout bounds one call to a broker.
	RequestTimeout time.Duration
	// OperationTimeout bounds the retries of a request, and the polling of an operation.
	OperationTimeout time.Duration
	// RelistInterval is for brokers that set no relistDuration.
	RelistInterval time.Duration
	// LeaderElect makes replicas take turns, by a Lease in LeaderElectNamespace or else the pod's own.
	LeaderElect          bool
	LeaderElectNamespace string
	// HealthAddress is where /healthz and /readyz are served.
	HealthAddress string
	// CertificateNamespace, if set, has the API server's TLS Secret, which is then renewed before it expires.
	CertificateNamespace string
	// CatalogHost, if set, is where the catalog's API server can be called without the cluster's.
	CatalogHost string
}

// AddFlags binds the options to flags.
func (o *Options) AddFlags(flags *pflag.FlagSet) {
	flags.DurationVar(&o.RequestTimeout, "request-timeout", osb.DefaultTimeout, "how long to wait for a broker's answer")
	flags.DurationVar(&o.OperationTimeout, "operation-timeout", defaultOperationTimeout, "how long to retry or poll a provision, update or bind")
	flags.DurationVar(&o.RelistInterval, "relist-interval", defaultRelistInterval, "how often to fetch the catalog of a broker that sets no relistDuration")
	flags.BoolVar(&o.LeaderElect, "leader-elect", false, "elect one of several replicas to do the work")
	flags.StringVar(&o.LeaderElectNamespace, "leader-elect-namespace", "", "namespace of the election's Lease (default: the pod's)")
	flags.StringVar(&o.HealthAddress, "health-address", ":8081", "address of /healthz and /readyz")
	flags.StringVar(&o.CertificateNamespace, "certificate-namespace", "", "namespace of the Secret "+certificateSecret+", to renew it before it expires")
	flags.StringVar(&o.CatalogHost, "catalog-host", "", "host[:port] of the catalog's API server, to call it directly while that works")
}

// Run works until ctx ends. It may start before the catalog's API is served.
func (o *Options) Run(ctx context.Context, cluster *rest.Config) error {
	mgr, err := o.newManager(ctx, cluster)
	if err == nil {
		err = o.addControllers(ctx, mgr)
	}
	if err != nil {
		return fmt.Errorf("set up the catalog controller: %w", err)
	}
	return mgr.Start(ctx)
}

func (o *Options) newManager(ctx context.Context, cluster *rest.Config) (manager.Manager, error) {
	cache, err := cacheOptions(cluster)
	if err != nil {
		return nil, err
	}
	mgr, err := manager.New(cluster, manager.Options{
		Scheme:                        kube.Scheme(),
		Logger:                        klog.FromContext(ctx),
		MapperProvider:                knownKinds,
		Cache:                         cache,
		NewClient:                     o.liveClient(ctx),
		Controller:                    config.Controller{SkipNameValidation: new(true)},
		Metrics:                       metrics.Options{BindAddress: "0"},
		HealthProbeBindAddress:        o.HealthAddress,
		LeaderElection:                o.LeaderElect,
		LeaderElectionID:              name,
		LeaderElectionNamespace:       o.LeaderElectNamespace,
		LeaderElectionReleaseOnCancel: true,
	})
	if err != nil {
		return nil, err
	}
	return mgr, errors.Join(mgr.AddHealthzCheck("ping", healthz.Ping), mgr.AddReadyzCheck("ping", healthz.Ping))
}

// liveClient makes a client that reads no cache, and that works until ctx ends.
func (o *Options) liveClient(ctx context.Context) client.NewClientFunc {
	return func(cluster *rest.Config, options client.Options) (client.Client, error) {
		options.Cache = nil
		if o.CatalogHost == "" {
			return client.New(cluster, options)
		}
		transport := newDirectTransport(options.HTTPClient.Transport, o.CatalogHost)
		options.HTTPClient = &http.Client{Transport: transport}
		api, err := client.New(cluster, options)
		if err == nil {
			go transport.maintain(ctx, cluster, api)
		}
		return api, err
	}
}

func (o *Options) addControllers(ctx context.Context, mgr manager.Manager) error {
	c := &catalog{
		cache:            mgr.GetCache(),
		api:              mgr.GetClient(),
		recorder:         newRecorder(mgr.GetEventRecorder(name)),
		requestTimeout:   cmp.Or(o.RequestTimeout, osb.DefaultTimeout),
		operationTimeout: cmp.Or(o.OperationTimeout, defaultOperationTimeout),
		relistInterval:   cmp.Or(o.RelistInterval, defaultRelistInterval),
		namespaceUIDs:    utilcache.NewExpiring(),
		secretChecks:     kube.NewLimiters(time.Second),
	}
	return errors.Join(
		indexDependencies(ctx, mgr.GetCache()),
		c.watchBrokers(mgr),
		c.watchEntries(ctx, mgr),
		c.watchNames(mgr),
		c.watchInstances(mgr),
		c.watchBindings(mgr),
		o.keepCertificate(mgr),
	)
}
