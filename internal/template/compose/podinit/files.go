package podinit

import (
	"archive/tar"
	"compress/gzip"
	"encoding/json"
	"errors"
	"io"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
)

// VersionRecord is the PAX record, on each entry of the archive, that changes whenever the entry does.
const VersionRecord = "TSBUP.version"

// update brings to the store what has changed on the user's machine since the last update.
// What the service itself has written stays, unless the user has changed that very file.
func (f Files) update(archive string) error {
	root, err := os.OpenRoot(f.Store)
	if err != nil {
		return err
	}
	defer root.Close()

	record := f.Record + ".json"
	before, after := map[string]string{}, map[string]string{}
	if data, err := root.ReadFile(record); err == nil {
		if f.Once {
			return nil
		}
		if err := json.Unmarshal(data, &before); err != nil {
			return err
		}
	}
	owner, _ := json.Marshal(f.Owner) // Numbers always encode.

	err = readArchive(archive, func(header *tar.Header, content io.Reader) error {
		entry, rest, _ := strings.Cut(header.Name, "/")
		if entry != f.Entry {
			return nil
		}
		name := path.Join(Content, rest)
		if after[name] = header.PAXRecords[VersionRecord] + string(owner); after[name] == before[name] && exists(root, name) {
			return nil
		}
		if f.Owner != nil {
			header.Uid, header.Gid = f.Owner.UID, f.Owner.GID
		}
		return put(root, name, header, content)
	})
	if err != nil {
		return err
	}
	for _, name := range slices.Backward(slices.Sorted(maps.Keys(before))) {
		if _, stays := after[name]; !stays {
			_ = root.Remove(name) // A folder stays if the service has files of its own in it.
		}
	}

	data, _ := json.Marshal(after) // Strings always encode.
	if err := root.WriteFile(record+".new", data, 0o600); err != nil {
		return err
	}
	return root.Rename(record+".new", record)
}

func readArchive(dir string, visit func(*tar.Header, io.Reader) error) error {
	entries, err := os.ReadDir(dir)
	if err != nil {
		return err
	}
	var parts []io.Reader
	// The kubelet keeps its own folders there, with names that start with a dot.
	for _, entry := range slices.DeleteFunc(entries, func(e fs.DirEntry) bool { return e.Name()[0] == '.' }) {
		part, err := os.Open(filepath.Join(dir, entry.Name()))
		if err != nil {
			return err
		}
		defer part.Close()
		parts = append(parts, part)
	}
	unpacked, err := gzip.NewReader(io.MultiReader(parts...))
	if err != nil {
		return err
	}
	for archive := tar.NewReader(unpacked); ; {
		header, err := archive.Next()
		if errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
		if err := visit(header, archive); err != nil {
			return err
		}
	}
}
