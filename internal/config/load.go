package config

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"strings"

	"github.com/tsbup/tsbup/internal/yamlfile"
)

// Find returns the path of the project file in dir or the nearest folder above
// it, or "" if there is none.
func Find(dir string) (string, error) {
	dir, err := filepath.Abs(dir)
	if err != nil {
		return "", err
	}
	for {
		for _, name := range []string{FileName, "tsbup.yml"} {
			path := filepath.Join(dir, name)
			_, err := os.Stat(path)
			if err == nil {
				return path, nil
			}
			if !errors.Is(err, fs.ErrNotExist) && !errors.Is(err, fs.ErrPermission) {
				return "", fmt.Errorf("look for %s: %w", FileName, err)
			}
		}
		parent := filepath.Dir(dir)
		if parent == dir {
			return "", nil
		}
		dir = parent
	}
}

// Load reads the project file at path, or in the folder at path, with the local file
// beside it, and makes the paths in them absolute. An empty path gives an empty environment.
func Load(path string) (*Environment, error) {
	if path == "" {
		return &Environment{}, nil
	}
	if info, err := os.Stat(path); err == nil && info.IsDir() {
		path = filepath.Join(path, FileName)
	}
	file, err := yamlfile.Open(path, nil)
	if err != nil {
		return nil, err
	}
	local, err := openLocal(path)
	if err != nil {
		return nil, err
	}
	env, err := decode(file, local)
	if err != nil {
		return nil, err
	}
	if env.Path, err = filepath.Abs(path); err != nil {
		return nil, err
	}
	env.resolvePaths()
	if len(env.With) > 0 {
		// They are the file's own, unlike those that a flag may add later.
		all := env.AllServices()
		maps.Copy(all, env.Services)
		env.Services = all
	}
	return env, nil
}

func (e *Environment) resolvePaths() {
	for _, paths := range [][]string{e.Templates, e.Compose.Files, e.CACerts, e.Mounts} {
		for i, path := range paths {
			paths[i] = e.resolve(path)
		}
	}
	for i, source := range e.Manifests {
		path := e.resolve(source)
		if _, err := os.Stat(path); err == nil || !IsRemote(source) {
			e.Manifests[i] = path
		}
	}
	e.resolveImages()
	e.resolveCharts()
	e.resolveData()
	e.KindConfig, e.Compose.EnvFile = e.resolve(e.KindConfig), e.resolve(e.Compose.EnvFile)
	for name, broker := range e.Brokers {
		broker.CA = e.resolve(broker.CA)
		e.Brokers[name] = broker
	}
}

// IsRemote reports whether a source of manifests is a URL, or one of kustomize's short forms for a Git repository.
func IsRemote(source string) bool {
	return strings.Contains(source, "://") || strings.HasPrefix(source, "git@") || strings.HasPrefix(source, "github.com/")
}

// resolve makes the path at the start of value absolute. The rest, which in a
// mount is a path in the node, stays as it is.
func (e *Environment) resolve(value string) string {
	if value == "" || filepath.IsAbs(value) || strings.Contains(value, "://") {
		return value
	}
	base := filepath.Dir(e.Path)
	path, _, _ := strings.Cut(value, ":")
	rest := value[len(path):]
	if home, err := os.UserHomeDir(); err == nil && (path == "~" || strings.HasPrefix(path, "~/")) {
		base, path = home, path[1:]
	}
	// A file saved on Windows has to work elsewhere.
	return filepath.Join(base, strings.ReplaceAll(path, `\`, "/")) + rest
}
