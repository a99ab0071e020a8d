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

// sharedRecord has the version of each entry that any service last put in the store. No service has this name.
const sharedRecord = "_all"

// update brings to the store what has changed on the user's machine since the last update.
// What a service has written stays, unless the user has changed that very file.
func (f Files) update(archive string) error {
	root, err := os.OpenRoot(f.Store)
	if err != nil {
		return err
	}
	defer root.Close()
	if f.Once && exists(root, f.Record+".json") {
		return nil
	}
	before, err := readRecord(root, f.Record)
	if err != nil {
		return err
	}
	shared, err := readRecord(root, sharedRecord)
	if err != nil {
		return err
	}
	after := record{}
	owner, _ := json.Marshal(f.Owner) // Numbers always encode.

	err = readArchive(archive, func(header *tar.Header, content io.Reader) error {
		entry, rest, _ := strings.Cut(header.Name, "/")
		if entry != f.Entry {
			return nil
		}
		name, version := path.Join(Content, rest), header.PAXRecords[VersionRecord]
		if after[name] = version + string(owner); after[name] == before[name] && exists(root, name) {
			return nil
		}
		if f.Owner != nil {
			header.Uid, header.Gid = f.Owner.UID, f.Owner.GID
		}
		switch {
		case shared[name] != version || !exists(root, name):
			shared[name] = version
			return put(root, name, header, content)
		case f.Owner != nil:
			return root.Lchown(name, header.Uid, header.Gid)
		}
		return nil
	})
	if err != nil {
		return err
	}
	for _, name := range slices.Backward(slices.Sorted(maps.Keys(before))) {
		if _, stays := after[name]; !stays {
			_ = root.Remove(name) // A folder stays if the service has files of its own in it.
			delete(shared, name)
		}
	}
	if err := shared.write(root, sharedRecord); err != nil {
		return err
	}
	return after.write(root, f.Record)
}

// record holds a version for each path in a store.
type record map[string]string

func readRecord(root *os.Root, name string) (record, error) {
	r := record{}
	data, err := root.ReadFile(name + ".json")
	if errors.Is(err, fs.ErrNotExist) {
		return r, nil
	} else if err != nil {
		return nil, err
	}
	return r, json.Unmarshal(data, &r)
}

func (r record) write(root *os.Root, name string) error {
	data, _ := json.Marshal(r) // Strings always encode.
	if err := root.WriteFile(name+".json.new", data, 0o600); err != nil {
		return err
	}
	return root.Rename(name+".json.new", name+".json")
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
