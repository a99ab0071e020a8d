package project

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/tsbup/tsbup/internal/config"
)

const (
	// ownerLabel has the name of the folder whose project file made a service or a broker. Nothing without it is ever pruned.
	ownerLabel = "tsbup.dev/project"
	// fileAnnotation has that file's path, which tells two checkouts apart. Older versions did not write it.
	fileAnnotation = "tsbup.dev/project-file"
)

// mark is what a service or a broker says of its owner.
type mark struct {
	labelled     bool
	folder, file string
}

func ownMark(file string) mark {
	return mark{true, config.ClusterName(filepath.Base(filepath.Dir(file))), file}
}

func markOf(object metav1.Object) mark {
	folder, labelled := object.GetLabels()[ownerLabel]
	if !labelled {
		return mark{}
	}
	return mark{true, folder, object.GetAnnotations()[fileAnnotation]}
}

func (m mark) labels() map[string]string      { return map[string]string{ownerLabel: m.folder} }
func (m mark) annotations() map[string]string { return map[string]string{fileAnnotation: m.file} }

// location is where a project file is, seen from the one at hand.
type location int

const (
	gone location = iota
	sameFolder
	elsewhere
)

func locateFiles(own string, have *observed) map[string]location {
	files := map[string]location{}
	for _, service := range have.services {
		files[service.mark.file] = gone
	}
	for _, broker := range have.brokers {
		files[broker.mark.file] = gone
	}
	for _, inventory := range have.inventories {
		files[inventory.File] = gone
	}
	ownFolder, _ := os.Stat(filepath.Dir(own)) // Without it, no folder is the same.
	for path := range files {
		if _, err := os.Stat(path); errors.Is(err, fs.ErrNotExist) && !inOtherWorktree(path, own) {
			continue
		}
		// Links and file systems that ignore case give one folder many paths.
		files[path] = elsewhere
		if folder, err := os.Stat(filepath.Dir(path)); err == nil && own != "" && os.SameFile(folder, ownFolder) {
			files[path] = sameFolder
		}
	}
	return files
}

// inOtherWorktree reports whether the folder of a missing file is still in a Git worktree, and not in own's.
// That one may only be on a branch without the file.
func inOtherWorktree(path, own string) bool {
	if _, err := os.Stat(filepath.Dir(path)); err != nil || path == "" {
		return false
	}
	theirs := gitEntry(path)
	return theirs != nil && !os.SameFile(theirs, gitEntry(own))
}

// gitEntry returns the nearest .git above a file, or nil.
func gitEntry(path string) fs.FileInfo {
	for dir := filepath.Dir(path); dir != path; path, dir = dir, filepath.Dir(dir) {
		if entry, err := os.Stat(filepath.Join(dir, ".git")); err == nil {
			return entry
		}
	}
	return nil
}

// owner is whose a service or a broker is.
type owner int

const (
	nobody owner = iota
	thisCheckout
	// formerSelf is this checkout before it moved, or before paths were recorded.
	formerSelf
	otherCheckout
	// unknownProject is one whose file is gone, or was never recorded.
	unknownProject
)

// canAdopt reports whether a project that wants an object with mark m should put its own on it.
// A project whose path was never recorded may well still exist.
func (o owner) canAdopt(m mark) bool {
	return o == nobody || o == formerSelf || o == unknownProject && m.file != ""
}

// owners judges marks for one project.
type owners struct {
	own   mark
	files map[string]location
	// former are the paths that its file had before.
	former map[string]bool
	// established is set if it has been started in its present folder before.
	established bool
}

// findOwners takes a file that is gone for this one's former self if its
// folder had the same name, or if it owns something that this one wants.
func findOwners(want *wanted, have *observed) owners {
	o := owners{own: ownMark(want.file), files: have.files, former: map[string]bool{}}
	consider := func(file string, ownsWanted bool) {
		if file != "" && want.file != "" && have.files[file] == gone && (ownsWanted || ownMark(file).folder == o.own.folder) {
			o.former[file] = true
		}
	}
	for name, service := range have.services {
		consider(service.mark.file, want.services[name].inFile)
		o.established = o.established || have.files[service.mark.file] == sameFolder
	}
	for _, broker := range have.brokers {
		consider(broker.mark.file, false)
	}
	for _, inventory := range have.inventories {
		if inventory.Namespace == want.namespace {
			o.established = o.established || have.files[inventory.File] == sameFolder
			consider(inventory.File, slices.ContainsFunc(inventory.Objects, func(r ref) bool { return want.object(r) != nil || want.hasChart(r) }))
		}
	}
	return o
}

func (o owners) of(m mark) owner {
	switch {
	case !m.labelled:
		return nobody
	case m.file == "" && m.folder == o.own.folder, o.former[m.file]:
		return formerSelf
	case m.file == "" || o.files[m.file] == gone:
		return unknownProject
	case o.files[m.file] == sameFolder:
		return thisCheckout
	}
	return otherCheckout
}

// inherits reports whether a service of a former self is this project's even if its file does not list it.
// That takes more than a guess, since the file that is gone may be another checkout's that has only moved.
func (o owners) inherits(m mark) bool {
	return o.of(m) == formerSelf && m.folder == o.own.folder && (m.file == "" || !o.established)
}

// wrote reports whether an inventory is this project's. Unlike services, objects belong to one file of a folder.
func (o owners) wrote(i inventory, namespace string) bool {
	same := o.files[i.File] == sameFolder && filepath.Base(i.File) == filepath.Base(o.own.file)
	return i.Namespace == namespace && (same || o.former[i.File])
}
