package instance

import (
	"context"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/watch"
	"sigs.k8s.io/controller-runtime/pkg/client"

	templatev1 "github.com/tsbup/tsbup/apis/template/v1"
)

const (
	// holdTime is the longest that a poll with no news waits for some.
	holdTime = 2 * time.Second
	// maxHolds keeps held polls from taking up all of a platform's workers.
	maxHolds = 4
)

// Progress is how far an instance's latest operation has come.
type Progress struct {
	templatev1.Operation
	Message string
	// AskAgain invites the next poll at once: it will be held until there is news.
	AskAgain bool
}

// Poll takes the instance's operation further. If there is nothing new to
// tell, it waits a little for the awaited object to change, so that the
// platform learns of readiness when it happens.
func (m *Manager) Poll(ctx context.Context, ref Ref) (Progress, error) {
	r, news, err := m.look(ctx, ref)
	if err != nil {
		return Progress{}, err
	}
	if !news && running(r.instance) && r.hold(ctx) {
		if r, _, err = m.look(ctx, ref); err != nil {
			return Progress{}, err
		}
		news = true
	}
	return Progress{
		Operation: r.instance.Status.Operation,
		Message:   message(r.instance, templatev1.ConditionReady),
		AskAgain:  news && running(r.instance) && r.blocker != nil,
	}, nil
}

func (m *Manager) look(ctx context.Context, ref Ref) (r *run, news bool, err error) {
	err = m.change(ctx, ref, func(instance *templatev1.TemplateInstance) (err error) {
		before := message(instance, templatev1.ConditionReady)
		r, err = m.advance(ctx, instance, nil)
		news = message(instance, templatev1.ConditionReady) != before
		return err
	})
	return r, news, err
}

// hold returns true when the blocker has changed or holdTime has passed, and
// false if it cannot wait for that.
func (r *run) hold(ctx context.Context) bool {
	if r.blocker == nil {
		return false
	}
	select {
	case r.holds <- struct{}{}:
		defer func() { <-r.holds }()
	default:
		return false
	}
	ctx, cancel := context.WithTimeout(ctx, holdTime)
	defer cancel()

	list := &unstructured.UnstructuredList{}
	list.SetGroupVersionKind(r.blocker.GroupVersionKind())
	watcher, err := r.user.Watch(ctx, list,
		client.InNamespace(r.blocker.GetNamespace()),
		client.MatchingFields{metav1.ObjectNameField: r.blocker.GetName()},
		&client.ListOptions{Raw: &metav1.ListOptions{ResourceVersion: "0"}})
	if err != nil {
		return false
	}
	defer watcher.Stop()
	// The watch starts with the object as it is, and so says nothing of one that has just gone.
	if _, err := fetch(ctx, r.user, refTo(r.blocker)); err != nil {
		return true
	}
	for event := range watcher.ResultChan() {
		obj, ok := event.Object.(metav1.Object)
		if !ok {
			break
		}
		if event.Type == watch.Deleted || obj.GetResourceVersion() != r.blocker.GetResourceVersion() {
			return true
		}
	}
	return ctx.Err() != nil
}
