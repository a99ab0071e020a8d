package apiserver

import (
	"encoding/json"
	"mime"
	"net/http"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/tsbup/tsbup/internal/catalog/apiserver/registry"
)

// withManifestPatches marks the patches that apply a manifest. Such a patch
// replaces the whole list of finalizers with the manifest's, which to the
// registry looks the same as removing ours in order to abandon the object.
func withManifestPatches(next http.Handler, maxBodySize int64) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Method == http.MethodPatch {
			if r = r.Clone(r.Context()); appliesManifest(r, maxBodySize) {
				r = r.WithContext(registry.WithManifestPatch(r.Context()))
			}
		}
		next.ServeHTTP(w, r)
	})
}

// appliesManifest says no when in doubt: a finalizer that is kept against
// the user's will has the broker delete what they meant to keep.
func appliesManifest(r *http.Request, maxBodySize int64) bool {
	patchType, _, _ := mime.ParseMediaType(r.Header.Get("Content-Type"))
	switch manager := r.URL.Query().Get("fieldManager"); {
	case types.PatchType(patchType) == types.JSONPatchType, manager == "kubectl-patch", manager == "kubectl-edit":
		return false
	case manager != "": // kubectl apply, Helm, Argo CD and every server-side apply name themselves.
		return true
	}
	// Any other client that sets a list without having read the object cannot know what it drops.
	var patch metav1.PartialObjectMetadata
	return json.Unmarshal(peekBody(r, maxBodySize), &patch) == nil && len(patch.Finalizers) > 0 && patch.ResourceVersion == ""
}
