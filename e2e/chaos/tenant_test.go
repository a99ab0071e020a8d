//go:build e2e

package chaos

import (
	"context"
	"errors"
	"fmt"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/util/wait"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/tsbup/tsbup/e2e/harness"
)

// tenant takes one instance through its life again and again, as a patient user would.
type tenant struct {
	cluster  harness.Cluster
	api      client.Client
	name     string
	password string // Of the present instance; empty when there is none.
}

// A stage is one thing that a tenant asks for, and waits to see done.
type stage func(*tenant, context.Context) error

// life binds twice, so that a password that changed in between is seen. It ends
// with an order that is withdrawn while the broker may be in the middle of it.
var life = []stage{(*tenant).provision, (*tenant).unbind, (*tenant).bind, (*tenant).unbind, (*tenant).deprovision, (*tenant).withdraw}

func (t *tenant) provision(ctx context.Context) error {
	if err := t.create(ctx, t.cluster.Instance("vault", t.name)); err != nil {
		return err
	}
	return t.bind(ctx)
}

func (t *tenant) bind(ctx context.Context) error {
	if err := t.create(ctx, t.cluster.Binding(t.name)); err != nil {
		return err
	}
	var secret corev1.Secret
	err := persist(ctx, func() error {
		return t.api.Get(ctx, client.ObjectKey{Namespace: t.cluster.Namespace, Name: t.name}, &secret)
	})
	if err != nil {
		return fmt.Errorf("bind %s: %w", t.name, err)
	}
	password := string(secret.Data["password"])
	if password == "" || t.password != "" && password != t.password {
		return fmt.Errorf("the password of %s changed from %q to %q", t.name, t.password, password)
	}
	t.password = password
	return nil
}

func (t *tenant) unbind(ctx context.Context) error {
	return t.remove(ctx, t.cluster.Binding(t.name))
}

func (t *tenant) deprovision(ctx context.Context) error {
	t.password = ""
	return t.remove(ctx, t.cluster.Instance("vault", t.name))
}

func (t *tenant) withdraw(ctx context.Context) error {
	if err := t.create(ctx, t.cluster.Instance("vault", t.name)); err != nil {
		return err
	}
	return t.deprovision(ctx)
}

func (t *tenant) create(ctx context.Context, object client.Object) error {
	if err := persist(ctx, func() error { return client.IgnoreAlreadyExists(t.api.Create(ctx, object)) }); err != nil {
		return fmt.Errorf("create %T %s: %w", object, t.name, err)
	}
	return nil
}

func (t *tenant) remove(ctx context.Context, object client.Object) error {
	err := persist(ctx, func() error {
		err := t.api.Get(ctx, client.ObjectKeyFromObject(object), object)
		switch {
		// An API group that is not served answers 404 too, but names no object.
		case apierrors.IsNotFound(err) && !apierrors.IsUnexpectedServerError(err):
			return nil
		case err == nil && object.GetDeletionTimestamp() == nil:
			err = t.api.Delete(ctx, object)
		}
		return errors.Join(errors.New("it is still there"), err)
	})
	if err != nil {
		return fmt.Errorf("delete %T %s: %w", object, t.name, err)
	}
	return nil
}

// persist repeats attempt until it succeeds, or ctx ends.
func persist(ctx context.Context, attempt func() error) error {
	var last error
	err := wait.PollUntilContextCancel(ctx, time.Second, true, func(context.Context) (bool, error) {
		last = attempt()
		return last == nil, nil
	})
	if err != nil {
		return errors.Join(err, last)
	}
	return nil
}
