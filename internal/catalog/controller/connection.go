package controller

import (
	"context"
	"fmt"
	"strings"
	"sync"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/tsbup/tsbup/apis/servicecatalog/v1beta1"
	"github.com/tsbup/tsbup/internal/osb"
)

// maxCallsPerBroker limits the calls about instances and bindings that one broker has at once.
const maxCallsPerBroker = 16

// connections holds a connection for each broker, by its key.
type connections struct{ sync.Map }

func (all *connections) to(broker v1beta1.Broker) *connection {
	stored, _ := all.LoadOrStore(client.ObjectKeyFromObject(broker), &connection{waiting: map[types.UID]func(){}})
	return stored.(*connection)
}

// connection is the client for one broker, and the slots for calls to it.
type connection struct {
	mu sync.Mutex
	session
	// version is that of the broker's spec and Secret from which the session was made.
	version sessionVersion

	calls   int
	waiting map[types.UID]func()
}

// session is a client, and the credentials that must not show in what the broker says.
type session struct {
	*osb.Client
	secrets []string
}

type sessionVersion struct {
	broker     types.UID
	generation int64
	secret     string
}

// acquire takes a slot for an object. If none is free, wake is called when one may be.
func (conn *connection) acquire(uid types.UID, wake func()) bool {
	conn.mu.Lock()
	defer conn.mu.Unlock()
	if conn.calls >= maxCallsPerBroker {
		conn.waiting[uid] = wake
		return false
	}
	delete(conn.waiting, uid)
	conn.calls++
	return true
}

// release frees a slot. It wakes one object for each free slot, since some may have lost interest.
func (conn *connection) release() {
	conn.mu.Lock()
	defer conn.mu.Unlock()
	conn.calls--
	free := maxCallsPerBroker - conn.calls
	for uid, wake := range conn.waiting {
		if free--; free < 0 {
			break
		}
		delete(conn.waiting, uid)
		wake()
	}
}

// connect returns a session with the broker's present settings and credentials.
//
// A namespace's deletion takes its Secrets along with its instances. For
// cleaning up, the credentials that were last known therefore still serve.
func (c *catalog) connect(ctx context.Context, broker v1beta1.Broker, cleaningUp bool) (session, error) {
	conn := c.connections.to(broker)
	conn.mu.Lock()
	last, lastVersion := conn.session, conn.version
	conn.mu.Unlock()

	version := sessionVersion{broker: broker.GetUID(), generation: broker.GetGeneration()}
	ref, _ := authSecret(broker)
	if ref != nil {
		version.secret = c.secretMetadata(ctx, client.ObjectKey(*ref)).ResourceVersion
	}
	secretGone := ref != nil && version.secret == ""
	if version == lastVersion && !secretGone || cleaningUp && secretGone && version.broker == lastVersion.broker {
		return last, nil
	}

	config, err := c.brokerConfig(ctx, broker)
	if err != nil {
		return session{}, err
	}
	conn.mu.Lock()
	defer conn.mu.Unlock()
	// A mere relist request keeps the open connections, and the protocol version that was found.
	if conn.Client == nil || conn.Config() != config {
		fresh, err := osb.NewClient(config)
		if err != nil {
			return session{}, blocked(v1beta1.ReasonErrorFetchingCatalog, "%v", err)
		}
		conn.session = session{fresh, []string{config.Password, config.Token}}
	}
	conn.version = version
	return conn.session, nil
}

func (c *catalog) brokerConfig(ctx context.Context, broker v1beta1.Broker) (osb.Config, error) {
	spec := broker.BrokerSpec()
	config := osb.Config{URL: spec.URL, CABundle: string(spec.CABundle), InsecureSkipTLSVerify: spec.InsecureSkipTLSVerify, Timeout: c.requestTimeout}
	ref, bearer := authSecret(broker)
	if ref == nil {
		return config, nil
	}
	data, err := c.secretData(ctx, client.ObjectKey(*ref), v1beta1.ReasonErrorGettingAuthCredentials)
	if err != nil {
		return config, err
	}
	needed := []string{"username", "password"}
	if bearer {
		// A token read from a file ends in a newline, which no header may hold.
		needed, config.Token = []string{"token"}, strings.TrimSpace(string(data["token"]))
	} else {
		config.Username, config.Password = string(data["username"]), string(data["password"])
	}
	for _, key := range needed {
		if len(data[key]) == 0 {
			return config, blocked(v1beta1.ReasonErrorGettingAuthCredentials, "the Secret %s has no key %q", client.ObjectKey(*ref), key)
		}
	}
	return config, nil
}

// authSecret returns the Secret that holds a broker's credentials, or nil.
func authSecret(broker v1beta1.Broker) (ref *v1beta1.ObjectReference, isBearer bool) {
	basic, bearer := broker.AuthSecrets()
	if bearer != nil {
		return bearer, true
	}
	return basic, false
}

// secretData reads a Secret. If it is absent, that is a [blockedError] with the given reason.
func (c *catalog) secretData(ctx context.Context, key client.ObjectKey, reason string) (map[string][]byte, error) {
	var secret corev1.Secret
	switch err := c.api.Get(ctx, key, &secret); {
	case apierrors.IsNotFound(err):
		return nil, blocked(reason, "there is no Secret %s", key)
	case err != nil:
		return nil, fmt.Errorf("read Secret %s: %w", key, err)
	}
	return secret.Data, nil
}

// secretMetadata returns what the cache knows of a Secret, which is nothing if it is absent or very new.
func (c *catalog) secretMetadata(ctx context.Context, key client.ObjectKey) *metav1.PartialObjectMetadata {
	secret := &metav1.PartialObjectMetadata{TypeMeta: metav1.TypeMeta{APIVersion: "v1", Kind: "Secret"}}
	_ = c.cache.Get(ctx, key, secret) // An error leaves it empty.
	return secret
}
