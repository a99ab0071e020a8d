package config

import (
	"errors"
	"net/url"
	"slices"

	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/tsbup/tsbup/internal/failure"
	"github.com/tsbup/tsbup/internal/shell"
	"github.com/tsbup/tsbup/internal/yamlfile"
)

// checkType goes first, so that a file of another kind is not blamed for each of its keys.
func checkType(root *yamlfile.Node) error {
	if kind := root.Get("kind"); kind.Text != "" && kind.Text != Kind {
		return kind.Errorf("kind is %q, but a project file's is %s", kind.Text, Kind)
	}
	if version := root.Get("apiVersion"); version.Text != "" && version.Text != APIVersion {
		return failure.Hint(version.Errorf("apiVersion is %q, but this tsbup reads %s", version.Text, APIVersion),
			"correct it, or upgrade tsbup if the file is for a newer one")
	}
	return nil
}

// validate reports the mistakes that would otherwise show only once a cluster has been made.
func validate(env *Environment, root *yamlfile.Node) error {
	var errs []error
	if env.Namespace != "" {
		errs = append(errs, checkName(root.Get("namespace"), "namespace", env.Namespace))
	}
	if env.Workers != nil && *env.Workers < 0 {
		errs = append(errs, root.Get("workers").Errorf("workers cannot be negative"))
	}
	for _, list := range root.Entries {
		if i := slices.IndexFunc(list.Value.Items, func(n *yamlfile.Node) bool { return n.Text == "" && n.Kind != yamlfile.Mapping }); i >= 0 {
			errs = append(errs, list.Value.Items[i].Errorf("%s has an empty item", list.Key))
		}
	}
	errs = append(errs, checkImages(env.Images, root.Get("images")), checkCharts(env.Charts, root.Get("charts")))
	errs = append(errs, checkData(env, root))
	for _, entry := range root.Get("brokers").Entries {
		errs = append(errs, checkName(entry.Value, "broker", entry.Key), checkBroker(entry, env.Brokers[entry.Key]))
	}

	variables := map[string]string{}
	for _, entry := range root.Get("services").Entries {
		errs = append(errs, checkName(entry.Value, "service", entry.Key))
		if service := env.Services[entry.Key]; service.Class != "" && len(service.Traits) > 0 {
			errs = append(errs, entry.Value.Errorf("service %s has both a class and traits: give one", entry.Key))
		}
		for _, port := range entry.Value.Get("port").Items {
			if _, err := (Ports{port.Text}).Parse(); err != nil {
				errs = append(errs, port.Errorf("service %s: %w", entry.Key, err))
			}
		}
		for _, variable := range entry.Value.Get("env").Entries {
			switch {
			case !shell.IsName(variable.Key):
				errs = append(errs, variable.Value.Errorf("%q cannot name a variable: use letters, digits and _", variable.Key))
			case variable.Value.Text == "":
				errs = append(errs, variable.Value.Errorf("%s needs the key of a credential, such as uri", variable.Key))
			case checkPattern(variable.Value.Text) != nil:
				errs = append(errs, variable.Value.Errorf("the pattern of %s cannot be read: %w", variable.Key, checkPattern(variable.Value.Text)))
			case variables[variable.Key] != "":
				errs = append(errs, variable.Value.Errorf("%s is already set by service %s", variable.Key, variables[variable.Key]))
			}
			variables[variable.Key] = entry.Key
		}
	}
	return errors.Join(append(errs, checkContainers(env, root))...)
}

func checkName(at *yamlfile.Node, what, name string) error {
	if len(validation.IsDNS1123Label(name)) == 0 {
		return nil
	}
	return at.Errorf("%q cannot name a %s: use up to 63 lower-case letters, digits and inner hyphens", name, what)
}

func checkBroker(entry yamlfile.Entry, broker Broker) error {
	if u, err := url.Parse(broker.URL); err != nil || u.Host == "" || u.Scheme != "http" && u.Scheme != "https" {
		return entry.Value.Get("url").Errorf("broker %s needs a url that starts with http:// or https://", entry.Key)
	}
	if broker.BasicSecret != "" && broker.BearerSecret != "" {
		return entry.Value.Errorf("broker %s has both a basicSecret and a bearerSecret: give one", entry.Key)
	}
	if which := broker.UpdateParameters; which != "" && which != "all" && which != "changed" {
		return entry.Value.Get("updateParameters").Errorf("updateParameters must be all or changed, not %q", which)
	}
	return nil
}
