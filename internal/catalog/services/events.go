package services

import (
	"context"
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// maxEvents is how many of an object's latest events are shown.
const maxEvents = 20

// Event is something that happened to an object.
type Event struct {
	Time    metav1.Time `json:"time"`
	Warning bool        `json:"warning,omitempty"`
	Reason  string      `json:"reason"`
	Message string      `json:"message"`
}

// events returns obj's latest events, oldest first. They are an extra, so a user who may not read them gets none.
func (c *Client) events(ctx context.Context, obj client.Object) []Event {
	var list corev1.EventList
	if c.Kube.List(ctx, &list, client.InNamespace(obj.GetNamespace()), client.MatchingFields{"involvedObject.uid": string(obj.GetUID())}) != nil {
		return nil
	}
	events := make([]Event, len(list.Items))
	for i, event := range list.Items {
		events[i] = Event{event.LastTimestamp, event.Type == corev1.EventTypeWarning, event.Reason, event.Message}
		switch {
		case event.Series != nil:
			events[i].Time = metav1.Time(event.Series.LastObservedTime)
		case event.LastTimestamp.IsZero():
			events[i].Time = metav1.Time(event.EventTime)
		}
	}
	slices.SortStableFunc(events, func(a, b Event) int { return a.Time.Compare(b.Time.Time) })
	return events[max(0, len(events)-maxEvents):]
}
