package catalog

import (
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"
)

func (c *command) addWaitFlags() {
	flags := c.Flags()
	flags.BoolVar(&c.noWait, "no-wait", false, "return once the cluster has accepted the request")
	flags.Var(&c.timeout, "timeout", "how long to wait, or -1 for ever")

	// Scripts written for svcat give these. Waiting is the default here, and is by watch.
	flags.BoolVar(&c.wait, "wait", true, "")
	flags.Duration("interval", 0, "")
	cobra.CheckErr(errors.Join(flags.MarkHidden("wait"), flags.MarkHidden("interval")))
}

func (c *command) addScopeFlag() {
	c.addChoiceFlag(&c.scope, "scope", "where to look for brokers, classes and plans", "all", "cluster", "namespace")
}

func (c *command) addShowSecretsFlag() {
	c.Flags().BoolVar(&c.showSecrets, "show-secrets", false, "print secret values")
}

// addChoiceFlag adds a flag that takes one of some words, by default the first.
func (c *command) addChoiceFlag(target *choice, name, usage string, words ...string) {
	*target = choice{words[0], words}
	c.Flags().Var(target, name, usage)
	cobra.CheckErr(c.RegisterFlagCompletionFunc(name, cobra.FixedCompletions(words, cobra.ShellCompDirectiveNoFileComp)))
}

type choice struct {
	value string
	words []string
}

func (c *choice) String() string { return c.value }
func (c *choice) Type() string   { return strings.Join(c.words, "|") }

func (c *choice) Set(value string) error {
	if value = strings.ToLower(value); !slices.Contains(c.words, value) {
		return errors.New("must be " + strings.Join(c.words, " or "))
	}
	c.value = value
	return nil
}

// timeout is a duration, or svcat's -1 for none.
type timeout time.Duration

func (t *timeout) String() string { return time.Duration(*t).String() }
func (*timeout) Type() string     { return "duration" }

func (t *timeout) Set(value string) error {
	if value == "-1" {
		value = "0"
	}
	duration, err := time.ParseDuration(value)
	if err != nil {
		return errors.New("must be a duration such as 90s or 10m, or -1")
	}
	*t = timeout(duration)
	return nil
}
