package component

import (
	"context"
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	utilversion "k8s.io/apimachinery/pkg/util/version"
	corev1ac "k8s.io/client-go/applyconfigurations/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/yaml"

	"github.com/tsbup/tsbup/internal/failure"
)

// Settings are kept in this ConfigMap.
const (
	settingsNamespace = metav1.NamespaceSystem
	settingsName      = "tsbup"
	settingsKey       = "settings.yaml"
)

// Settings are what the components were last asked to be. They are saved in the
// cluster before anything is changed, so that a later run can finish an
// interrupted one, and can tell a component that is off from one that is missing.
type Settings struct {
	// Version is that of the tsbup that saved them.
	Version    string   `json:"version"`
	Components []string `json:"components"`
	// Set holds chart values, as COMPONENT.KEY=VALUE.
	Set []string `json:"set,omitempty"`
	// MapImages holds the images that the templates' streams stand for, as STREAM:TAG=IMAGE.
	MapImages []string `json:"mapImages,omitempty"`

	Image string `json:"image"`
	// Registry is where the image was pushed, in a cluster that tsbup did not make.
	Registry string `json:"registry,omitempty"`
	// ControlPlane is the node with the catalog's data, in a cluster that tsbup made.
	ControlPlane string `json:"controlPlane,omitempty"`
	Ephemeral    bool   `json:"ephemeral,omitempty"`
}

// Enabled reports whether a component is on.
func (s Settings) Enabled(name string) bool { return slices.Contains(s.Components, name) }

// CheckUpgrade refuses a version of tsbup that is older than the one that
// saved s. Any version may follow a build that did not know its own.
func (s Settings) CheckUpgrade(to string) error {
	saved, savedErr := utilversion.ParseSemantic(s.Version)
	next, nextErr := utilversion.ParseSemantic(to)
	if savedErr != nil || nextErr != nil || saved.PreRelease() == "dev" || next.AtLeast(saved) {
		return nil
	}
	return failure.Hint(fmt.Errorf("the cluster has tsbup %s, and this is %s: a downgrade could lose its data", s.Version, to),
		"use tsbup %s or later, or delete the cluster first", s.Version)
}

// Settings returns those saved in the cluster, or nil.
func (c *Cluster) Settings(ctx context.Context) (*Settings, error) {
	var saved corev1.ConfigMap
	err := c.Client.Get(ctx, client.ObjectKey{Namespace: settingsNamespace, Name: settingsName}, &saved)
	if apierrors.IsNotFound(err) {
		return nil, nil
	}
	var settings Settings
	if err == nil {
		err = yaml.Unmarshal([]byte(saved.Data[settingsKey]), &settings)
	}
	if err != nil {
		return nil, fmt.Errorf("read ConfigMap %s/%s: %w", settingsNamespace, settingsName, err)
	}
	return &settings, nil
}

// Save keeps settings in the cluster.
func (c *Cluster) Save(ctx context.Context, settings Settings) error {
	data, err := yaml.Marshal(settings)
	if err != nil {
		return err
	}
	return c.apply(ctx, corev1ac.ConfigMap(settingsName, settingsNamespace).WithLabels(managed()).WithData(map[string]string{settingsKey: string(data)}))
}
