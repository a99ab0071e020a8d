// Package server is the template broker's server. It speaks the Open Service
// Broker API over TLS to callers that the cluster vouches for, and leaves the
// work to the packages offering and instance.
package server

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"net"
	"net/http"
	"time"

	"github.com/spf13/pflag"
	"golang.org/x/sync/errgroup"
	"k8s.io/client-go/rest"
	"k8s.io/klog/v2"
	"sigs.k8s.io/controller-runtime/pkg/certwatcher"

	"github.com/tsbup/tsbup/internal/templatebroker/config"
)

const (
	readTimeout  = 30 * time.Second
	idleTimeout  = 2 * time.Minute
	drainTimeout = 5 * time.Second
)

// Options configures the broker.
type Options struct {
	// ConfigFile is a TemplateServiceBrokerConfig.
	ConfigFile        string
	CertFile, KeyFile string
	Address           string
}

// AddFlags binds the options to flags.
func (o *Options) AddFlags(flags *pflag.FlagSet) {
	flags.StringVar(&o.ConfigFile, "config", "", "TemplateServiceBrokerConfig file")
	flags.StringVar(&o.CertFile, "tls-cert-file", "", "serving certificate, read again when it changes")
	flags.StringVar(&o.KeyFile, "tls-private-key-file", "", "key of the serving certificate")
	flags.StringVar(&o.Address, "address", fmt.Sprintf(":%d", config.Port), "address to listen on")
}

// Run serves until ctx ends, and then lets the requests under way finish.
func (o *Options) Run(ctx context.Context, cluster *rest.Config) error {
	settings, err := config.Load(o.ConfigFile)
	if err != nil {
		return err
	}
	certificate, err := certwatcher.New(o.CertFile, o.KeyFile)
	if err != nil {
		return fmt.Errorf("load the serving certificate: %w", err)
	}
	handler, err := newHandler(ctx, cluster, settings)
	if err != nil {
		return fmt.Errorf("connect to the cluster: %w", err)
	}
	listener, err := net.Listen("tcp", o.Address)
	if err != nil {
		return err
	}
	server := &http.Server{
		Handler:     handler,
		TLSConfig:   &tls.Config{MinVersion: tls.VersionTLS12, GetCertificate: certificate.GetCertificate},
		ReadTimeout: readTimeout,
		IdleTimeout: idleTimeout,
	}
	klog.FromContext(ctx).Info("Serving", "address", listener.Addr(), "templateNamespaces", settings.TemplateNamespaces)

	group, ctx := errgroup.WithContext(ctx)
	group.Go(func() error { return certificate.Start(ctx) })
	group.Go(func() error {
		if err := server.ServeTLS(listener, "", ""); !errors.Is(err, http.ErrServerClosed) {
			return err
		}
		return nil
	})
	group.Go(func() error {
		<-ctx.Done()
		drain, cancel := context.WithTimeout(context.WithoutCancel(ctx), drainTimeout)
		defer cancel()
		if server.Shutdown(drain) != nil {
			return server.Close()
		}
		return nil
	})
	return group.Wait()
}
