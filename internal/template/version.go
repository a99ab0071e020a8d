package template

import (
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	templatev1 "github.com/tsbup/tsbup/apis/template/v1"
)

// LabelStarter marks a starter template with its [StarterDigest] as it was
// installed. Once the two differ, the template is the user's.
const LabelStarter = "tsbup.dev/starter"

// Digest identifies what t renders. Descriptions and other text for people are no part of it.
func Digest(t *templatev1.Template) string {
	parameters := slices.Clone(t.Parameters)
	for i := range parameters {
		parameters[i].DisplayName, parameters[i].Description = "", ""
	}
	return Fingerprint(
		templatev1.Template{Objects: t.Objects, Parameters: parameters, ObjectLabels: t.ObjectLabels},
		t.Annotations[AnnotationBindable], t.Annotations[AnnotationInstanceName], t.Annotations[AnnotationImageMap],
	)
}

// StarterDigest identifies all that a user can edit of t.
func StarterDigest(t *templatev1.Template) string {
	annotations := maps.Clone(t.Annotations)
	delete(annotations, corev1.LastAppliedConfigAnnotation)
	return Fingerprint(templatev1.Template{
		ObjectMeta:   metav1.ObjectMeta{Name: t.Name, Annotations: annotations},
		Message:      t.Message,
		Objects:      t.Objects,
		Parameters:   t.Parameters,
		ObjectLabels: t.ObjectLabels,
	})
}

// IsStarter reports whether t is a starter template as some version of tsbup installed it.
func IsStarter(t *templatev1.Template) bool {
	installed, labeled := t.Labels[LabelStarter]
	return labeled && installed == StarterDigest(t)
}

// Fingerprint is a short digest of values. It does not depend on the order of keys or
// the spelling of numbers, which the API server changes.
func Fingerprint(values ...any) string {
	// None of these fail on values that came from JSON.
	data, _ := json.Marshal(values)
	var canonical any
	_ = json.Unmarshal(data, &canonical)
	data, _ = json.Marshal(canonical)
	sum := sha256.Sum256(data)
	return hex.EncodeToString(sum[:12])
}
