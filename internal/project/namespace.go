package project

import (
	"context"
	"fmt"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/tsbup/tsbup/internal/failure"
	"github.com/tsbup/tsbup/internal/kube/ready"
	"github.com/tsbup/tsbup/internal/steps"
)

func (w *wanted) needsNamespace() bool { return len(w.objects)+len(w.charts)+len(w.services) > 0 }

func (o *observer) observeNamespaces(ctx context.Context, want *wanted, have *observed) (err error) {
	if !want.needsNamespace() {
		return nil
	}
	have.namespaces, err = gather(ctx, want.namespaces(), func(ctx context.Context, name string) (deleting, found bool, _ error) {
		namespace, found, err := getObject(ctx, o.kube, ref{Kind: "Namespace", Name: name}, "v1")
		return found && namespace.GetDeletionTimestamp() != nil, found, err
	})
	return err
}

func (p *planner) planNamespace() {
	for _, name := range sortedKeys(p.have.namespaces) {
		if p.have.namespaces[name] {
			p.obstacles = append(p.obstacles, fmt.Sprintf("namespace %s is being deleted; start waits for that, and then makes all of it anew", name))
		}
	}
	own := ref{Kind: "Namespace", Name: p.want.namespace}
	_, exists := p.have.namespaces[own.Name]
	if !exists && p.want.needsNamespace() && own.Name != metav1.NamespaceDefault && p.want.object(own) == nil {
		p.namespace = append(p.namespace, p.change(Created, own, ""))
	}
}

// prepareNamespaces makes the first plan, waits for the namespaces that are being deleted, and creates the project's.
func (a *applier) prepareNamespaces(ctx context.Context) error {
	if err := a.runStage(ctx, nil); err != nil {
		return err
	}
	var waits []step
	for name, deleting := range a.have.namespaces {
		waits = append(waits, step{"namespace " + name, deleting, func(ctx context.Context, r steps.Reporter) error {
			a.did()
			return ready.Await(ctx, a.kube, r.Progress, a.namespaceGone(name))
		}})
	}
	if err := a.runStage(ctx, waits); err != nil || len(a.plan.namespace) == 0 {
		return err
	}
	err := a.kube.Create(ctx, &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: a.Namespace}})
	if client.IgnoreAlreadyExists(err) != nil {
		return fmt.Errorf("create namespace %s: %w", a.Namespace, err)
	}
	a.did(a.plan.namespace...)
	return nil
}

func (a *applier) namespaceGone(name string) ready.Check {
	return ready.Check{Watch: []client.ObjectList{&corev1.NamespaceList{}}, Run: func(ctx context.Context) error {
		var namespace corev1.Namespace
		if err := a.kube.Get(ctx, client.ObjectKey{Name: name}, &namespace); err != nil || namespace.DeletionTimestamp == nil {
			return client.IgnoreNotFound(err)
		}
		return failure.Hint(fmt.Errorf("namespace %s is still being deleted", name), "see what holds it with: tsbup exec -- kubectl describe namespace %s", name)
	}}
}
