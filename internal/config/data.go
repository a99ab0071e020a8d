package config

import (
	"errors"
	"slices"

	"github.com/tsbup/tsbup/internal/yamlfile"
)

// Step is one step of the setup. It has one of run, job and seed.
type Step struct {
	// Run is a shell line, run on this machine in the project's folder, as under tsbup exec.
	Run string `json:"run,omitempty"`
	// Job names a Job of the manifests.
	Job string `json:"job,omitempty"`
	// Seed lists files and folders to load once into a new instance.
	Seed []string `json:"seed,omitempty"`
	// Inputs lists files and folders. With them, a command or a Job runs again only when they change, or its service is new.
	Inputs []string `json:"inputs,omitempty"`
	// Services are those that it touches: by default all.
	Services []string `json:"services,omitempty"`
}

// HasData reports whether there is a seed or a setup step.
func (e *Environment) HasData() bool {
	for _, service := range e.Services {
		if len(service.Seed) > 0 {
			return true
		}
	}
	return len(e.Setup) > 0
}

func checkData(env *Environment, root *yamlfile.Node) error {
	var errs []error
	for _, entry := range root.Get("services").Entries {
		if slices.Contains(env.Services[entry.Key].Seed, "") {
			errs = append(errs, entry.Value.Get("seed").Errorf("the seed of service %s has an empty item", entry.Key))
		}
	}
	for i, at := range root.Get("setup").Items {
		step := env.Setup[i]
		kinds := slices.DeleteFunc([]bool{step.Run != "", step.Job != "", len(step.Seed) > 0}, func(given bool) bool { return !given })
		switch {
		case len(kinds) != 1:
			errs = append(errs, at.Errorf("a setup step needs exactly one of run, job and seed"))
		case len(step.Seed) > 0 && len(step.Inputs) > 0:
			errs = append(errs, at.Get("inputs").Errorf("a seed step takes no inputs: it runs once for each new instance"))
		case slices.Contains(slices.Concat(step.Seed, step.Inputs, step.Services), ""):
			errs = append(errs, at.Errorf("a list of this setup step has an empty item"))
		}
	}
	return errors.Join(errs...)
}

func (e *Environment) resolveData() {
	var lists [][]string
	for _, service := range e.Services {
		lists = append(lists, service.Seed)
	}
	for _, step := range e.Setup {
		lists = append(lists, step.Seed, step.Inputs)
	}
	for _, paths := range lists {
		for i, path := range paths {
			paths[i] = e.resolve(path)
		}
	}
}
