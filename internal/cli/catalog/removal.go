package catalog

import (
	"errors"

	"github.com/tsbup/tsbup/internal/catalog/services"
	"github.com/tsbup/tsbup/internal/cli/session"
)

type removalFlags struct {
	services.Removal
	yes bool
}

func (c *command) addRemovalFlags(what string) *removalFlags {
	r := &removalFlags{}
	c.Flags().BoolVar(&r.Abandon, "abandon", false, "forget the "+what+" without telling the broker")
	c.Flags().BoolVarP(&r.yes, "yes", "y", false, "do not ask before abandoning")
	c.addWaitFlags()
	return r
}

// confirm asks a user at a terminal before something is abandoned.
func (c *command) confirm(r *removalFlags, what string) error {
	if !r.Abandon || r.yes || !session.IsTerminal(c.session.In) {
		return nil
	}
	yes, err := c.session.Confirm(c.Context(), "The broker will not be told, and may keep "+what+" for ever. Abandon?")
	if err == nil && !yes {
		return errors.New("nothing was abandoned")
	}
	return err
}

// removed is the result of a command that deletes.
type removed struct {
	Kind  string   `json:"kind"`
	Names []string `json:"names"`
	// Gone is false if the command did not wait.
	Gone bool `json:"gone"`
}

func (c *command) printRemoved(client *services.Client, kind string, names ...string) error {
	result := removed{kind, append([]string{}, names...), !client.NoWait}
	if len(names) == 0 {
		return c.say(result, "there is no "+kind+" to delete")
	}
	outcome := "is deleted"
	if client.NoWait {
		outcome = "is being deleted"
	}
	lines := make([]string, len(names))
	for i, name := range names {
		lines[i] = kind + " " + name + " " + outcome
	}
	return c.say(result, lines...)
}
