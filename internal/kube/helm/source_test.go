//go:build integration

package helm

import (
	"cmp"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	ociregistry "github.com/google/go-containerregistry/pkg/registry"
	"helm.sh/helm/v3/pkg/chart"
	"helm.sh/helm/v3/pkg/chartutil"
	"helm.sh/helm/v3/pkg/registry"
	"helm.sh/helm/v3/pkg/repo"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
)

// host is a chart repository and a registry in one, with versions 1.0.0 and 1.1.0 of the chart "app".
type host struct {
	*httptest.Server
	dir, oci string
	requests atomic.Int32
}

func newHost(t *testing.T) *host {
	for _, name := range []string{"HOME", "XDG_CACHE_HOME", "DOCKER_CONFIG", "HELM_CONFIG_HOME", "HELM_CACHE_HOME", "HELM_DATA_HOME"} {
		t.Setenv(name, t.TempDir())
	}
	f, h, mux := fixture{T: t}, &host{dir: t.TempDir()}, http.NewServeMux()
	mux.Handle("/v2/", ociregistry.New(ociregistry.Logger(log.New(io.Discard, "", 0))))
	mux.Handle("/", http.FileServer(http.Dir(h.dir)))
	mux.HandleFunc("/private/{file}", func(w http.ResponseWriter, r *http.Request) {
		if _, password, _ := r.BasicAuth(); password != "open-sesame" {
			w.WriteHeader(http.StatusUnauthorized)
			return
		}
		http.ServeFile(w, r, filepath.Join(h.dir, r.PathValue("file")))
	})
	h.Server = httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		h.requests.Add(1)
		mux.ServeHTTP(w, r)
	}))
	t.Cleanup(h.Close)
	h.oci = "oci://" + h.Listener.Addr().String() + "/charts"

	pusher, err := registry.NewClient(registry.ClientOptPlainHTTP())
	f.must(err)
	for _, version := range []string{"1.0.0", "1.1.0"} {
		archive, err := chartutil.Save(&chart.Chart{
			Metadata:  &chart.Metadata{APIVersion: chart.APIVersionV2, Name: "app", Version: version},
			Templates: []*chart.File{{Name: "templates/a.yaml", Data: []byte("{apiVersion: v1, kind: ConfigMap, metadata: {name: a}}")}},
		}, h.dir)
		f.must(err)
		data, err := os.ReadFile(archive)
		f.must(err)
		_, err = pusher.Push(data, strings.TrimPrefix(h.oci, "oci://")+"/app:"+version)
		f.must(err)
	}
	index, err := repo.IndexDirectory(h.dir, "")
	f.must(err)
	f.must(index.WriteFile(filepath.Join(h.dir, "index.yaml"), 0o600))

	// This is what helm repo add leaves.
	f.must(os.MkdirAll(filepath.Join(os.Getenv("HELM_CACHE_HOME"), "repository"), 0o700))
	f.must(index.WriteFile(filepath.Join(os.Getenv("HELM_CACHE_HOME"), "repository", "team-index.yaml"), 0o600))
	added := repo.File{Repositories: []*repo.Entry{{Name: "team", URL: h.URL + "/private", Username: "me", Password: "open-sesame"}}}
	f.must(added.WriteFile(filepath.Join(os.Getenv("HELM_CONFIG_HOME"), "repositories.yaml"), 0o600))
	return h
}

func TestAChartComesFromAnySourceAndAPinnedOneOnlyOnce(t *testing.T) {
	h, f := newHost(t), fixture{T: t}
	namespace := env.Namespace(t)
	for _, c := range []struct {
		source Source
		latest bool
	}{
		{source: Source{Chart: filepath.Join(h.dir, "app-1.0.0.tgz")}},
		{source: Source{Chart: h.URL + "/app-1.0.0.tgz"}},
		{source: Source{Chart: "app", Repo: h.URL, Version: "1.0.0"}},
		{source: Source{Chart: "app", Repo: h.URL + "/private", Version: "1.0.0"}},
		{source: Source{Chart: "team/app", Version: "1.0.0"}},
		{source: Source{Chart: h.oci + "/app", Version: "1.0.0"}},
		{source: Source{Chart: h.oci + "/app:1.0.0"}},
		{source: Source{Chart: "app", Repo: h.oci, Version: "1.0.0"}},
		{source: Source{Chart: "app", Repo: h.URL}, latest: true},
		{source: Source{Chart: h.oci + "/app", Version: "^1.0.0"}, latest: true},
	} {
		p, err := Open(t.Context(), c.source, nil, nil)
		if want := map[bool]string{false: "1.0.0", true: "1.1.0"}[c.latest]; err != nil || p.Version != want {
			t.Errorf("%s: got %+v, %v; want %s", c.source, p, err, want)
			continue
		}
		before := h.requests.Load()
		again, err := Open(t.Context(), c.source, nil, nil)
		f.must(err)
		if asked := h.requests.Load() > before; asked != c.latest || again.Content != p.Content {
			t.Errorf("%s: the second time, the server was asked: %t; got %+v", c.source, asked, again.Content)
		}
		release, err := NewClientIn(t.Context(), env.Config, namespace, "app")
		f.must(err)
		f.must(release.Deploy(t.Context(), p, Supervisor{Await: func([]*unstructured.Unstructured) error { return nil }}))
		if status, err := release.Status(); err != nil || status.Content != p.Content || status.State != Deployed {
			t.Errorf("%s: deployed %+v, and got %+v, %v", c.source, p.Content, status, err)
		}
	}

	h.Close()
	if p, err := Open(t.Context(), Source{Chart: "app", Repo: h.URL}, nil, nil); err != nil || p.Stale == nil || p.Version != "1.1.0" {
		t.Errorf("with the repository down: got %+v, %v; want the last copy", p, err)
	}
}

func TestAFailedDownloadGivesItsCauseAndNoSecret(t *testing.T) {
	h := newHost(t)
	for source, want := range map[Source]string{
		{Chart: "app", Repo: h.URL, Version: "9.0.0"}:                                         "not found",
		{Chart: h.oci + "/app", Version: "9.0.0"}:                                             "not found",
		{Chart: h.URL + "/index.yaml"}:                                                        "not a chart",
		{Chart: h.URL + "/absent.tgz?token=hidden"}:                                           "404",
		{Chart: "app", Repo: strings.Replace(h.URL, "://", "://me:hidden@", 1) + "/private/"}: "401",
		{Chart: filepath.Join(h.dir, "absent")}:                                               "no such file",
	} {
		_, err := Open(t.Context(), source, nil, nil)
		if text := cmp.Or(err, io.EOF).Error(); !strings.Contains(text, want) || strings.Contains(text, "hidden") {
			t.Errorf("%s: got %v, want %q", source, err, want)
		}
	}
}
