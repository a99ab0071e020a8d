package etcd

import (
	"context"
	"fmt"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/watch"
	"k8s.io/apiserver/pkg/storage"
	"k8s.io/apiserver/pkg/storage/storagebackend"
	"k8s.io/client-go/kubernetes/scheme"
)

func TestAWatchGoesOnWhenHundredsOfOthersEndAtOnce(t *testing.T) {
	dir := shortTempDir(t)
	server, err := Start(t.Context(), Config{DataDir: dir, SocketDir: dir})
	if err != nil {
		t.Fatal(err)
	}
	defer server.Stop()
	open, stop := server.Storage()
	defer stop()
	version := corev1.SchemeGroupVersion
	config := storagebackend.NewDefaultConfig("/test", scheme.Codecs.CodecForVersions(scheme.Codecs.LegacyCodec(version), scheme.Codecs.UniversalDeserializer(), version, version))
	store, destroy, err := open(config.ForResource(corev1.Resource("configmaps")), "/configmaps", nil,
		func() runtime.Object { return &corev1.ConfigMap{} }, func() runtime.Object { return &corev1.ConfigMapList{} }, nil, nil, nil)
	if err != nil {
		t.Fatal(err)
	}
	defer destroy()

	last := &corev1.ConfigMap{ObjectMeta: metav1.ObjectMeta{ResourceVersion: "1"}}
	watchAll := func(ctx context.Context) watch.Interface {
		w, err := store.Watch(ctx, "/configmaps", storage.ListOptions{ResourceVersion: last.ResourceVersion, Recursive: true, Predicate: storage.Everything})
		if err != nil {
			t.Fatal(err)
		}
		return w
	}
	createSeenBy := func(watches ...watch.Interface) {
		name := fmt.Sprint("after-", last.ResourceVersion)
		if err := store.Create(t.Context(), "/configmaps/"+name, &corev1.ConfigMap{ObjectMeta: metav1.ObjectMeta{Name: name}}, last, 0); err != nil {
			t.Fatal(err)
		}
		for _, w := range watches {
			select {
			case event := <-w.ResultChan():
				if got, ok := event.Object.(*corev1.ConfigMap); !ok || got.Name != name {
					t.Fatalf("got %v, want %s", event, name)
				}
			case <-time.After(time.Minute):
				t.Fatalf("a watch did not see %s", name)
			}
		}
	}

	staying := watchAll(t.Context())
	defer staying.Stop()
	for range 3 {
		ctx, leave := context.WithCancel(t.Context())
		watches := []watch.Interface{staying}
		for range 300 {
			watches = append(watches, watchAll(ctx))
		}
		createSeenBy(watches...)
		leave()
		createSeenBy(staying)
	}
}
