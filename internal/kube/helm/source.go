package helm

import (
	"cmp"
	"context"
	"crypto/sha256"
	"fmt"
	"io"
	"net/netip"
	"net/url"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"strings"
	"time"

	"helm.sh/helm/v3/pkg/chart/loader"
	"helm.sh/helm/v3/pkg/cli"
	"helm.sh/helm/v3/pkg/downloader"
	"helm.sh/helm/v3/pkg/getter"
	"helm.sh/helm/v3/pkg/registry"
	"helm.sh/helm/v3/pkg/repo"

	"github.com/tsbup/tsbup/internal/failure"
	"github.com/tsbup/tsbup/internal/yamlfile"
)

// Source says where a chart is, as the arguments of helm install do. A chart on this machine has an absolute path.
type Source struct {
	Chart, Repo, Version string
}

// String leaves out any login or token.
func (s Source) String() string {
	text := strings.TrimSpace(yamlfile.Shown(s.Chart) + " " + s.Version)
	if s.Repo != "" {
		text += " of " + yamlfile.Shown(s.Repo)
	}
	return text
}

// isPinned reports whether s names one version, which is taken never to change.
func (s Source) isPinned() bool {
	const version = `v?\d+\.\d+\.\d+([-+_][\w.+-]+)?`
	return regexp.MustCompile(`^`+version+`$`).MatchString(s.Version) ||
		regexp.MustCompile(`(:`+version+`|-`+version+`\.tgz|@sha256:\w+)$`).MatchString(path.Base(yamlfile.Shown(s.Chart)))
}

// locate returns the chart's path on this machine. If a chart that is not pinned cannot be
// downloaded, it returns the last copy of it, with the reason as stale.
func (s Source) locate(ctx context.Context) (path string, stale, err error) {
	if filepath.IsAbs(s.Chart) {
		return s.Chart, nil, nil
	}
	cache, err := os.UserCacheDir()
	if err != nil {
		cache = os.TempDir()
	}
	path = filepath.Join(cache, "tsbup", "charts", fmt.Sprintf("%x.tgz", sha256.Sum256([]byte(s.Chart+"\n"+s.Repo+"\n"+s.Version))))
	_, absent := os.Stat(path)
	if absent == nil && s.isPinned() {
		return path, nil, nil
	}
	if err = interruptible(ctx, func() error { return s.download(path) }); err == nil || ctx.Err() != nil {
		return path, nil, cmp.Or(ctx.Err(), err)
	}
	err = fmt.Errorf("download %s: %s", s, withoutSecrets(err.Error()))
	if absent == nil {
		return path, err, nil
	}
	return "", nil, failure.Hint(err, "check the chart's name and version; for a login, use helm repo add or helm registry login")
}

// download has the user's repositories, logins and plugins, as helm does.
func (s Source) download(target string) error {
	settings, ref := cli.New(), s.Chart
	getters := getter.All(settings)
	if registry.IsOCI(s.Repo) {
		ref = strings.TrimSuffix(s.Repo, "/") + "/" + s.Chart
	}
	d := downloader.ChartDownloader{Out: io.Discard, Getters: getters, RepositoryConfig: settings.RepositoryConfig, RepositoryCache: settings.RepositoryCache}
	var err error
	switch {
	case registry.IsOCI(ref):
		options := []registry.ClientOption{registry.ClientOptCredentialsFile(settings.RegistryConfig), registry.ClientOptEnableCache(true)}
		if isOnLoopback(ref) {
			options = append(options, registry.ClientOptPlainHTTP())
		}
		d.RegistryClient, err = registry.NewClient(options...)
		d.Options = append(d.Options, getter.WithRegistryClient(d.RegistryClient))
	case s.Repo != "":
		known := knownRepository(settings, s.Repo)
		ref, err = repo.FindChartInAuthAndTLSAndPassRepoURL(s.Repo, known.Username, known.Password, s.Chart, s.Version,
			known.CertFile, known.KeyFile, known.CAFile, known.InsecureSkipTLSverify, known.PassCredentialsAll, getters)
		if known.PassCredentialsAll || origin(ref) == origin(s.Repo) {
			d.Options = append(d.Options, getter.WithBasicAuth(known.Username, known.Password),
				getter.WithTLSClientConfig(known.CertFile, known.KeyFile, known.CAFile), getter.WithInsecureSkipVerifyTLS(known.InsecureSkipTLSverify))
		}
		if err == nil && registry.IsOCI(ref) { // An index may point into a registry.
			return Source{Chart: ref}.download(target)
		}
		// Or Helm would search every index for the address, and fail on one that it lacks.
		d.RepositoryConfig = ""
	}
	if err != nil {
		return err
	}

	if err := os.MkdirAll(filepath.Dir(target), 0o700); err != nil {
		return err
	}
	dir, err := os.MkdirTemp(filepath.Dir(target), "download")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	archive, _, err := d.DownloadTo(ref, s.Version, dir)
	if err != nil {
		return err
	}
	// A proxy's login page must not stay in the cache.
	if _, err := loader.LoadFile(archive); err != nil {
		return fmt.Errorf("what came is not a chart: %w", err)
	}
	return os.Rename(archive, target)
}

// knownRepository returns what helm repo add has stored for a URL, if anything.
func knownRepository(settings *cli.EnvSettings, address string) repo.Entry {
	if file, err := repo.LoadFile(settings.RepositoryConfig); err == nil {
		for _, entry := range file.Repositories {
			if strings.TrimSuffix(entry.URL, "/") == strings.TrimSuffix(address, "/") {
				return *entry
			}
		}
	}
	return repo.Entry{}
}

func origin(address string) string {
	u, err := url.Parse(address)
	if err != nil {
		return address
	}
	return u.Scheme + "://" + u.Host
}

// isOnLoopback tells the registries that speak plain HTTP, as it does for Docker.
func isOnLoopback(address string) bool {
	u, err := url.Parse(address)
	if err != nil {
		return false
	}
	ip, _ := netip.ParseAddr(u.Hostname())
	return u.Hostname() == "localhost" || ip.IsLoopback()
}

// withoutSecrets drops the login and the query from each URL in one of Helm's messages.
func withoutSecrets(message string) string {
	return regexp.MustCompile(`(\w+://)(?:[^/\s"]*@)?([^\s"?]*)(?:\?[^\s"]*)?`).ReplaceAllString(message, "$1$2")
}

// interruptible is for Helm's calls that take no context. Once ctx has ended, work has a moment to give its own reason.
func interruptible(ctx context.Context, work func() error) error {
	ended := make(chan error, 1)
	go func() { ended <- work() }()
	select {
	case err := <-ended:
		return err
	case <-ctx.Done():
	}
	select {
	case err := <-ended:
		return err
	case <-time.After(500 * time.Millisecond):
		return ctx.Err()
	}
}
