package data

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tsbup/tsbup/internal/config"
	"github.com/tsbup/tsbup/internal/failure"
)

// task is a service's own seed, or a step of the setup.
type task struct {
	// key names it in records and messages.
	key      string
	digest   string
	services []string
	// everywhere is set for a step that names no services.
	everywhere bool
	// always is for a command with no inputs, which cannot be known to be up to date.
	always bool

	// paths are those of a seed as the file has them, and files what they hold.
	paths    string
	files    []string
	run, job string
}

func (t task) isSeed() bool { return t.run == "" && t.job == "" }

func (t task) touches(s *service) bool { return slices.Contains(t.services, s.name) }

// Check finds the mistakes in a project's seeds and setup that show without a cluster.
func Check(env *config.Environment) error {
	var errs []error
	for _, service := range env.Services {
		_, err := seedFiles(service.Seed)
		errs = append(errs, err)
	}
	for _, step := range env.Setup {
		_, err := seedFiles(step.Seed)
		errs = append(errs, err)
		for _, input := range step.Inputs {
			if _, err := os.Stat(input); err != nil {
				errs = append(errs, failure.Usagef("read the inputs of a setup step: %w", err))
			}
		}
	}
	return errors.Join(errs...)
}

// readTasks returns the services' seeds and then the steps, with the digests of their files.
func readTasks(opts Options) ([]task, error) {
	env := opts.Project
	var steps []config.Step
	for _, name := range slices.Sorted(maps.Keys(env.Services)) {
		if seed := env.Services[name].Seed; len(seed) > 0 {
			steps = append(steps, config.Step{Seed: seed, Services: []string{name}})
		}
	}
	own := len(steps)
	var tasks []task
	for i, step := range append(steps, env.Setup...) {
		t, err := readTask(opts, step)
		if err != nil {
			return nil, err
		}
		if i < own {
			t.key = "seed of " + step.Services[0]
		}
		for key, n := t.key, 2; slices.ContainsFunc(tasks, func(other task) bool { return other.key == t.key }); n++ {
			t.key = fmt.Sprintf("%s (%d)", key, n)
		}
		tasks = append(tasks, t)
	}
	return tasks, nil
}

func readTask(opts Options, step config.Step) (t task, err error) {
	t = task{run: step.Run, job: step.Job, services: step.Services, everywhere: len(step.Services) == 0}
	if t.everywhere {
		t.services = slices.Sorted(maps.Keys(opts.Project.AllServices()))
	}
	t.always = !t.isSeed() && len(step.Inputs) == 0
	if t.files, err = seedFiles(step.Seed); err != nil {
		return t, err
	}
	inputs, err := filesAt(step.Inputs)
	if err != nil {
		return t, failure.Usagef("read the inputs of a setup step: %w", err)
	}
	contents := sha256.New()
	for _, file := range slices.Concat(t.files, inputs) {
		fmt.Fprintf(contents, "\x00%s\x00", relative(opts.Project, file))
		if err := copyFile(contents, file); err != nil {
			return t, failure.Usage(err)
		}
	}
	t.digest = digest(contents.Sum(nil), t.run, opts.Jobs[t.job])

	switch {
	case t.run != "":
		t.key = "run: " + strings.Join(strings.Fields(t.run), " ")
	case t.job != "":
		t.key = "job: " + t.job
	default:
		for _, path := range step.Seed {
			t.paths = strings.TrimSpace(t.paths + " " + relative(opts.Project, path))
		}
		t.key = "seed: " + t.paths
	}
	return t, nil
}

func copyFile(w io.Writer, path string) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	_, err = io.Copy(w, file)
	return err
}

// relative returns a path as every checkout of the project has it.
func relative(env *config.Environment, path string) string {
	if inside, err := filepath.Rel(filepath.Dir(env.Path), path); err == nil {
		path = inside
	}
	return filepath.ToSlash(path)
}

func seedFiles(paths []string) ([]string, error) {
	files, err := filesAt(paths)
	if err != nil {
		return nil, failure.Usagef("read seed: %w", err)
	}
	return slices.DeleteFunc(files, func(file string) bool { return strings.EqualFold(filepath.Ext(file), ".md") }), nil
}

// filesAt returns the files, and those below the folders in name order, except for hidden ones.
func filesAt(paths []string) (files []string, err error) {
	for _, path := range paths {
		info, err := os.Stat(path)
		if err != nil {
			return nil, err
		} else if !info.IsDir() {
			files = append(files, path)
			continue
		}
		err = fs.WalkDir(os.DirFS(path), ".", func(name string, entry fs.DirEntry, err error) error {
			// Python writes beside the migrations that it runs.
			skipped := err == nil && name != "." && (strings.HasPrefix(entry.Name(), ".") || entry.Name() == "__pycache__")
			if skipped && entry.IsDir() {
				return fs.SkipDir
			} else if err == nil && !skipped && !entry.IsDir() {
				files = append(files, filepath.Join(path, name))
			}
			return err
		})
		if err != nil {
			return nil, fmt.Errorf("%s: %w", path, err)
		}
	}
	return files, nil
}
