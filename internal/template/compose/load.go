// Package compose turns the services of a Compose file into templates, one for each, that
// behave as the services do under Docker Compose. It needs no cluster and no container engine.
//
// [Load] reads the files, [Project.Pack] reads what they mount, and [Project.Translate] is a
// pure function of those and of what is known of the images.
package compose

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/compose-spec/compose-go/v2/cli"
	"github.com/compose-spec/compose-go/v2/loader"
	"github.com/compose-spec/compose-go/v2/template"
	"github.com/compose-spec/compose-go/v2/types"
	"github.com/sirupsen/logrus"

	"github.com/tsbup/tsbup/internal/yamlfile"
)

// Source says what to read, as Compose's own flags do.
type Source struct {
	// Files are merged in order. One alone that has a usual name brings its override file along.
	Files []string
	// Services picks some services, with those that they depend on. Empty means all of the active profiles.
	Services []string
	Profiles []string
	// EnvFile replaces the .env beside the first file.
	EnvFile string
	// Environ is the process's environment, for interpolation.
	Environ []string
}

// Project is the services of some Compose files.
type Project struct {
	// Notes are about the files as a whole.
	Notes []Note

	model *types.Project
	// files are all that were read, those that count most first.
	files []document
	// sources holds what each path that is mounted turned out to be.
	sources map[string]hostFile
	// absentEnvFiles holds, by service, those that are required and not there.
	absentEnvFiles map[string][]string
	// unset are the variables that the files refer to in vain.
	unset []string
	// instances holds the name of each service's instance.
	instances map[string]string
}

// Find returns the Compose file in dir, or "" if there is none.
func Find(dir string) string { return firstFile(dir, cli.DefaultFileNames) }

// Recognize reports whether file is a Compose file, and not a Kubernetes object.
func Recognize(file yamlfile.File) bool {
	documents, err := file.Documents()
	if err != nil || len(documents) == 0 {
		return false
	}
	root := documents[0]
	return root.Get("kind").Kind == yamlfile.Null && (root.Get("services").Kind != yamlfile.Null || root.Get("include").Kind == yamlfile.List ||
		slices.Contains(cli.DefaultFileNames, filepath.Base(file.Name)))
}

// IsOverride reports whether path is the override file that [Load] brings along with a Compose file beside it.
func IsOverride(path string) bool {
	return slices.Contains(cli.DefaultOverrideFileNames, filepath.Base(path)) && Find(filepath.Dir(path)) != ""
}

// Load reads source. Its errors are usage errors.
func Load(ctx context.Context, source Source) (*Project, error) {
	p := &Project{}
	paths := withOverride(source.Files)
	for _, path := range slices.Backward(paths) {
		if err := p.index(path); err != nil {
			return nil, err
		}
	}
	var envFiles []string
	if source.EnvFile != "" {
		envFiles = []string{source.EnvFile}
	}
	err := p.read(func(extra func(*loader.Options)) (*types.Project, error) {
		options, err := cli.NewProjectOptions(paths, cli.WithEnv(source.Environ), cli.WithEnvFiles(envFiles...), withDotEnv,
			cli.WithDefaultProfiles(source.Profiles...), cli.WithSelectedServices(source.Services...), cli.WithLoadOptions(extra))
		if err != nil {
			return nil, err
		}
		return options.LoadProject(ctx)
	})
	if err != nil {
		return nil, p.explain(paths[0], err)
	}
	return p, nil
}

// Parse reads a Compose file that is in no folder, as if it were in the current one.
func Parse(ctx context.Context, file yamlfile.File, environ []string) (*Project, error) {
	p := &Project{}
	dir, err := os.Getwd()
	if err == nil {
		err = p.indexFile(file.Name, file)
	}
	if err != nil {
		return nil, err
	}
	details := types.ConfigDetails{WorkingDir: dir, Environment: types.NewMapping(environ), ConfigFiles: []types.ConfigFile{{Filename: file.Name, Content: []byte(file.Text)}}}
	err = p.read(func(extra func(*loader.Options)) (*types.Project, error) {
		return loader.LoadWithContext(ctx, details, extra, func(o *loader.Options) {
			o.SetProjectName(projectName(dir), false)
		})
	})
	if err != nil {
		return nil, p.explain(file.Name, err)
	}
	return p, nil
}

// Inline reads services that are given with Compose's keys somewhere else: in files, which have them under services too,
// or on the command line. Paths are relative to dir, text is taken as it is, and named volumes need no declaration.
func Inline(ctx context.Context, dir string, services map[string]map[string]any, files ...string) (*Project, error) {
	p, name := &Project{}, cmp.Or(append(files, "the command line")...)
	for _, file := range slices.Backward(files) {
		_ = p.index(file) // It is only for the lines.
	}
	err := p.read(func(extra func(*loader.Options)) (*types.Project, error) {
		content, err := json.Marshal(map[string]any{"services": services, "secrets": hoist(services, "secrets"), "configs": hoist(services, "configs")})
		if err != nil {
			return nil, err
		}
		details := types.ConfigDetails{WorkingDir: dir, ConfigFiles: []types.ConfigFile{{Filename: name, Content: content}}}
		return loader.LoadWithContext(ctx, details, extra, func(o *loader.Options) {
			o.SetProjectName(projectName(dir), true)
			// A service may depend on one that is not among these.
			o.SkipConsistencyCheck = true
			o.Interpolate.Substitute = func(text string, _ template.Mapping) (string, error) { return text, nil }
		})
	})
	if err != nil {
		return nil, p.explain(name, err)
	}
	return p, nil
}

