package helm

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"helm.sh/helm/v3/pkg/action"
	"helm.sh/helm/v3/pkg/kube"
	"helm.sh/helm/v3/pkg/release"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	tsbupkube "github.com/tsbup/tsbup/internal/kube"
)

const (
	// deployedLabel marks a release that [Client.Deploy] has ever written. Helm hands labels down to later revisions.
	deployedLabel = "tsbup.dev/deployed"
	// description has the digest of the chart's files: Helm stores no subchart, and alters the rest. Unlike
	// a label, it is not handed down to a revision that the user makes with helm.
	description = "Deployed by tsbup from files "
)

// State is how the last revision of a release ended.
type State int

// The states.
const (
	Deployed State = iota
	Failed
	// Interrupted is for a revision, or a removal, that never ended.
	Interrupted
)

// Status is what a cluster has of a release.
type Status struct {
	// Content has no Files if someone else made the last revision.
	Content
	State State
	// Ours is false if only helm has ever written it.
	Ours bool
	// Objects are those of the last revision, without its hooks.
	Objects []*unstructured.Unstructured
}

// Status returns nil if there is no such release.
func (c *Client) Status() (*Status, error) {
	last, err := c.last()
	if last == nil || last.Info.Status == release.StatusUninstalled {
		return nil, err
	}
	status := &Status{Ours: last.Labels[deployedLabel] != "", State: Interrupted}
	status.Content = Content{Chart: last.Chart.Name(), Version: last.Chart.Metadata.Version, Values: digest(orEmpty(last.Config))}
	if files, ok := strings.CutPrefix(last.Info.Description, description); ok {
		status.Files = files
	}
	switch last.Info.Status {
	case release.StatusDeployed:
		status.State = Deployed
	case release.StatusFailed:
		status.State = Failed
	}
	if status.Objects, err = tsbupkube.Decode(last.Manifest); err != nil {
		return nil, fmt.Errorf("read release %s: %w", c.name, err)
	}
	return status, nil
}

func orEmpty(values map[string]any) map[string]any {
	if values == nil {
		return map[string]any{}
	}
	return values
}

// Deploy installs p or upgrades to it, whatever a failed or an interrupted run has left. It never rolls back.
func (c *Client) Deploy(ctx context.Context, p *Package, s Supervisor) error {
	return c.supervised(ctx, s, func(k *supervised) error {
		history, err := c.settle()
		if err != nil {
			return err
		}
		loaded, err := p.load()
		if err != nil {
			return err
		}
		for _, revision := range slices.Backward(history) {
			if revision.Info.Status != release.StatusFailed {
				break
			}
			k.unfinished = append(k.unfinished, revision.Manifest)
		}
		labels := map[string]string{deployedLabel: "true"}
		// A release that has never worked is installed again, so that its install hooks run.
		if len(k.unfinished) == len(history) {
			install := action.NewInstall(c.config)
			install.ReleaseName, install.Namespace, install.Labels, install.Description = c.name, c.namespace, labels, description+p.Files
			install.Replace, install.Wait, install.Timeout, install.DisableOpenAPIValidation = true, true, hookTimeout, true
			_, err = install.Run(loaded, p.values)
			return err
		}
		if err := c.upgradeCRDs(p); err != nil {
			return fmt.Errorf("upgrade its CRDs: %w", err)
		}
		upgrade := action.NewUpgrade(c.config)
		upgrade.Namespace, upgrade.Labels, upgrade.Description, upgrade.MaxHistory = c.namespace, labels, description+p.Files, maxHistory
		upgrade.ResetValues, upgrade.Wait, upgrade.Timeout, upgrade.DisableOpenAPIValidation = true, true, hookTimeout, true
		_, err = upgrade.Run(c.name, loaded, p.values)
		return err
	})
}

// Remove uninstalls a release, but for the objects that s keeps.
func (c *Client) Remove(ctx context.Context, s Supervisor) error {
	return c.supervised(ctx, s, func(*supervised) error { return c.Uninstall() })
}

// supervised prefers the supervisor's own error, of which Helm passes on only the text.
func (c *Client) supervised(ctx context.Context, s Supervisor, work func(*supervised) error) error {
	k := &supervised{Client: c.kube, Supervisor: s, replacer: replacer{c.kube, ctx}}
	c.config.KubeClient, c.config.Releases.MaxHistory = k, maxHistory
	return interruptible(ctx, func() error {
		if err := work(k); err != nil {
			return cmp.Or(k.failure, ctx.Err(), err)
		}
		return nil
	})
}

// upgradeCRDs does what Helm leaves out, so that an upgrade ends where an install would.
func (c *Client) upgradeCRDs(p *Package) error {
	enabled, err := p.enabled()
	if err != nil {
		return err
	}
	var crds kube.ResourceList
	for _, file := range enabled.CRDObjects() {
		found, err := c.kube.Build(bytes.NewReader(file.File.Data), false)
		if err != nil {
			return fmt.Errorf("%s: %w", file.Filename, err)
		}
		crds = append(crds, found...)
	}
	if len(crds) == 0 {
		return nil
	}
	if _, err := c.kube.UpdateThreeWayMerge(crds, crds, false); err != nil {
		return err
	}
	if err := c.kube.Wait(crds, hookTimeout); err != nil {
		return err
	}
	mapper, err := c.config.RESTClientGetter.ToRESTMapper()
	meta.MaybeResetRESTMapper(mapper)
	return err
}
