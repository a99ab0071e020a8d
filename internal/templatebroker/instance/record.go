package instance

import (
	"bytes"
	"compress/gzip"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"sync"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	templatev1 "github.com/tsbup/tsbup/apis/template/v1"
)

const (
	recordType = corev1.SecretType("tsbup.dev/template-instance")
	recordKey  = "record.json.gz"
)

// record is the part of an instance's state that may hold secrets. It is kept
// in a Secret that is immutable and known by its UID: the namespace's editors
// can write Secrets, and what this one says is done with the requester's rights.
type record struct {
	// Parameters are those that the user gave.
	Parameters map[string]string `json:"parameters,omitempty"`
	// Generated are the values that an update has to keep.
	Generated map[string]string `json:"generated,omitempty"`
	// Objects are as they should be, in the order of their creation.
	Objects []*unstructured.Unstructured `json:"objects,omitempty"`
	// Previous are the objects as they were wanted before an update.
	Previous []*unstructured.Unstructured `json:"previous,omitempty"`
	// Repair is set if Previous may not have been applied in full.
	Repair bool `json:"repair,omitempty"`
	// Replace are the objects that an update deletes and makes again.
	Replace []types.UID `json:"replace,omitempty"`
}

// compressors are kept, since each takes a megabyte.
var compressors = sync.Pool{New: func() any { return gzip.NewWriter(nil) }}

func (r *record) encode() ([]byte, error) {
	var packed bytes.Buffer
	writer := compressors.Get().(*gzip.Writer)
	defer compressors.Put(writer)
	writer.Reset(&packed)
	if err := json.NewEncoder(writer).Encode(r); err != nil {
		return nil, err
	}
	if err := writer.Close(); err != nil {
		return nil, err
	}
	if packed.Len() > corev1.MaxSecretSize {
		return nil, refuse(Invalid, "the instance's objects and parameters take %d bytes when compressed, and the limit is %d", packed.Len(), corev1.MaxSecretSize)
	}
	return packed.Bytes(), nil
}

func decodeRecord(packed []byte) (*record, error) {
	reader, err := gzip.NewReader(bytes.NewReader(packed))
	if err != nil {
		return nil, err
	}
	data, err := io.ReadAll(reader)
	if err != nil {
		return nil, err
	}
	r := &record{}
	return r, json.Unmarshal(data, r)
}

func (m *Manager) loadRecord(ctx context.Context, instance *templatev1.TemplateInstance) (*record, error) {
	ref := instance.Spec.Secret
	secret := &corev1.Secret{}
	err := m.own.Get(ctx, client.ObjectKey{Namespace: instance.Namespace, Name: ref.Name}, secret)
	if client.IgnoreNotFound(err) != nil {
		return nil, fmt.Errorf("read Secret %s: %w", ref.Name, err)
	}
	if err != nil || secret.UID != ref.UID {
		return nil, refuse(Invalid, "Secret %s, which held the instance's parameters, was deleted or replaced: "+
			"an update that gives them all restores it, as does `tsbup update %s -n %s`", ref.Name, instance.Spec.InstanceName, instance.Namespace)
	}
	return decodeRecord(secret.Data[recordKey])
}
