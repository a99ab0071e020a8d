package template

import (
	"crypto/sha256"
	"fmt"
	"strings"

	"k8s.io/apimachinery/pkg/util/validation"
)

// How the broker marks the objects of an instance.
const (
	// LabelOwner has the UID of the TemplateInstance that an object belongs to.
	LabelOwner = "template.openshift.io/template-instance-owner"
	// FieldManager is the manager of the fields that come from the template.
	FieldManager = "template-service-broker"
)

// InstanceObjectName returns the name of the TemplateInstance for an instance's
// ID: the ID itself if that is a valid name. No two IDs get the same.
func InstanceObjectName(id string) string {
	const hashed = "id-"
	if len(validation.IsDNS1123Label(id)) == 0 && !strings.HasPrefix(id, hashed) {
		return id
	}
	sum := sha256.Sum256([]byte(id))
	return fmt.Sprintf("%s%x", hashed, sum[:20])
}
