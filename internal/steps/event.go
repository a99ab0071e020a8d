package steps

import "time"

// EventType says what happened to a step.
type EventType string

// A step reports Started, any number of Progress and Warning, and then one of the others.
// It is Cancelled when another fails or the caller gives up.
const (
	Started   EventType = "started"
	Progress  EventType = "progress"
	Warning   EventType = "warning"
	Done      EventType = "done"
	Failed    EventType = "failed"
	Cancelled EventType = "cancelled"
)

// Event is a report from one of the steps, several of which run at once.
type Event struct {
	Time    time.Time `json:"time"`
	Step    string    `json:"step"`
	Type    EventType `json:"type"`
	Message string    `json:"message,omitempty"`
}
