// Package services is the client library for the catalog: it finds classes by
// the names that people use, orders and binds instances, registers brokers, and
// waits for the results. It knows nothing of terminals or browsers, so the CLI,
// the console and the project file all behave alike.
package services

import (
	"context"
	"errors"
	"fmt"
	"net"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/client-go/discovery"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/client/apiutil"

	"github.com/tsbup/tsbup/internal/failure"
	"github.com/tsbup/tsbup/internal/kube"
)

// Client works on one cluster, in one namespace. Once its fields are set, it is
// safe for concurrent use. Whatever waits does so until its context ends.
type Client struct {
	Kube client.WithWatch
	// Namespace holds the instances and bindings. For lists, empty means all.
	Namespace string
	// Scope limits which brokers, classes and plans are seen.
	Scope Scope
	// NoWait makes changes return as soon as the cluster has accepted them.
	NoWait bool
	// ShowSecrets leaves in results the parameter values that are otherwise [Hidden].
	ShowSecrets bool

	// OnProgress, if set, hears each new thing that a wait is waiting for.
	OnProgress func(Progress)
	// LoadImages, if set, is given an instance's images before it is ordered.
	LoadImages func(ctx context.Context, images []string) error
	// ReserveVolumes, if set as well, is given the claims that a new instance will make.
	ReserveVolumes func(ctx context.Context, claims ...corev1.PersistentVolumeClaim) error
}

// Scope tells cluster-wide brokers, classes and plans from those of a namespace.
type Scope string

// The values of [Scope]. Where both scopes have a name, AnyScope means the cluster's.
const (
	AnyScope       Scope = ""
	ClusterScope   Scope = "cluster"
	NamespaceScope Scope = "namespace"
)

// Progress is news of a wait. Its message may come from a broker or a pod.
type Progress struct {
	// Kind is "instance", "binding" or "broker".
	Kind, Name, Message string
}

// New returns a client for the cluster. It makes no request.
func New(config *rest.Config, namespace string) (*Client, error) {
	cluster, err := kube.NewClient(config)
	if err != nil {
		return nil, fmt.Errorf("connect to the cluster: %w", err)
	}
	return &Client{Kube: cluster, Namespace: namespace}, nil
}

// In returns a copy of c that works in another namespace.
func (c *Client) In(namespace string) *Client {
	other := *c
	other.Namespace = namespace
	return &other
}

// scopes returns where to look for brokers, classes and plans, with "" for the cluster.
func (c *Client) scopes() []string {
	switch {
	case c.Scope == ClusterScope || c.Namespace == "":
		return []string{""}
	case c.Scope == NamespaceScope:
		return []string{c.Namespace}
	}
	return []string{"", c.Namespace}
}

func (c *Client) report(kind, name, message string) {
	if c.OnProgress != nil {
		c.OnProgress(Progress{kind, name, message})
	}
}

// Explain puts in plain words, with the next step, the errors that any call can
// meet: the cluster or its catalog is not there, or it finds a request invalid.
func Explain(err error) error {
	var (
		network      *net.OpError
		undiscovered *apiutil.ErrResourceDiscoveryFailed
		stale        discovery.StaleGroupVersionError
	)
	switch {
	case errors.Is(err, context.Canceled):
		return err
	case errors.As(err, &network):
		return failure.Hint(fmt.Errorf("the cluster does not answer: %w", network), "if it is stopped, start it with: tsbup start")
	case meta.IsNoMatchError(err):
		return failure.Hint(errors.New("the cluster serves no service catalog"), "install or repair it with: tsbup start --enable service-catalog")
	case apierrors.IsServiceUnavailable(err), errors.As(err, &undiscovered), errors.As(err, &stale):
		return failure.Hint(errors.New("the service catalog is not answering"), "see why with: tsbup status")
	case apierrors.IsInvalid(err):
		return failure.Usage(err)
	}
	return err
}
