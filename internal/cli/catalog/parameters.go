package catalog

import (
	"io"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/tsbup/tsbup/apis/servicecatalog/v1beta1"
	"github.com/tsbup/tsbup/internal/failure"
	"github.com/tsbup/tsbup/internal/yamlfile"
)

// parameterFlags are the ways to give a broker parameters.
type parameterFlags struct {
	pairs, files, secrets []string
	json                  string
}

func (p *parameterFlags) add(cmd *cobra.Command, what string) {
	flags := cmd.Flags()
	flags.StringArrayVarP(&p.pairs, "param", "p", nil, "a "+what+" as `KEY=VALUE`, typed by the plan's schema (repeatable)")
	flags.StringArrayVar(&p.files, "param-file", nil, "a `FILE` of "+what+"s: KEY=VALUE lines, JSON or YAML; - is standard input")
	flags.StringVar(&p.json, "params-json", "", what+"s as a `JSON` object")
}

func (p *parameterFlags) addSecrets(cmd *cobra.Command) {
	cmd.Flags().StringArrayVarP(&p.secrets, "secret", "s", nil, "a key of a Secret that holds parameters as a JSON object, as `NAME[KEY]` (repeatable)")
}

// values unites the parameters. -p wins over --params-json, and that over the files.
func (p *parameterFlags) values(stdin io.Reader) (map[string]any, error) {
	values := map[string]any{}
	for _, path := range p.files {
		file, err := yamlfile.Open(path, stdin)
		if err != nil {
			return nil, err
		}
		read := readLines
		if slices.Contains([]string{".json", ".yaml", ".yml"}, strings.ToLower(filepath.Ext(path))) || strings.HasPrefix(strings.TrimSpace(file.Text), "{") {
			read = readObject
		}
		if err := read(file, values); err != nil {
			return nil, err
		}
	}
	if p.json != "" {
		file, err := yamlfile.Read("--params-json", strings.NewReader(p.json))
		if err == nil {
			err = readObject(file, values)
		}
		if err != nil {
			return nil, err
		}
	}
	return values, readPairs("--param", p.pairs, values)
}

func readLines(file yamlfile.File, into map[string]any) error {
	lines, err := file.Parameters()
	for key, value := range lines {
		into[key] = value
	}
	return err
}

func readObject(file yamlfile.File, into map[string]any) error {
	documents, err := file.Documents()
	if err != nil {
		return err
	}
	for _, document := range documents {
		if document.Kind != yamlfile.Mapping {
			return document.Errorf("expected an object of parameters")
		}
		var values map[string]any
		if err := document.Decode(&values); err != nil {
			return err
		}
		document.KeepSpelling(values)
		maps.Copy(into, values)
	}
	return nil
}

func readPairs(flag string, pairs []string, into map[string]any) error {
	for i, pair := range pairs {
		key, value, ok := yamlfile.CutParameter(pair)
		if !ok {
			return failure.Usagef("%s number %d is not KEY=VALUE", flag, i+1)
		}
		into[key] = value
	}
	return nil
}

// all returns the parameters, and the keys of Secrets that hold more.
func (p *parameterFlags) all(stdin io.Reader) (map[string]any, []v1beta1.SecretKeyReference, error) {
	var keys []v1beta1.SecretKeyReference
	for _, secret := range p.secrets {
		name, rest, _ := strings.Cut(secret, "[")
		key, closed := strings.CutSuffix(rest, "]")
		if name == "" || key == "" || !closed {
			return nil, nil, failure.Usagef("--secret takes NAME[KEY], such as 'db-settings[parameters]'")
		}
		keys = append(keys, v1beta1.SecretKeyReference{Name: name, Key: key})
	}
	values, err := p.values(stdin)
	return values, keys, err
}
