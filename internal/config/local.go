package config

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tsbup/tsbup/internal/yamlfile"
	"github.com/tsbup/tsbup/internal/yamlfile/shape"
)

// LocalFileName is the file, beside the project file and not committed, in which one checkout overrides it.
const LocalFileName = "tsbup.local.yaml"

// openLocal returns the local file beside the project file at path. One that is absent is empty.
func openLocal(path string) (yamlfile.File, error) {
	path = filepath.Join(filepath.Dir(path), LocalFileName)
	if _, err := os.Stat(path); errors.Is(err, fs.ErrNotExist) {
		return yamlfile.File{}, nil
	}
	return yamlfile.Open(path, nil)
}

// merge lays one mapping over another. Mappings and [Pairs] merge key by key,
// null removes a key, and any other value replaces the one that is there.
func merge(base, over *yamlfile.Node, s shape.Shape) {
	for _, entry := range over.Entries {
		field, _ := s.Field(entry.Key)
		switch i := slices.IndexFunc(base.Entries, func(e yamlfile.Entry) bool { return e.Key == entry.Key }); {
		case i < 0:
			base.Entries = append(base.Entries, entry)
		case entry.Value.Kind == yamlfile.Null:
			base.Entries = slices.Delete(base.Entries, i, i+1)
		case entry.Value.Kind == yamlfile.Mapping && base.Entries[i].Value.Kind == yamlfile.Mapping:
			merge(base.Entries[i].Value, entry.Value, field)
		case shape.Is[Pairs](field), shape.Is[Ports](field) && allHaveKeys(entry.Value):
			// Of two pairs with one key, the later counts.
			entry.Value.Items = slices.Concat(base.Entries[i].Value.Items, entry.Value.Items)
			fallthrough
		default:
			base.Entries[i] = entry
		}
	}
}

func allHaveKeys(list *yamlfile.Node) bool {
	return len(list.Items) > 0 && !slices.ContainsFunc(list.Items, func(item *yamlfile.Node) bool { return !strings.Contains(item.Text, "=") })
}
