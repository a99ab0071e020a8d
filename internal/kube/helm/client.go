package helm

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"helm.sh/helm/v3/pkg/action"
	"helm.sh/helm/v3/pkg/kube"
	"helm.sh/helm/v3/pkg/release"
	"helm.sh/helm/v3/pkg/releaseutil"
	"helm.sh/helm/v3/pkg/storage/driver"
	"k8s.io/client-go/rest"
)

const (
	// maxHistory is how many revisions of a release are kept.
	maxHistory = 5
	// hookTimeout is only there because Helm wants one. The caller's context ends a wait.
	hookTimeout = time.Hour
)

// Client acts on one release in a cluster. It waits for no pod by itself.
type Client struct {
	namespace, name string
	kube            *kube.Client
	config          *action.Configuration
}

// NewClient returns a client for the release in the namespace of the same name.
// Since most of Helm takes no context, ctx governs all of the client's requests.
func NewClient(ctx context.Context, cluster *rest.Config, name string) (*Client, error) {
	return NewClientIn(ctx, cluster, name, name)
}

// NewClientIn is [NewClient] for a release in any namespace.
func NewClientIn(ctx context.Context, cluster *rest.Config, namespace, name string) (*Client, error) {
	access, err := newAccess(ctx, cluster, namespace)
	if err != nil {
		return nil, err
	}
	config := &action.Configuration{}
	if err := config.Init(access, namespace, "secret", func(string, ...any) {}); err != nil {
		return nil, err
	}
	objects := kube.New(access)
	config.KubeClient = replacer{objects, ctx}
	return &Client{namespace, name, objects, config}, nil
}

// Exists reports whether there is a release of that name, in whatever state.
func (c *Client) Exists() (bool, error) {
	last, err := c.last()
	return last != nil, err
}

// Has reports whether r is deployed just as it is.
func (c *Client) Has(r *Release) (bool, error) {
	last, err := c.last()
	return last != nil && last.Info.Status == release.StatusDeployed && content(last.Chart, last.Config) == content(r.chart, r.values), err
}

// Apply installs r or upgrades to it, whatever an interrupted run has left. It leaves CRDs to the caller.
func (c *Client) Apply(r *Release) error {
	if err := c.apply(r); err != nil {
		return fmt.Errorf("install chart %s: %w", c.name, err)
	}
	return nil
}

func (c *Client) apply(r *Release) error {
	history, err := c.settle()
	if err != nil {
		return err
	} else if len(history) == 0 {
		return c.install(r)
	}
	upgrade := action.NewUpgrade(c.config)
	upgrade.Namespace, upgrade.MaxHistory = c.namespace, maxHistory
	upgrade.ResetValues, upgrade.DisableOpenAPIValidation = true, true
	_, err = upgrade.Run(c.name, r.chart, r.values)
	return err
}

func (c *Client) install(r *Release) error {
	install := action.NewInstall(c.config)
	install.ReleaseName, install.Namespace = c.name, c.namespace
	// The API server validates too, without a download of its whole schema.
	install.SkipCRDs, install.DisableOpenAPIValidation = true, true
	_, err := install.Run(r.chart, r.values)
	return err
}

// Restore puts back those of the release's objects that were deleted or edited. It makes no revision.
func (c *Client) Restore() error {
	last, err := c.last()
	if last == nil {
		return err
	}
	objects, err := c.config.KubeClient.Build(strings.NewReader(last.Manifest), false)
	if err == nil {
		err = markOwned(objects, c.namespace, c.name)
	}
	if err == nil {
		_, err = c.config.KubeClient.Update(objects, objects, false)
	}
	if err != nil {
		return fmt.Errorf("restore release %s: %w", c.name, err)
	}
	return nil
}

// Uninstall removes the release, if there is one.
func (c *Client) Uninstall() error {
	uninstall := action.NewUninstall(c.config)
	uninstall.IgnoreNotFound, uninstall.DeletionPropagation, uninstall.Timeout = true, "background", hookTimeout
	if _, err := uninstall.Run(c.name); err != nil {
		return fmt.Errorf("uninstall release %s: %w", c.name, err)
	}
	return nil
}

// settle ends what an interrupted run has left open, and returns the revisions that there are then.
func (c *Client) settle() ([]*release.Release, error) {
	history, err := c.history()
	if len(history) == 0 {
		return nil, err
	}
	switch last := history[len(history)-1]; {
	case last.Info.Status == release.StatusUninstalling || last.Info.Status == release.StatusUninstalled:
		return nil, c.Uninstall()
	case last.Info.Status.IsPending():
		// Helm upgrades from a failed release, but would wait for ever for a pending one.
		last.SetStatus(release.StatusFailed, "Interrupted")
		return history, c.config.Releases.Update(last)
	}
	return history, nil
}

// last returns the newest revision, or nil.
func (c *Client) last() (*release.Release, error) {
	history, err := c.history()
	if len(history) == 0 {
		return nil, err
	}
	return history[len(history)-1], nil
}

// history returns the revisions, oldest first.
func (c *Client) history() ([]*release.Release, error) {
	history, err := c.config.Releases.History(c.name)
	if err != nil && !errors.Is(err, driver.ErrReleaseNotFound) {
		return nil, fmt.Errorf("read release %s: %w", c.name, err)
	}
	releaseutil.SortByRevision(history)
	return history, nil
}
