package project

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/api/konfig"
	"sigs.k8s.io/kustomize/api/krusty"
	"sigs.k8s.io/kustomize/kyaml/filesys"

	"github.com/tsbup/tsbup/internal/config"
	"github.com/tsbup/tsbup/internal/yamlfile"
)

// filesAt reads whatever "kubectl apply" takes after -f or -k. A kustomization counts as its result.
func filesAt(ctx context.Context, source string) ([]yamlfile.File, error) {
	if config.IsRemote(source) {
		file, err := fetch(ctx, source)
		return []yamlfile.File{file}, err
	}
	paths := []string{source}
	if _, err := os.Stat(source); err != nil {
		if paths, _ = filepath.Glob(source); len(paths) == 0 {
			return nil, err
		}
	}
	var files []yamlfile.File
	for _, path := range paths {
		found, err := localFiles(path)
		if err != nil {
			return nil, err
		}
		files = append(files, found...)
	}
	return files, nil
}

// fetch downloads a file, or builds a kustomization in a Git repository. An address over HTTP may be either.
func fetch(ctx context.Context, source string) (yamlfile.File, error) {
	u, err := url.Parse(source)
	if err != nil || u.Scheme != "http" && u.Scheme != "https" {
		return kustomize(source)
	}
	file, err := yamlfile.Fetch(ctx, source, "manifest")
	if err == nil || ctx.Err() != nil || isManifestName(u.Path) {
		return file, err
	}
	file, gitErr := kustomize(source)
	if gitErr == nil {
		return file, nil
	}
	if strings.Contains(u.Path, "//") || strings.Contains(u.Path, ".git") || u.Query().Has("ref") {
		// Its error repeats the address, in which there may be a token.
		return file, errors.New(strings.ReplaceAll(gitErr.Error(), source, yamlfile.Shown(source)))
	}
	return file, err
}

func isManifestName(name string) bool {
	return slices.Contains([]string{".yaml", ".yml", ".json"}, strings.ToLower(filepath.Ext(name)))
}

// localFiles returns the file at root, or those below it.
func localFiles(root string) ([]yamlfile.File, error) {
	if slices.Contains(konfig.RecognizedKustomizationFileNames(), filepath.Base(root)) {
		root = filepath.Dir(root)
	}
	if info, err := os.Stat(root); err != nil || !info.IsDir() {
		file, err := yamlfile.Open(root, nil)
		return []yamlfile.File{file}, err
	}
	var files []yamlfile.File
	err := fs.WalkDir(os.DirFS(root), ".", func(name string, entry fs.DirEntry, err error) error {
		path := filepath.Join(root, name)
		hidden := name != "." && strings.HasPrefix(entry.Name(), ".")
		switch {
		case err != nil:
			return err
		case entry.IsDir() && hidden:
			return fs.SkipDir
		case entry.IsDir() && hasKustomization(path):
			file, err := kustomize(path)
			files = append(files, file)
			return cmp.Or(err, fs.SkipDir)
		case entry.IsDir() || hidden || !isManifestName(name):
			return nil
		}
		file, err := yamlfile.Open(path, nil)
		files = append(files, file)
		return err
	})
	return files, err
}

func hasKustomization(dir string) bool {
	return slices.ContainsFunc(konfig.RecognizedKustomizationFileNames(), func(name string) bool {
		_, err := os.Stat(filepath.Join(dir, name))
		return err == nil
	})
}

func kustomize(dir string) (yamlfile.File, error) {
	resources, err := krusty.MakeKustomizer(krusty.MakeDefaultOptions()).Run(filesys.MakeFsOnDisk(), dir)
	if err != nil {
		return yamlfile.File{}, err
	}
	text, err := resources.AsYaml()
	return yamlfile.File{Name: yamlfile.Shown(dir) + " (kustomized)", Text: string(text)}, err
}
