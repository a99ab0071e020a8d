package compose

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/compose-spec/compose-go/v2/cli"
	"github.com/compose-spec/compose-go/v2/dotenv"
	"github.com/compose-spec/compose-go/v2/types"

	"github.com/tsbup/tsbup/internal/yamlfile"
)

// plainFormat is the reader's default format, for a file as any editor saved it.
const plainFormat = "tsbup"

// The reader looks up the format of each env_file in a table of its own, and leaves raw for its callers to add.
func init() {
	dotenv.RegisterFormat(plainFormat, decoding(parsePlain))
	dotenv.RegisterFormat("raw", decoding(parseRaw))
}

// decoding gives parse a file as UTF-8 with LF line ends.
func decoding(parse func(file yamlfile.File, variables map[string]string, lookUp dotenv.LookupFn) error) dotenv.Parser {
	return func(r io.Reader, path string, variables map[string]string, lookUp func(string) (string, bool)) error {
		file, err := yamlfile.Decode(shown(path), r)
		if err == nil {
			err = parse(file, variables, lookUp)
		}
		if err != nil {
			return err
		}
		// A comment may be in any encoding, but a value goes to the cluster as JSON.
		for _, name := range slices.Sorted(maps.Keys(variables)) {
			if !utf8.ValidString(variables[name]) {
				return fmt.Errorf("%s: the value of %s is not UTF-8 or UTF-16 text; save the file as UTF-8", file.Name, name)
			}
		}
		return nil
	}
}

func parsePlain(file yamlfile.File, variables map[string]string, lookUp dotenv.LookupFn) error {
	// The parser misreads a last line that is a name alone.
	err := dotenv.ParseWithFormat(strings.NewReader(file.Text+"\n"), file.Name, variables, lookUp, dotenv.DotEnv)
	if err == nil {
		return nil
	}
	// These go on to quote the line, which may have a password.
	return errors.New(regexp.MustCompile(`(?s)(in variable name|unterminated quoted value).*`).ReplaceAllString(err.Error(), "$1"))
}

// parseRaw takes all that follows the = as the value, quotes and dollars too.
func parseRaw(file yamlfile.File, variables map[string]string, lookUp dotenv.LookupFn) error {
	for line := range strings.SplitSeq(file.Text, "\n") {
		name, value, given := strings.Cut(strings.TrimLeft(line, " \t"), "=")
		if !given {
			value, given = lookUp(name)
		}
		if given && name != "" && name[0] != '#' {
			variables[name] = value
		}
	}
	return nil
}

// withDotEnv is [cli.WithDotEnv], but for reading the file as an env_file is.
func withDotEnv(o *cli.ProjectOptions) error {
	variables := map[string]string{}
	for _, path := range o.EnvFiles {
		file, err := os.Open(path)
		if err != nil {
			return err
		}
		defer file.Close()
		if err := dotenv.ParseWithFormat(file, path, variables, o.Environment.Resolve, plainFormat); err != nil {
			return err
		}
	}
	o.Environment.Merge(variables)
	return nil
}

// readEnvFiles gives the services the variables of their files. One that is absent, as it often is
// from a new checkout, is held only against the services that name it.
func (p *Project) readEnvFiles() (err error) {
	p.absentEnvFiles = map[string][]string{}
	for name, service := range p.model.Services {
		for i, file := range service.EnvFiles {
			if _, err := os.Stat(file.Path); os.IsNotExist(err) && bool(file.Required) {
				p.absentEnvFiles[name] = append(p.absentEnvFiles[name], file.Path)
			}
			service.EnvFiles[i] = types.EnvFile{Path: file.Path, Required: false, Format: cmp.Or(file.Format, plainFormat)}
		}
	}
	p.model, err = p.model.WithServicesEnvironmentResolved(true)
	return err
}
