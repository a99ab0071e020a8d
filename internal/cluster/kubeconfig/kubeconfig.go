// Package kubeconfig adds a cluster to the user's kubeconfig and takes it out
// again, leaving all other entries as they are.
package kubeconfig

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"
	"k8s.io/client-go/tools/clientcmd/api"

	"github.com/tsbup/tsbup/internal/failure"
	"github.com/tsbup/tsbup/internal/kube"
)

// extension marks the contexts that tsbup wrote.
const extension = "tsbup.dev"

// Files are the kubeconfig files in effect, in order of precedence.
type Files []string

// Find returns the files that kubectl would read, given its --kubeconfig flag.
func Find(explicit string) Files {
	if explicit != "" {
		return Files{explicit}
	}
	listed := slices.DeleteFunc(filepath.SplitList(os.Getenv(clientcmd.RecommendedConfigPathEnvVar)), func(path string) bool { return path == "" })
	if len(listed) > 0 {
		return listed
	}
	home, _ := os.UserHomeDir()
	return Files{filepath.Join(home, clientcmd.RecommendedHomeDir, clientcmd.RecommendedFileName)}
}

// Primary returns the file that takes new entries: the first that exists, or else the last.
func (f Files) Primary() string {
	for _, path := range f {
		if _, err := os.Stat(path); err == nil {
			return path
		}
	}
	return f[len(f)-1]
}

// Check reports a file that [Files.Add] would be unable to read.
func (f Files) Check() error {
	_, err := read(f.Primary())
	return err
}

// Add copies the current context of from, whose cluster and user have the
// context's name. If use is set, it becomes the current context.
func (f Files) Add(ctx context.Context, from *api.Config, use bool) error {
	name := from.CurrentContext
	return edit(ctx, f.Primary(), func(config *api.Config) {
		entry := from.Contexts[name].DeepCopy()
		entry.Extensions = map[string]runtime.Object{extension: &runtime.Unknown{Raw: []byte(`{"managed":true}`)}}
		// The user's choice of namespace holds for as long as the cluster is the same.
		if old, cluster := config.Contexts[name], config.Clusters[name]; old != nil && cluster != nil &&
			slices.Equal(cluster.CertificateAuthorityData, from.Clusters[name].CertificateAuthorityData) {
			entry.Namespace = old.Namespace
		}
		config.Contexts[name], config.Clusters[name], config.AuthInfos[name] = entry, from.Clusters[name], from.AuthInfos[name]
		if use {
			config.CurrentContext = name
		}
	})
}

// Remove takes a context, and the cluster and user of its name, out of every
// file. With onlyOurs it spares one that [Files.Add] did not write.
func (f Files) Remove(ctx context.Context, name string, onlyOurs bool) error {
	var errs []error
	for _, path := range f {
		errs = append(errs, edit(ctx, path, func(config *api.Config) {
			if entry := config.Contexts[name]; onlyOurs && (entry == nil || entry.Extensions[extension] == nil) {
				return
			}
			delete(config.Contexts, name)
			delete(config.Clusters, name)
			delete(config.AuthInfos, name)
			if config.CurrentContext == name {
				config.CurrentContext = ""
			}
		}))
	}
	return errors.Join(errs...)
}

func (f Files) load() (*api.Config, error) {
	config, err := (&clientcmd.ClientConfigLoadingRules{Precedence: f}).Load()
	if err != nil {
		return nil, failure.Usagef("read kubeconfig: %w", err)
	}
	return config, nil
}

// Namespace returns that of the named context, or "" if it has none.
func (f Files) Namespace(name string) string {
	if config, err := f.load(); err == nil && config.Contexts[name] != nil {
		return config.Contexts[name].Namespace
	}
	return ""
}

// Context returns the credentials of the named context.
func (f Files) Context(name string) (*rest.Config, error) {
	config, err := f.load()
	if err != nil {
		return nil, err
	}
	if config.Contexts[name] == nil {
		return nil, failure.Hint(failure.Usagef("the kubeconfig has no context %q", name), "list the contexts with: kubectl config get-contexts")
	}
	config.CurrentContext = name
	return Credentials(config)
}

// Credentials returns those of config's current context.
func Credentials(config *api.Config) (*rest.Config, error) {
	credentials, err := clientcmd.NewDefaultClientConfig(*config, nil).ClientConfig()
	if err != nil {
		return nil, fmt.Errorf("use context %s: %w", config.CurrentContext, err)
	}
	credentials.WarningHandler = rest.NoWarnings{}
	return kube.Tune(credentials), nil
}
