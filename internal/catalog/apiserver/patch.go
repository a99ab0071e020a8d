package apiserver

import (
	"bytes"
	"encoding/json"
	"io"
	"mime"
	"net/http"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/kube-openapi/pkg/spec3"
	"k8s.io/kube-openapi/pkg/validation/spec"

	"github.com/tsbup/tsbup/internal/catalog/apiserver/registry"
)

// A strategic merge patch needs a schema for all that it touches, so it fails
// inside free-form parameters. This file steers clients to JSON merge patches.
const strategicMerge = string(types.StrategicMergePatchType)

// withPlainMerges serves a strategic merge patch, which `kubectl patch` sends
// by default, as a JSON merge patch where the two mean the same.
func withPlainMerges(next http.Handler, maxBodySize int64) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Method == http.MethodPatch && r.Header.Get("Content-Type") == strategicMerge {
			if r = r.Clone(r.Context()); !needsStrategy(peekBody(r, maxBodySize)) {
				r.Header.Set("Content-Type", string(types.MergePatchType))
			}
		}
		next.ServeHTTP(w, r)
	})
}

// peekBody returns r's body and leaves it to be read again. The real handler reports one that is broken or too large.
func peekBody(r *http.Request, maxBodySize int64) []byte {
	body, _ := io.ReadAll(io.LimitReader(r.Body, maxBodySize))
	r.Body = io.NopCloser(io.MultiReader(bytes.NewReader(body), r.Body))
	return body
}

// needsStrategy reports whether patch may hold a directive, or one of the only two lists that merge.
func needsStrategy(patch []byte) bool {
	return slices.ContainsFunc([]string{`"$`, `"finalizers"`, `"ownerReferences"`}, func(mark string) bool {
		return bytes.Contains(patch, []byte(mark))
	})
}

// hideStrategicMergeV2 and hideStrategicMergeV3 make `kubectl apply` treat our kinds as it does custom resources.
func hideStrategicMergeV2(document *spec.Swagger) (*spec.Swagger, error) {
	for _, path := range document.Paths.Paths {
		if patch := path.Patch; patch != nil {
			patch.Consumes = slices.DeleteFunc(slices.Clone(patch.Consumes), func(mediaType string) bool { return mediaType == strategicMerge })
		}
	}
	return document, nil
}

func hideStrategicMergeV3(document *spec3.OpenAPI) (*spec3.OpenAPI, error) {
	for _, path := range document.Paths.Paths {
		if patch := path.Patch; patch != nil && patch.RequestBody != nil {
			delete(patch.RequestBody.Content, strategicMerge)
		}
	}
	return document, nil
}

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
