// Package apiserver is the Service Catalog's aggregated API server.
//
// It takes from k8s.io/apiserver only what every cluster can support: no flow
// control, admission policies or webhooks, whose informers never sync on a
// cluster that is older than the library. It has no watch cache either: the
// few clients watch etcd directly, so the server starts at once and stays small.
package apiserver

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"

	"github.com/spf13/pflag"
	"k8s.io/apiserver/pkg/registry/generic"
	"k8s.io/apiserver/pkg/storage/storagebackend"
	"k8s.io/client-go/rest"

	"github.com/tsbup/tsbup/internal/catalog/apiserver/etcd"
	"github.com/tsbup/tsbup/internal/catalog/apiserver/registry"
	"github.com/tsbup/tsbup/internal/failure"
)

// Options configures the server.
type Options struct {
	// Address is the host and port to listen on.
	Address string
	// TLSDir holds tls.crt and tls.key, which are reloaded when they change.
	TLSDir string
	// ControllerUser is the one user who may record an instance's class and
	// plan, and whose writes leave userInfo alone.
	ControllerUser string

	// Embedded is the etcd to run, unless EtcdServers names another.
	Embedded    etcd.Config
	EtcdServers []string
	// EtcdTLSDir holds ca.crt, tls.crt and tls.key for EtcdServers.
	EtcdTLSDir string
	EtcdPrefix string
}

// AddFlags binds the options to flags.
func (o *Options) AddFlags(flags *pflag.FlagSet) {
	flags.StringVar(&o.Address, "address", ":8443", "host and port to listen on")
	flags.StringVar(&o.TLSDir, "tls-dir", "", "folder with the serving certificate, as tls.crt and tls.key")
	flags.StringVar(&o.ControllerUser, "controller-user", "system:serviceaccount:service-catalog:catalog-controller", "user name of the catalog's controller")
	flags.StringVar(&o.Embedded.DataDir, "data-dir", "", "folder for the data of the embedded etcd")
	flags.StringVar(&o.Embedded.SocketDir, "socket-dir", "", "folder for the socket of the embedded etcd (default: --data-dir)")
	flags.BoolVar(&o.Embedded.Fsync, "fsync", true, "have the embedded etcd flush each write to disk")
	flags.StringSliceVar(&o.EtcdServers, "etcd-servers", nil, "URLs of an outside etcd, to use in place of the embedded one")
	flags.StringVar(&o.EtcdTLSDir, "etcd-tls-dir", "", "folder with ca.crt, tls.crt and tls.key for --etcd-servers")
	flags.StringVar(&o.EtcdPrefix, "etcd-prefix", "/service-catalog", "prefix of every key in etcd")
}

func (o *Options) validate() error {
	switch {
	case o.TLSDir == "":
		return failure.Usagef("--tls-dir is required")
	case (o.Embedded.DataDir == "") == (len(o.EtcdServers) == 0):
		return failure.Usagef("exactly one of --data-dir and --etcd-servers is required")
	}
	return nil
}

var errEtcdStopped = errors.New("the embedded etcd stopped")

// Run serves until ctx ends.
func (o *Options) Run(ctx context.Context, cluster *rest.Config) error {
	if err := o.validate(); err != nil {
		return err
	}
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)

	storage := registry.Storage{Config: *storagebackend.NewDefaultConfig(o.EtcdPrefix, nil), Open: generic.UndecoratedStorage}
	storage.Transport.ServerList = o.EtcdServers
	if o.EtcdTLSDir != "" {
		storage.Transport.TrustedCAFile = filepath.Join(o.EtcdTLSDir, "ca.crt")
		storage.Transport.CertFile = filepath.Join(o.EtcdTLSDir, "tls.crt")
		storage.Transport.KeyFile = filepath.Join(o.EtcdTLSDir, "tls.key")
	}
	if len(o.EtcdServers) == 0 {
		config := o.Embedded
		config.SocketDir = cmp.Or(config.SocketDir, config.DataDir)
		embedded, err := etcd.Start(ctx, config)
		if err != nil {
			return err
		}
		defer embedded.Stop()
		go func() {
			<-embedded.Stopped()
			cancel(errEtcdStopped)
		}()
		var stop func()
		storage.Open, stop = embedded.Storage()
		defer stop()
	}

	if err := o.serve(ctx, cluster, storage); err != nil {
		return fmt.Errorf("serve the catalog's API: %w", err)
	}
	if err := context.Cause(ctx); errors.Is(err, errEtcdStopped) {
		return err
	}
	return nil
}
