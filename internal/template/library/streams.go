package library

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/tsbup/tsbup/internal/template/imagestream"
)

// StreamsConfigMap holds a template namespace's image streams, one to a key.
// Being a single object, it is all that the broker needs the right to read.
const StreamsConfigMap = "tsbup-image-streams"

// Streams returns the image streams that were added to namespaces. Earlier namespaces win.
func Streams(ctx context.Context, c client.Reader, namespaces ...string) (imagestream.Set, error) {
	streams := imagestream.Set{}
	for _, namespace := range slices.Backward(namespaces) {
		store := streamStore(namespace)
		if err := c.Get(ctx, client.ObjectKeyFromObject(store), store); client.IgnoreNotFound(err) != nil {
			return nil, fmt.Errorf("read the image streams of namespace %s: %w", namespace, err)
		}
		streams.Merge(decodeStreams(store))
	}
	return streams, nil
}

// editStreams applies edit to the streams of namespace, and reports whether that changed them.
func editStreams(ctx context.Context, c client.Client, namespace string, edit func(imagestream.Set)) (bool, error) {
	changed, err := save(ctx, c, streamStore(namespace), func(store *corev1.ConfigMap) error {
		streams := decodeStreams(store)
		edit(streams)
		store.Data = map[string]string{}
		for name, stream := range streams {
			data, err := json.Marshal(stream)
			if err != nil {
				return err
			}
			store.Data[name] = string(data)
		}
		return nil
	})
	if err != nil {
		return false, fmt.Errorf("store the image streams: %w", err)
	}
	return changed, nil
}

func streamStore(namespace string) *corev1.ConfigMap {
	return &corev1.ConfigMap{ObjectMeta: metav1.ObjectMeta{Name: StreamsConfigMap, Namespace: namespace}}
}

// decodeStreams skips a stream that was spoilt by hand, so that it does not hide the others.
func decodeStreams(store *corev1.ConfigMap) imagestream.Set {
	streams := imagestream.Set{}
	for name, text := range store.Data {
		var stream imagestream.Stream
		if json.Unmarshal([]byte(text), &stream) == nil {
			streams[name] = stream
		}
	}
	return streams
}
