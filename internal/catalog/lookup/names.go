package lookup

import (
	"crypto/md5"
	"crypto/sha256"
	"fmt"
	"strings"
	"unicode"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/tsbup/tsbup/apis/servicecatalog/v1beta1"
)

// MaxStableNameLength is the most bytes in the name of a ServiceName or PlanName.
const MaxStableNameLength = validation.DNS1123SubdomainMaxLength

// ObjectName returns the name of the class or plan that a relist makes for a
// broker's ID. The escaping is upstream's, so that manifests which give object
// names still apply; it leaves a lower-case UUID as it is.
func ObjectName(id string) string {
	var name strings.Builder
	var kept rune // The previous rune, if it was not escaped.
	for i, r := range id {
		inner := i > 0 && i < len(id)-1
		switch {
		case 'a' <= r && r <= 'y', '0' <= r && r <= '9',
			r == '.' && inner && kept != '.' && kept != '-',
			r == '-' && inner && kept != '.':
			name.WriteRune(r)
			kept = r
		default:
			fmt.Fprintf(&name, "z%xz", r)
			kept = 0
		}
	}
	if name.Len() <= validation.DNS1123LabelMaxLength {
		return name.String()
	}
	return fmt.Sprintf("%s-%x", strings.TrimSuffix(name.String()[:30], "."), md5.Sum([]byte(id)))
}

// StableName returns the name of the ServiceName or PlanName for the given
// parts, such as a service and a plan: the parts joined by dots. If that cannot
// be a segment of a URL's path, it is made one, and a hash keeps it distinct.
func StableName(parts ...string) string {
	name := strings.Join(parts, ".")
	safe := strings.Map(func(r rune) rune {
		if r == '/' || r == '%' || !unicode.IsPrint(r) {
			return '-'
		}
		return r
	}, name)
	if safe == name && name != "." && name != ".." && len(name) <= MaxStableNameLength {
		return name
	}
	sum := sha256.Sum256([]byte(name))
	suffix := fmt.Sprintf("-%x", sum[:8])
	return strings.ToValidUTF8(safe[:min(len(safe), MaxStableNameLength-len(suffix))], "") + suffix
}

// Managed reports whether a relist made the class or plan. Any other is the user's.
func Managed(entry metav1.Object) bool {
	owner := metav1.GetControllerOfNoCopy(entry)
	return owner != nil && strings.HasPrefix(owner.APIVersion, v1beta1.GroupName+"/")
}
