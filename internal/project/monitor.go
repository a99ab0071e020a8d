package project

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"
	"time"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	corev1client "k8s.io/client-go/kubernetes/typed/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/tsbup/tsbup/internal/failure"
	"github.com/tsbup/tsbup/internal/kube/ready"
)

// lastWords is how long, after one workload has failed, the others may take to show that they fail too.
const lastWords = 5 * time.Second

// sight reads workloads and claims, and judges each by itself.
func sight(ctx context.Context, c client.Client, refs []ref) (map[ref]sighting, error) {
	objects, err := gather(ctx, refs, func(ctx context.Context, r ref) (*unstructured.Unstructured, bool, error) {
		return getObject(ctx, c, r, "v1")
	})
	if err != nil {
		return nil, err
	}
	index, err := listPods(ctx, c, slices.Collect(maps.Values(objects)))
	if err != nil {
		return nil, err
	}
	return gather(ctx, refs, func(ctx context.Context, r ref) (s sighting, _ bool, err error) {
		switch object := objects[r]; {
		case object == nil && r.is(kindJob): // It may be deleted as soon as it has ended.
		case object == nil:
			s.verdict = ready.Verdict{State: ready.Failed, Detail: "it has been deleted"}
		case r.is("PersistentVolumeClaim"):
			s.verdict, err = ready.Checker{User: c, Cluster: c}.Check(ctx, object)
		default:
			s.pods = index.current(object)
			s.verdict = judge(object, s.pods)
		}
		return s, true, err
	})
}

// hasReadiness reports whether an object has to be waited for.
func hasReadiness(r ref) bool {
	object := &unstructured.Unstructured{}
	object.SetGroupVersionKind(r.groupKind().WithVersion("v1"))
	return ready.Applies(object)
}

// monitor waits for several workloads at once, and shows each crash as it happens.
type monitor struct {
	kube     client.WithWatch
	logs     corev1client.PodsGetter
	trackers []*tracker
	// show is told of a crash with a key that is the same for all that say the same.
	show func(key, text string)

	mu                    sync.Mutex
	began, calm, failedAt time.Time
	excerpts              map[string]string // By crash.
}

// check gives up once a workload has failed, and then names all that are in trouble.
func (m *monitor) check() ready.Check {
	check := ready.Check{Run: m.look}
	kinds, namespaces := map[string]ref{kindPod: {Kind: kindPod}}, map[string]bool{}
	for _, t := range m.trackers {
		kinds[t.ref.Kind], namespaces[t.ref.Namespace] = t.ref, true
	}
	if len(namespaces) == 1 {
		check.Namespace = m.trackers[0].ref.Namespace
	}
	for _, r := range kinds {
		list := &unstructured.UnstructuredList{}
		list.SetGroupVersionKind(schema.GroupVersionKind{Group: r.Group, Version: "v1", Kind: r.Kind + "List"})
		check.Watch = append(check.Watch, list)
	}
	return check
}

func (m *monitor) look(ctx context.Context) error {
	var refs []ref
	for _, t := range m.trackers {
		refs = append(refs, t.ref)
	}
	sightings, err := sight(ctx, m.kube, refs)
	if err != nil {
		return ready.Stuck(err, podTimeout)
	}

	m.mu.Lock()
	defer m.mu.Unlock()
	now := time.Now()
	if m.began.IsZero() {
		m.began, m.calm, m.excerpts = now, now, map[string]string{}
	}
	reasons := map[progress][]error{}
	busy := false
	for _, t := range m.trackers {
		found := t.see(sightings[t.ref], now, m.calm)
		if found.progress != up {
			reasons[found.progress] = append(reasons[found.progress], m.explain(ctx, t.ref, found))
		}
		// A migration may take any time. A server that is slow for so long is more likely waiting itself.
		busy = busy || found.progress == starting && (t.ref.is(kindJob) || now.Sub(m.began) < podTimeout)
	}
	if busy {
		m.calm = now
	}

	if len(reasons[failed]) == 0 {
		m.failedAt = time.Time{}
		return errors.Join(slices.Concat(reasons[troubled], reasons[starting])...)
	}
	if m.failedAt.IsZero() {
		m.failedAt = now
	}
	err = errors.Join(slices.Concat(reasons[failed], reasons[troubled])...)
	if len(reasons[starting]) > 0 && now.Sub(m.failedAt) < lastWords {
		return err
	}
	return ready.Stuck(err, 0)
}

func (m *monitor) explain(ctx context.Context, r ref, found finding) error {
	reason := fmt.Errorf("%s is not ready: %s", r, found.detail)
	if found.crash == nil {
		return failure.Hint(reason, "look closer with: tsbup exec -- kubectl describe -n %s %s", r.Namespace, r)
	}
	excerpt, known := m.excerpts[found.crash.id()]
	if !known {
		if excerpt, known = found.crash.log(ctx, m.logs); known {
			m.excerpts[found.crash.id()] = excerpt
		}
	}
	if text := fmt.Sprintf("%s: %s", r, found.crash); excerpt != "" {
		m.show(fmt.Sprint(r, found.crash.container, excerpt), text+"; its log ends with:\n"+excerpt)
	} else if known {
		m.show(fmt.Sprint(r, found.crash.container), text+"; its log is empty")
	}
	// Those who see no warnings still get the gist.
	if lines := strings.Split(excerpt, "\n"); found.progress == failed && excerpt != "" {
		reason = fmt.Errorf("%w\n    %s", reason, strings.Join(lines[max(0, len(lines)-logLines/4):], "\n    "))
	}
	return failure.Hint(reason, "see all of its log with: tsbup logs %s/%s -n %s", strings.ToLower(r.Kind), r.Name, r.Namespace)
}
