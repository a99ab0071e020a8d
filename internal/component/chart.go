package component

import (
	"io/fs"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/tsbup/tsbup/assets"
	"github.com/tsbup/tsbup/internal/config"
	"github.com/tsbup/tsbup/internal/failure"
	"github.com/tsbup/tsbup/internal/kube/helm"
)

// podValues are the values that place a chart's pods and name their image.
type podValues struct {
	Image           string              `json:"image"`
	ImagePullPolicy corev1.PullPolicy   `json:"imagePullPolicy"`
	Tolerations     []corev1.Toleration `json:"tolerations,omitempty"`
	NodeSelector    map[string]string   `json:"nodeSelector,omitempty"`
	Certificates    switchValues        `json:"certificates"`
}

// placementValues place the pods of a chart that names its own image.
type placementValues struct {
	Tolerations []corev1.Toleration `json:"tolerations,omitempty"`
}

func placement(s Settings) placementValues { return placementValues{commonValues(s).Tolerations} }

type switchValues struct {
	Create bool `json:"create"`
}

func commonValues(s Settings) podValues {
	if s.ControlPlane == "" {
		return podValues{Image: s.Image, ImagePullPolicy: corev1.PullIfNotPresent}
	}
	// Tolerating the not-ready taint too would cost time: a pod that arrives
	// before the network fails to mount its volumes, and then backs off.
	controlPlane := corev1.Toleration{Key: "node-role.kubernetes.io/control-plane", Operator: corev1.TolerationOpExists}
	return podValues{Image: s.Image, ImagePullPolicy: corev1.PullNever, Tolerations: []corev1.Toleration{controlPlane}}
}

// CheckSet refuses chart values, each COMPONENT.KEY=VALUE, that no chart would take.
func CheckSet(set []string) error {
	charted := Names(Charted())
	for _, assignment := range set {
		key, _, hasValue := strings.Cut(assignment, "=")
		switch name, key, _ := strings.Cut(key, "."); {
		case !hasValue || key == "":
			return failure.Hint(failure.Usagef("cannot set %q", assignment), "give COMPONENT.KEY=VALUE, such as %s.logLevel=4", Catalog)
		case !slices.Contains(charted, name):
			err := failure.Suggest(failure.Usagef("cannot set %s: there is no chart %q", key, name), name, charted)
			return failure.Hint(err, "the charts are %s", strings.Join(charted, ", "))
		case key == "certificates.create" || key == "apiServices.create":
			return failure.Usagef("cannot set %s: it is for a plain helm install, and tsbup makes these itself", key)
		}
	}
	return nil
}

// release returns the component's chart with its values, and with extra laid over the user's.
func (c Component) release(s Settings, extra ...string) (*helm.Release, error) {
	var set []string
	for _, assignment := range s.Set {
		// A value of null goes back to the default, and need not be passed on.
		if own, ok := strings.CutPrefix(assignment, c.Name+"."); ok && !isNull(own) {
			set = append(set, own)
		}
	}
	files, err := fs.Sub(assets.Charts, "charts/"+c.Name)
	if err != nil {
		return nil, err
	}
	return helm.Load(files, c.values(s), append(set, extra...)...)
}

// readValues decodes the values that the component's chart sees: its own defaults, ours and the user's.
func (c Component) readValues(s Settings, into any) error {
	release, err := c.release(s)
	if err != nil {
		return err
	}
	return release.Values(into)
}

// HasImages reports whether the component runs an image other than tsbup's.
func (c Component) HasImages() bool { return c.upstream }

// Images returns those that the component runs, other than tsbup's.
func (c Component) Images(s Settings) ([]string, error) {
	if !c.upstream {
		return nil, nil
	}
	var values struct{ Image string }
	err := c.readValues(s, &values)
	return []string{values.Image}, err
}

// Manifests returns what the enabled components' charts would make, and so also checks their values.
func Manifests(s Settings) (string, error) {
	var out strings.Builder
	for _, c := range Charted() {
		if !s.Enabled(c.Name) {
			continue
		}
		var extra []string
		if c.apiServices != nil {
			extra = apiServiceValues([]byte("issued at start"))
		}
		release, err := c.release(s, extra...)
		if err != nil {
			return "", err
		}
		manifests, err := release.Render()
		if err != nil {
			return "", err
		}
		out.WriteString(release.CRDs() + manifests)
	}
	return out.String(), nil
}

func isNull(assignment string) bool {
	_, value, _ := strings.Cut(assignment, "=")
	return value == config.Null
}
