package console

import (
	"bufio"
	"context"
	"errors"
	"net"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/client/interceptor"

	"github.com/tsbup/tsbup/apis/servicecatalog/v1beta1"
)

func TestAStreamOutlastsAnOutageAndThenFollowsChanges(t *testing.T) {
	up := fakeCluster()
	down := interceptor.NewClient(up, interceptor.Funcs{List: func(context.Context, client.WithWatch, client.ObjectList, ...client.ListOption) error {
		return &net.OpError{Op: "dial", Err: errors.New("refused")}
	}})
	var connections atomic.Int32
	s := serve(t, func() client.WithWatch {
		if connections.Add(1) == 1 {
			return down
		}
		return up
	})
	response := call(t, s, http.MethodGet, "/api/watch/instances", "")
	defer response.Body.Close()
	lines := bufio.NewScanner(response.Body)
	expect := func(text string) {
		t.Helper()
		if !lines.Scan() || !strings.Contains(lines.Text(), text) {
			t.Fatalf("got %q, want %q in it", lines.Text(), text)
		}
	}

	expect("the cluster does not answer")
	expect(`"instances":[]`)
	if err := up.Create(t.Context(), &v1beta1.ServiceInstance{ObjectMeta: metav1.ObjectMeta{Namespace: "default", Name: "new"}}); err != nil {
		t.Fatal(err)
	}
	expect(`"name":"new"`)
}
