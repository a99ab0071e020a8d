package instance

import (
	"context"
	"time"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/controller-runtime/pkg/client"

	templatev1 "github.com/tsbup/tsbup/apis/template/v1"
	"github.com/tsbup/tsbup/internal/kube"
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
	list.SetGroupVersionKind(r.blocker.GroupVersionKind().GroupVersion().WithKind(r.blocker.GetKind() + "List"))
	err := kube.Until(ctx, r.user, r.blocker, list, func(now client.Object) bool {
		return now == nil || now.GetResourceVersion() != r.blocker.GetResourceVersion()
	})
	return err == nil || ctx.Err() != nil
}
