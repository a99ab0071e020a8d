package config

import (
	"context"
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tsbup/tsbup/internal/failure"
	"github.com/tsbup/tsbup/internal/template/compose"
	"github.com/tsbup/tsbup/internal/yamlfile"
	"github.com/tsbup/tsbup/internal/yamlfile/shape"
)

// Compose says which Compose files, and which of their services, are the project's. The file may give it as the files alone.
type Compose struct {
	// Files are merged in order. One alone that has a usual name brings its override file along.
	Files []string `json:"files,omitempty"`
	// Services picks some services, with those that they depend on. The default is all of the active profiles.
	Services []string `json:"services,omitempty"`
	// Profiles lists the profiles to turn on.
	Profiles []string `json:"profiles,omitempty"`
	// EnvFile replaces the .env beside the first file.
	EnvFile string `json:"envFile,omitempty"`
}

// Load reads the files, with this process's environment.
func (c Compose) Load(ctx context.Context) (*compose.Project, error) {
	return compose.Load(ctx, compose.Source{Files: c.Files, Services: c.Services, Profiles: c.Profiles, EnvFile: c.EnvFile, Environ: os.Environ()})
}

// Container is a service that is an image. Its keys are Compose's, and Compose's reader checks their values.
type Container struct {
	// Image is an image to run, in place of a class.
	Image string `json:"image,omitempty"`
	// Build says how to build the image, as in a Compose file.
	Build any `json:"build,omitempty"`
	// Command replaces the image's.
	Command any `json:"command,omitempty"`
	// Entrypoint replaces the image's.
	Entrypoint any `json:"entrypoint,omitempty"`
	// Environment holds the container's own variables.
	Environment any `json:"environment,omitempty"`
	// EnvFile names files with more of the container's variables.
	EnvFile any `json:"env_file,omitempty"`
	// User is whom the container runs as.
	User string `json:"user,omitempty"`
	// WorkingDir is where the command starts.
	WorkingDir string `json:"working_dir,omitempty"`
	// Healthcheck says when the service is ready, as in a Compose file.
	Healthcheck any `json:"healthcheck,omitempty"`
	// DependsOn names the services that come first, as in a Compose file.
	DependsOn any `json:"depends_on,omitempty"`
	// Restart is no, always, on-failure or unless-stopped.
	Restart string `json:"restart,omitempty"`
	// Ports are opened on this machine, each as [[ADDRESS:]HOST:]CONTAINER[/udp].
	Ports []any `json:"ports,omitempty"`
	// Expose lists ports that are not opened on this machine.
	Expose []any `json:"expose,omitempty"`
	// Volumes lists named volumes, and files and folders to copy in, each as SOURCE:TARGET[:ro].
	Volumes []any `json:"volumes,omitempty"`
	// Secrets lists files for /run/secrets, each as a mapping with a source, which is its name, and a file.
	Secrets []any `json:"secrets,omitempty"`
	// Configs lists files to put in the container, each as a mapping with a source, which is its name, a target, and a file or content.
	Configs []any `json:"configs,omitempty"`
	// Tmpfs lists folders to keep in memory.
	Tmpfs []string `json:"tmpfs,omitempty"`
	// ShmSize is the size of /dev/shm.
	ShmSize string `json:"shm_size,omitempty"`
	// MemLimit is the most memory that the container may use.
	MemLimit string `json:"mem_limit,omitempty"`
	// CPUs is the most cores that the container may use.
	CPUs string `json:"cpus,omitempty"`
	// Deploy holds limits and replicas, as in a Compose file.
	Deploy any `json:"deploy,omitempty"`
	// Hostname is the container's own name for itself.
	Hostname string `json:"hostname,omitempty"`
	// Networks gives the service aliases, as in a Compose file.
	Networks any `json:"networks,omitempty"`
	// ExtraHosts are added to /etc/hosts.
	ExtraHosts any `json:"extra_hosts,omitempty"`
	// CapAdd lists capabilities to add.
	CapAdd []string `json:"cap_add,omitempty"`
	// CapDrop lists capabilities to drop.
	CapDrop []string `json:"cap_drop,omitempty"`
	// Privileged gives the container every right.
	Privileged bool `json:"privileged,omitempty"`
	// ReadOnly makes the image's own files read-only.
	ReadOnly bool `json:"read_only,omitempty"`
	// Init keeps the command from being process 1.
	Init bool `json:"init,omitempty"`
	// StopGracePeriod is how long the container may take to stop.
	StopGracePeriod string `json:"stop_grace_period,omitempty"`
	// PullPolicy is always for an image that is to be pulled at each start.
	PullPolicy string `json:"pull_policy,omitempty"`
}

