package osb_test

import (
	"compress/gzip"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/tsbup/tsbup/internal/osb"
	"github.com/tsbup/tsbup/internal/testing/osbtest"
	"github.com/tsbup/tsbup/internal/testing/testcap"
)

func TestAnAnswerWithNoEndIsRefused(t *testing.T) {
	testcap.Run(t, func() {
		for _, compressed := range []bool{false, true} {
			server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
				body := io.Writer(w)
				if compressed {
					w.Header().Set("Content-Encoding", "gzip")
					body = gzip.NewWriter(w)
				}
				filler := []byte(strings.Repeat(" ", 1<<16))
				for {
					if _, err := body.Write(filler); err != nil {
						return
					}
				}
			}))
			client := newClient(t, osb.Config{URL: server.URL})
			_, catalogErr := client.Catalog(t.Context())
			_, bindErr := client.Fetch(t.Context(), target)
			for want, err := range map[string]error{"limit of 16 MiB": catalogErr, "limit of 1 MiB": bindErr} {
				if !strings.Contains(failure(t, err).Error(), want) {
					t.Errorf("compressed %t: got %v, want %q", compressed, err, want)
				}
			}
			server.Close()
		}
	})
}

func TestACatalogOfMillionsOfEmptyEntriesIsRefused(t *testing.T) {
	testcap.Run(t, func() {
		entries := strings.Repeat("{},", osb.MaxCatalogBytes/3-100) + "{}"
		broker := osbtest.New(t)
		for _, body := range []string{`{"services": [` + entries + `]}`, `{"services": [{"plans": [` + entries + `]}]}`} {
			broker.Next(osbtest.Catalog, osbtest.Reply{Status: http.StatusOK, Body: body})
			if _, err := newClient(t, osb.Config{URL: broker.URL}).Catalog(t.Context()); !strings.Contains(failure(t, err).Error(), "limit") {
				t.Errorf("got %v, want a limit", err)
			}
		}
	})
}
