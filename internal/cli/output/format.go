// Package output prints the results of commands: as text for people, or as
// JSON or YAML for programs.
package output

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"

	"github.com/spf13/cobra"
	"sigs.k8s.io/yaml"
)

// Format is the value of the -o flag.
type Format string

// The formats that -o takes.
const (
	Text Format = ""
	JSON Format = "json"
	YAML Format = "yaml"
)

// AddFlag registers f as the -o flag of cmd.
func (f *Format) AddFlag(cmd *cobra.Command) {
	cmd.Flags().VarP(f, "output", "o", "print the result as json or yaml")
	cobra.CheckErr(cmd.RegisterFlagCompletionFunc("output",
		cobra.FixedCompletions([]string{string(JSON), string(YAML)}, cobra.ShellCompDirectiveNoFileComp)))
}

// String implements pflag.Value.
func (f *Format) String() string { return string(*f) }

// Type implements pflag.Value.
func (*Format) Type() string { return "format" }

// Set implements pflag.Value.
func (f *Format) Set(value string) error {
	if format := Format(value); format != JSON && format != YAML {
		return errors.New("must be json or yaml")
	}
	*f = Format(value)
	return nil
}

// Print writes result in format f. For [Text] it calls text, with a writer that is [Safe].
func (f Format) Print(w io.Writer, result any, text func(io.Writer) error) error {
	switch f {
	case JSON:
		encoder := json.NewEncoder(w)
		encoder.SetIndent("", "  ")
		encoder.SetEscapeHTML(false)
		return encoder.Encode(result)
	case YAML:
		data, err := yaml.Marshal(result)
		if err != nil {
			return err
		}
		_, err = w.Write(data)
		return err
	default:
		return text(Safe(w))
	}
}

// Printf is [Format.Print] for a result whose text is one call of [fmt.Printf].
func (f Format) Printf(w io.Writer, result any, format string, args ...any) error {
	return f.Print(w, result, func(w io.Writer) error {
		_, err := fmt.Fprintf(w, format, args...)
		return err
	})
}
