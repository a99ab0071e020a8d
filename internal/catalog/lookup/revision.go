package lookup

import (
	"fmt"

	"github.com/tsbup/tsbup/apis/servicecatalog/v1beta1"
)

// AnnotationRevision is on a binding's Secret. It holds the instance's [Revision] when the broker was last asked for the credentials.
const AnnotationRevision = v1beta1.GroupName + "/instance-revision"

// Revision returns a text that changes when an update ends, whether the spec or a Secret caused it.
func Revision(instance *v1beta1.ServiceInstance) string {
	accepted := instance.Status.ExternalProperties
	if accepted == nil {
		return ""
	}
	return fmt.Sprintf("%d/%.16s", instance.Status.ReconciledGeneration, accepted.ParameterChecksum)
}
