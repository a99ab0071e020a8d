package project

import (
	"cmp"
	"encoding/json"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"sigs.k8s.io/kustomize/api/konfig"
	"sigs.k8s.io/kustomize/api/krusty"
	"sigs.k8s.io/kustomize/kyaml/filesys"

	"github.com/tsbup/tsbup/internal/failure"
	"github.com/tsbup/tsbup/internal/kube"
	"github.com/tsbup/tsbup/internal/yamlfile"
	"github.com/tsbup/tsbup/internal/yamlfile/shape"
)

// manifest is an object and the place where it was written.
type manifest struct {
	*unstructured.Unstructured
	source *yamlfile.Node
}

// readManifests returns the objects in files and folders, with first those that others need.
func readManifests(paths []string) ([]manifest, error) {
	var manifests []manifest
	for _, path := range paths {
		files, err := filesAt(path)
		if err != nil {
			return nil, failure.Usagef("read manifests: %w", err)
		}
		for _, file := range files {
			documents, err := file.Documents()
			if err != nil {
				return nil, err
			}
			if manifests, err = appendObjects(manifests, documents); err != nil {
				return nil, err
			}
		}
	}
	rank := func(m manifest) int {
		return slices.Index([]string{"Secret", "ConfigMap", "ServiceAccount", "CustomResourceDefinition", "Namespace"}, m.GetKind())
	}
	slices.SortStableFunc(manifests, func(a, b manifest) int { return rank(b) - rank(a) })
	return manifests, nil
}

// filesAt returns the file at root, or those below it. A folder with a kustomization counts as its result.
func filesAt(root string) ([]yamlfile.File, error) {
	info, err := os.Stat(root)
	if err != nil {
		return nil, err
	}
	if !info.IsDir() {
		file, err := yamlfile.Open(root, nil)
		return []yamlfile.File{file}, err
	}
	var files []yamlfile.File
	err = fs.WalkDir(os.DirFS(root), ".", func(name string, entry fs.DirEntry, err error) error {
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
		case entry.IsDir() || hidden || !slices.Contains([]string{".yaml", ".yml", ".json"}, strings.ToLower(filepath.Ext(name))):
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
	return yamlfile.File{Name: dir + " (kustomized)", Text: string(text)}, err
}

func appendObjects(manifests []manifest, documents []*yamlfile.Node) ([]manifest, error) {
	for _, document := range documents {
		apiVersion, kind := document.Get("apiVersion").Text, document.Get("kind").Text
		if items := document.Get("items"); strings.HasSuffix(kind, "List") && items.Kind == yamlfile.List {
			var err error
			if manifests, err = appendObjects(manifests, items.Items); err != nil {
				return nil, err
			}
			continue
		}
		if apiVersion == "" || kind == "" || document.Get("metadata", "name").Text == "" {
			return nil, document.Errorf("not a Kubernetes object: it needs an apiVersion, a kind and a metadata.name")
		}

		// The Go type, where there is one, tells that a label's 1.10 or yes is text.
		typed, _ := kube.Scheme().New(schema.FromAPIVersionAndKind(apiVersion, kind))
		object := &unstructured.Unstructured{}
		data, err := json.Marshal(document.Value(shape.Of(typed)))
		if err == nil {
			err = object.UnmarshalJSON(data)
		}
		if err != nil {
			return nil, document.Errorf("%w", err)
		}
		manifests = append(manifests, manifest{object, document})
	}
	return manifests, nil
}
