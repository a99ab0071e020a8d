// Package config is what the template broker and its operator agree on: the
// broker's configuration file and its address.
package config

import (
	"fmt"
	"os"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/yaml"
)

const (
	// Port is where the broker listens by default.
	Port = 8443
	// BasePath is the path of the broker's URL. RBAC guards the broker by it.
	BasePath = "/brokers/template.openshift.io"
	// HealthPath answers without authentication.
	HealthPath = "/healthz"
)

const (
	apiVersion = "config.templateservicebroker.openshift.io/v1"
	kind       = "TemplateServiceBrokerConfig"
)

// Config is a TemplateServiceBrokerConfig.
type Config struct {
	metav1.TypeMeta `json:",inline"`

	// TemplateNamespaces are the namespaces whose templates are offered, in order of precedence.
	TemplateNamespaces []string `json:"templateNamespaces"`
}

// Encode returns the text of a configuration file.
func (c Config) Encode() string {
	c.APIVersion, c.Kind = apiVersion, kind
	data, _ := yaml.Marshal(c) // Strings always encode.
	return string(data)
}

// Load reads a configuration file.
func Load(path string) (Config, error) {
	data, err := os.ReadFile(path)
	if err != nil {
		return Config{}, fmt.Errorf("read configuration: %w", err)
	}
	var c Config
	if err := yaml.UnmarshalStrict(data, &c); err != nil {
		return Config{}, fmt.Errorf("read %s: %w", path, err)
	}
	if c.APIVersion != apiVersion || c.Kind != kind {
		return Config{}, fmt.Errorf("%s is not a %s of %s", path, kind, apiVersion)
	}
	return c, nil
}