// IsSet reports whether the service is an image.
func (c Container) IsSet() bool { return c.Image != "" || c.Build != nil }

// Keys returns those that are set, as a Compose file would have them.
func (c Container) Keys() map[string]any {
	var keys map[string]any
	data, _ := json.Marshal(c) // What was decoded encodes.
	decoder := json.NewDecoder(strings.NewReader(string(data)))
	decoder.UseNumber()
	_ = decoder.Decode(&keys)
	return keys
}

// SetVariable adds a variable, whichever form Environment has.
func (c *Container) SetVariable(name, value string) {
	switch environment := c.Environment.(type) {
	case map[string]any:
		environment[name] = value
	case []any:
		c.Environment = append(environment, name+"="+value)
	default:
		c.Environment = map[string]any{name: value}
	}
}

// ParseContainer reads keys as those of a service of the project file. Errors call their source name.
func ParseContainer(name string, keys map[string]any) (container Container, _ error) {
	data, err := json.Marshal(keys)
	if err != nil {
		return container, err
	}
	documents, err := yamlfile.File{Name: name, Text: string(data)}.Documents()
	if err != nil {
		return container, err
	}
	expandShortForms(documents[0], shape.Of(container))
	err = documents[0].DecodeStrict(&container)
	if pair, ok := container.Environment.(string); ok {
		container.Environment = []any{pair}
	}
	return container, err
}

// Files returns the paths of the project file and of the local file that may be beside it.
func (e *Environment) Files() []string {
	if e.Path == "" {
		return nil
	}
	return []string{e.Path, filepath.Join(filepath.Dir(e.Path), LocalFileName)}
}

// useCompose puts the caller's files in place of the project's. Without a project file, the first of them owns the services.
func (e *Environment) useCompose(files []string) error {
	if len(files) == 0 {
		return nil
	}
	e.Compose.Files = make([]string, len(files))
	for i, file := range files {
		var err error
		if e.Compose.Files[i], err = filepath.Abs(file); err != nil {
			return err
		}
	}
	if e.Path == "" {
		e.Path = e.Compose.Files[0]
	}
	return nil
}

// expandCompose makes the long form of "compose: FILE" and "compose: [FILE...]".
func expandCompose(n *yamlfile.Node) {
	if short := *n; n.Kind == yamlfile.Scalar || n.Kind == yamlfile.List {
		n.Kind, n.Text, n.Items, n.Entries = yamlfile.Mapping, "", nil, []yamlfile.Entry{{Key: "files", Line: n.Line, Value: &short}}
	}
}

const environmentHint = "env names variables for commands on this machine; the container's own go under environment"

// checkEnvLists goes before the check of shapes, whose error would not say what was meant.
func checkEnvLists(root *yamlfile.Node) error {
	for _, entry := range root.Get("services").Entries {
		if env := entry.Value.Get("env"); env.Kind == yamlfile.List {
			return failure.Hint(env.Errorf("services.%s.env must be a mapping", entry.Key), environmentHint)
		}
	}
	return nil
}

// imageKeys are all that the binding of an image can have.
var imageKeys = []string{"database", "host", "password", "port", "type", "uri", "username"}

func checkContainers(env *Environment, root *yamlfile.Node) error {
	var errs []error
	if compose := root.Get("compose"); compose.Kind != yamlfile.Null && len(env.Compose.Files) == 0 {
		errs = append(errs, compose.Errorf("compose needs files"))
	}
	for _, entry := range root.Get("services").Entries {
		service, at := env.Services[entry.Key], entry.Value
		if !service.IsSet() {
			for _, key := range at.Entries {
				if _, ok := service.Keys()[key.Key]; ok {
					errs = append(errs, misplaced(entry.Key, key))
				}
			}
			continue
		}
		if service.Class != "" || service.Plan != "" || len(service.Traits)+len(service.Parameters) > 0 {
			errs = append(errs, at.Errorf("service %s is an image, so it has no class, traits, plan or parameters", entry.Key))
		}
		for _, variable := range at.Get("env").Entries {
			if value := variable.Value.Text; !IsPattern(value) && !slices.Contains(imageKeys, value) {
				err := variable.Value.Errorf("%s needs a key of the binding of service %s, or a pattern such as {.host}:{.port}", variable.Key, entry.Key)
				errs = append(errs, failure.Hint(err, environmentHint))
			}
		}
	}
	return errors.Join(errs...)
}

func misplaced(service string, key yamlfile.Entry) error {
	err := key.Value.Errorf("service %s has %s, which is only for a service with an image", service, key.Key)
	switch key.Key {
	case "environment":
		return failure.Hint(err, "a class takes parameters, and env names variables for commands on this machine")
	case "ports":
		return failure.Hint(err, `did you mean "port"?`)
	}
	return err
}
