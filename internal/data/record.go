package data

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// recordAnnotation holds a [record] on the instance. Only the holder of the lock writes it.
const recordAnnotation = "tsbup.dev/data"

type record struct {
	// Identity is that of the service when this was written. With another, the data is gone.
	Identity string `json:"identity"`
	Live     state  `json:"live,omitzero"`
	// Baselines has the newest first.
	Baselines []baseline `json:"baselines,omitempty"`
	Snapshots []snapshot `json:"snapshots,omitempty"`
	// Pending is a replacement that has yet to be finished, and Replaced the ID of the last that was.
	Pending  *replacement `json:"pending,omitempty"`
	Replaced string       `json:"replaced,omitempty"`
	// Stopped has the replicas of a server that is stopped for the sake of its volumes.
	Stopped *int32 `json:"stopped,omitempty"`
	// Images has what each Job of the setup last ran, by its task's key.
	Images map[string]string `json:"images,omitempty"`
}

// state is what has been done to some data.
type state struct {
	// New is set until a new instance has been through its seeds and setup. Only then may it be seeded.
	New bool `json:"new,omitempty"`
	// Done has the digest of each task, by its key.
	Done map[string]string `json:"done,omitempty"`
}

// with returns the state after a task.
func (s state) with(t task) state {
	done := map[string]string{t.key: t.digest}
	for key, digest := range s.Done {
		if key != t.key {
			done[key] = digest
		}
	}
	return state{New: s.New, Done: done}
}

type baseline struct {
	Digest string `json:"digest"`
	Copy   string `json:"copy"`
}

type snapshot struct {
	Name    string      `json:"name"`
	Created metav1.Time `json:"created"`
	Copy    string      `json:"copy"`
	State   state       `json:"state,omitzero"`
}

func (r record) unfinished() bool { return r.Pending != nil || r.Stopped != nil }

func (r record) keeps(name string) bool {
	return r.Pending != nil && r.Pending.Copy == name ||
		slices.ContainsFunc(r.Baselines, func(b baseline) bool { return b.Copy == name }) ||
		slices.ContainsFunc(r.Snapshots, func(s snapshot) bool { return s.Copy == name })
}

func (s *service) readRecord() error {
	s.record = record{}
	if text := s.instance.Annotations[recordAnnotation]; text != "" {
		if err := json.Unmarshal([]byte(text), &s.record); err != nil {
			return fmt.Errorf("read its annotation %s: %w", recordAnnotation, err)
		}
	}
	if identity := s.identity(); s.record.Identity != identity {
		// A service may have gained a volume and kept its snapshots, which nothing but the user removes.
		s.record = record{Identity: identity, Snapshots: s.record.Snapshots, Stopped: s.record.Stopped}
	}
	return nil
}

func (c *Client) writeRecord(ctx context.Context, s *service) error {
	text, err := json.Marshal(s.record)
	if err != nil {
		return err
	}
	patch, err := json.Marshal(metav1.PartialObjectMetadata{ObjectMeta: metav1.ObjectMeta{UID: s.instance.UID, Annotations: map[string]string{recordAnnotation: string(text)}}})
	if err == nil {
		err = c.kube.Patch(ctx, s.instance, client.RawPatch(types.MergePatchType, patch))
	}
	if err != nil {
		return fmt.Errorf("annotate the instance: %w", err)
	}
	return nil
}

func digest(values ...any) string {
	data, _ := json.Marshal(values) // They are text, or came from JSON.
	sum := sha256.Sum256(data)
	return fmt.Sprintf("%x", sum[:8])
}
