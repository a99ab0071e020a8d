package catalog

import (
	"context"
	"errors"
	"os"
	"strings"

	"github.com/spf13/cobra"
	"sigs.k8s.io/yaml"

	"github.com/tsbup/tsbup/internal/catalog/services"
	"github.com/tsbup/tsbup/internal/cluster"
	"github.com/tsbup/tsbup/internal/config"
	"github.com/tsbup/tsbup/internal/failure"
	"github.com/tsbup/tsbup/internal/steps"
)

// imageFlags order an image in place of a class. Its parameters are the keys of a Compose service.
type imageFlags struct {
	image              string
	variables, volumes []string
}

func (f *imageFlags) add(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.StringVar(&f.image, "image", "", "run this `image` in place of a class; the parameters are then keys of a Compose service")
	flags.StringArrayVarP(&f.variables, "environment", "e", nil, "with --image, a variable of the container as `KEY=VALUE`, or KEY for this shell's (repeatable)")
	flags.StringArrayVar(&f.volumes, "volume", nil, "with --image, a named volume, or a file or folder to copy in, as `SOURCE:TARGET[:ro]` (repeatable)")
	for _, other := range []string{"class", "traits", "plan", "plan-traits", "secret", "external-id", "binding-name", "dry-run", "no-wait"} {
		cmd.MarkFlagsMutuallyExclusive("image", other)
	}
}

// command splits off the words after "--", which are the container's.
func (f *imageFlags) command(cmd *cobra.Command, args []string) (own, command []string) {
	if dash := cmd.ArgsLenAtDash(); dash > 0 && f.image != "" {
		return args[:dash], args[dash:]
	}
	return args, nil
}

func (f *imageFlags) check() error {
	if f.image == "" && len(f.variables)+len(f.volumes) > 0 {
		return failure.Hint(errors.New("--environment and --volume are for --image"), "give a class its parameters with -p")
	}
	return nil
}

func (f *imageFlags) container(keys map[string]any, command []string) (config.Container, error) {
	for key, value := range keys {
		if text, ok := value.(string); ok && (strings.HasPrefix(text, "[") || strings.HasPrefix(text, "{")) {
			if err := yaml.Unmarshal([]byte(text), &value); err != nil {
				return config.Container{}, failure.Usagef("parameter %s is not a list or a mapping in YAML", key)
			}
			keys[key] = value
		}
	}
	if _, ok := keys["env"]; ok {
		return config.Container{}, failure.Hint(failure.Usagef(`unknown key "env"`), "give the container's variables with -e, or as environment")
	}
	keys["image"] = f.image
	if len(command) > 0 {
		keys["command"] = command
	}
	container, err := config.ParseContainer("the parameters", keys)
	for _, volume := range f.volumes {
		container.Volumes = append(container.Volumes, volume)
	}
	for _, variable := range f.variables {
		name, value, given := strings.Cut(variable, "=")
		if !given {
			value = os.Getenv(name)
		}
		container.SetVariable(name, value)
	}
	return container, err
}

// provisionImage opens the ports that are given, or else those that the container publishes.
func (c *command) provisionImage(ctx context.Context, client *services.Client, name string, flags imageFlags, keys map[string]any, command []string, given config.Ports) error {
	container, err := flags.container(keys, command)
	if err != nil {
		return err
	}
	target, err := c.session.Target()
	if err != nil {
		return err
	}
	order := cluster.ImageOrder{Name: name, Service: config.Service{Container: container, Port: given}, Config: target.Config, Context: target.Context, Namespace: client.Namespace}
	order.CheckPorts = func(ports config.Ports) error { return c.checkPorts(ctx, client, name, ports) }
	order.OnEvent = func(event steps.Event) {
		switch event.Type {
		case steps.Warning:
			c.warn(event.Message)
		case steps.Progress:
			client.OnProgress(services.Progress{Kind: "instance", Name: name, Message: event.Message})
		}
	}
	ports, err := order.Place(ctx)
	if err != nil {
		return err
	}
	instance, err := client.Instance(ctx, name)
	if err != nil {
		return err
	}
	return c.openAndReport(ctx, client, instance, ports)
}
