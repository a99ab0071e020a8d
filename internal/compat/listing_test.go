package compat

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/tsbup/tsbup/internal/cli"
	"github.com/tsbup/tsbup/internal/cli/session"
)

func TestNoCommandOrFlagIsGone(t *testing.T) {
	root := cli.NewRoot(&session.Session{})
	root.InitDefaultCompletionCmd()
	checkListing(t, "commands.txt", listCommands(root))
}

func TestNoExportedGoAPIIsGone(t *testing.T) {
	checkListing(t, "api.txt", listSource(t, isPublic, listExported))
}

// Commands print some types of their own, and the broker stores one in each instance's Secret.
func TestNoJSONKeyOfAPrivateTypeIsGone(t *testing.T) {
	picked := func(dir string) bool {
		return strings.HasPrefix(dir, "internal/cli") || dir == "internal/templatebroker/instance"
	}
	checkListing(t, "keys.txt", listSource(t, picked, listJSONKeys))
}

func checkListing(t *testing.T, name string, lines []string) {
	t.Helper()
	slices.Sort(lines)
	lines = slices.Compact(lines)
	for line := range strings.Lines(string(recorded(t, name))) {
		if _, found := slices.BinarySearch(lines, strings.TrimSpace(line)); !found {
			t.Errorf("removed or changed: %s", line)
		}
	}
	record(t, name, []byte(strings.Join(lines, "\n")+"\n"))
}

// listCommands takes in hidden ones too, since charts run them.
func listCommands(cmd *cobra.Command) []string {
	path := cmd.CommandPath()
	lines := []string{path}
	for _, alias := range cmd.Aliases {
		lines = append(lines, fmt.Sprintf("%s, as %s", path, alias))
	}
	cmd.LocalFlags().VisitAll(func(flag *pflag.Flag) {
		lines = append(lines, fmt.Sprintf("%s --%s %s", path, flag.Name, flag.Value.Type()))
		if flag.Shorthand != "" {
			lines = append(lines, fmt.Sprintf("%s --%s, as -%s", path, flag.Name, flag.Shorthand))
		}
	})
	for _, sub := range cmd.Commands() {
		lines = append(lines, listCommands(sub)...)
	}
	return lines
}