// hoist takes the file or content out of each of the services' secrets or configs, and returns them as a Compose file declares them.
func hoist(services map[string]map[string]any, key string) map[string]any {
	declared := map[string]any{}
	for service, keys := range services {
		references, _ := keys[key].([]any)
		for _, item := range references {
			reference, _ := item.(map[string]any)
			for _, from := range []string{"file", "content"} {
				if value, ok := reference[from]; ok {
					name := fmt.Sprint(service, ".", reference["source"])
					reference["target"], reference["source"] = cmp.Or(reference["target"], reference["source"]), name
					declared[name] = map[string]any{from: value}
					delete(reference, from)
				}
			}
		}
	}
	return declared
}

func projectName(dir string) string {
	return cmp.Or(loader.NormalizeProjectName(filepath.Base(dir)), "compose")
}

// emptySource finds a mount whose source came from a variable that is not set.
var emptySource = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`invalid spec: (:.+): empty section between colons`) })

// unsetSource stands in for such a source, so that only its own service is refused.
const unsetSource = "/.tsbup-unset"

func (p *Project) read(load func(func(*loader.Options)) (*types.Project, error)) (err error) {
	var sourceless []string
	repair := func(o *loader.Options) {
		if o.SkipResolveEnvironment = true; o.Interpolate == nil {
			return
		}
		o.Interpolate.Substitute = func(text string, variables template.Mapping) (string, error) {
			result, err := template.Substitute(text, variables)
			if result != text && slices.Contains(sourceless, result) {
				result = unsetSource + result
			}
			return result, err
		}
	}
	warnings := collectWarnings(func() {
		for {
			if p.model, err = load(repair); err == nil {
				err = p.readEnvFiles()
			}
			match := emptySource().FindStringSubmatch(fmt.Sprint(err))
			if match == nil || slices.Contains(sourceless, match[1]) {
				return
			}
			sourceless = append(sourceless, match[1])
		}
	})
	for _, warning := range warnings {
		p.noteWarning(warning)
	}
	if err != nil {
		return err
	}
	if profiles := p.model.AllServices().GetProfiles(); len(p.model.Services) == 0 && len(profiles) > 0 {
		p.Notes = append(p.Notes, Note{
			Message: "no service runs, since each has a profile that is off: " + strings.Join(slices.Sorted(slices.Values(profiles)), ", "),
			Hint:    "turn one on with compose.profiles or COMPOSE_PROFILES",
		})
	}
	for _, name := range slices.Sorted(maps.Keys(p.model.Jobs)) {
		p.Notes = append(p.Notes, Note{Place: p.locate("jobs", name), Key: "jobs." + name, Message: "left out: only services run", Hint: "make it a service"})
	}
	p.nameInstances()
	p.statSources()
	return nil
}

func withOverride(files []string) []string {
	if len(files) == 1 && slices.Contains(cli.DefaultFileNames, filepath.Base(files[0])) {
		if override := firstFile(filepath.Dir(files[0]), cli.DefaultOverrideFileNames); override != "" {
			return []string{files[0], override}
		}
	}
	return files
}

func firstFile(dir string, names []string) string {
	for _, name := range names {
		if info, err := os.Stat(filepath.Join(dir, name)); err == nil && !info.IsDir() {
			return filepath.Join(dir, name)
		}
	}
	return ""
}

// logging guards logrus's standard logger, which is where the reader's warnings go.
var logging sync.Mutex

// warningSet is a formatter that keeps the messages and prints nothing.
type warningSet map[string]bool

func (h warningSet) Format(entry *logrus.Entry) ([]byte, error) {
	h[entry.Message] = true
	return nil, nil
}

func collectWarnings(work func()) []string {
	logging.Lock()
	defer logging.Unlock()
	logger, warnings := logrus.StandardLogger(), warningSet{}
	defer logger.SetFormatter(logger.Formatter)
	defer logger.SetOutput(logger.Out)
	logger.SetFormatter(warnings)
	logger.SetOutput(io.Discard)
	work()
	return slices.Sorted(maps.Keys(warnings))
}

func (p *Project) noteWarning(warning string) {
	var variable string
	if _, err := fmt.Sscanf(warning, "The %q variable is not set", &variable); err == nil {
		p.unset = append(p.unset, variable)
		p.Notes = append(p.Notes, Note{Place: p.locateVariable(variable), Message: "variable " + variable + " is not set, so it is empty", Hint: "export it, or put it in .env"})
	} else if !strings.Contains(warning, "`version` is obsolete") {
		p.Notes = append(p.Notes, Note{Message: warning})
	}
}
