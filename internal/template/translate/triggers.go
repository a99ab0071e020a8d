package translate

import (
	"encoding/json"
	"strconv"
	"strings"

	corev1 "k8s.io/api/core/v1"
)

const annotationTriggers = "image.openshift.io/triggers"

// trigger supplies a container's image. Its JSON form is an item of the triggers annotation.
type trigger struct {
	From      corev1.ObjectReference `json:"from"`
	FieldPath string                 `json:"fieldPath"`
}

// annotatedTriggers takes the triggers annotation off o, and returns them by container name.
func (t *translator) annotatedTriggers(o object, p *pod) map[string]trigger {
	triggers := map[string]trigger{}
	text := strings.TrimSpace(o.GetAnnotations()[annotationTriggers])
	delete(o.GetAnnotations(), annotationTriggers)
	if text == "" {
		return triggers
	}
	var list []trigger
	if json.Unmarshal([]byte(text), &list) != nil {
		t.note("annotation %s is left out: it is not a JSON list of triggers", annotationTriggers)
	}
	for _, trigger := range list {
		triggers[containerAt(p, trigger.FieldPath)] = trigger
	}
	return triggers
}

// containerAt returns the name in a path such as containers[0].image or containers[?(@.name=="db")].image.
func containerAt(p *pod, fieldPath string) string {
	field, selector, _ := strings.Cut(fieldPath, "[")
	selector, _, _ = strings.Cut(selector, "]")
	if _, name, ok := strings.Cut(selector, "=="); ok {
		return strings.Trim(name, `\"') `)
	}
	containers := p.Containers
	if strings.HasSuffix(field, "initContainers") {
		containers = p.InitContainers
	}
	if i, err := strconv.Atoi(selector); err == nil && i >= 0 && i < len(containers) {
		return containers[i].Name
	}
	return fieldPath
}
