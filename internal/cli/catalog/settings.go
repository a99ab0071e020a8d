package catalog

import (
	"errors"

	"github.com/tsbup/tsbup/internal/catalog/services"
	"github.com/tsbup/tsbup/internal/failure"
)

// settingsFlags are the flags that the create and set commands of classes and plans share.
type settingsFlags struct {
	command    *command
	settings   services.Settings
	parameters parameterFlags
	bindPairs  []string
	isDefault  bool
}

func (c *command) addSettingsFlags(kind string) *settingsFlags {
	f := &settingsFlags{command: c}
	flags := c.Flags()
	f.parameters.add(c.Command, "default parameter")
	flags.StringArrayVar(&f.bindPairs, "bind-param", nil, "a default parameter of bindings, as `KEY=VALUE` (repeatable)")
	addTransformFlags(c.Command, &f.settings.SecretTransforms)
	flags.StringSliceVar(&f.settings.Unset, "unset", nil, "default parameters to drop")
	flags.StringSliceVar(&f.settings.UnsetBind, "unset-bind", nil, "default parameters of bindings to drop")
	flags.BoolVar(&f.settings.Clear, "clear", false, "drop all defaults first")
	flags.BoolVar(&f.isDefault, "default", false, "take this "+kind+" when several would do; --default=false undoes it")
	flags.StringVar(&f.settings.Description, "description", "", "the description of a user-defined "+kind)
	c.addScopeFlag()
	c.addShowSecretsFlag()
	return f
}

func (f *settingsFlags) read() (settings services.Settings, err error) {
	settings = f.settings
	if f.command.Flags().Changed("default") {
		settings.Default = &f.isDefault
	}
	settings.BindParameters = map[string]any{}
	settings.Parameters, err = f.parameters.values(f.command.session.In)
	return settings, errors.Join(err, readPairs("--bind-param", f.bindPairs, settings.BindParameters))
}

// readChange is read for a command that has nothing to do without a setting.
func (f *settingsFlags) readChange() (services.Settings, error) {
	s, err := f.read()
	listed := len(s.Parameters) + len(s.BindParameters) + len(s.SecretTransforms) + len(s.Unset) + len(s.UnsetBind)
	if err == nil && listed == 0 && !s.Clear && s.Default == nil && s.Description == "" {
		err = failure.Hint(failure.Usagef("there is nothing to set"), "see: %s --help", f.command.CommandPath())
	}
	return s, err
}
