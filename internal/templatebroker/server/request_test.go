package server

import (
	"context"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	authenticationv1 "k8s.io/api/authentication/v1"
	authorizationv1 "k8s.io/api/authorization/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/tsbup/tsbup/internal/osb"
	"github.com/tsbup/tsbup/internal/testing/testcap"
)

// openDoor is a cluster that vouches for every caller.
type openDoor struct{ client.Writer }

func (openDoor) Create(_ context.Context, review client.Object, _ ...client.CreateOption) error {
	switch review := review.(type) {
	case *authenticationv1.TokenReview:
		review.Status.Authenticated = true
	case *authorizationv1.SubjectAccessReview:
		review.Status.Allowed = true
	}
	return nil
}

// endless is one byte, for ever.
type endless byte

func (e endless) Read(p []byte) (int, error) {
	for i := range p {
		p[i] = byte(e)
	}
	return len(p), nil
}

func TestABodyWithNoEndIsRefused(t *testing.T) {
	testcap.Run(t, func() {
		b := &broker{guard: newGuard(openDoor{})}
		for _, call := range []endpoint{b.provision, b.update, b.bind} {
			for filler, want := range map[endless]string{' ': "over the limit", '1': "over the limit", '[': "max depth"} {
				r := httptest.NewRequest(http.MethodPut, "/", io.MultiReader(strings.NewReader(`{"parameters": {"a": `), filler))
				r.Header.Set("Authorization", "Bearer token")
				r.Header.Set(osb.HeaderVersion, osb.Version)
				answer := httptest.NewRecorder()
				b.serve(call)(answer, r)
				if answer.Code/100 != 4 || !strings.Contains(answer.Body.String(), want) {
					t.Errorf("with %q: got %d %.200s, want %q", filler, answer.Code, answer.Body, want)
				}
			}
		}
	})
}
