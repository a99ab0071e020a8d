package driver

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/rand"
	"k8s.io/client-go/tools/remotecommand"

	"github.com/tsbup/tsbup/internal/shell"
)

// Live stands for the live data where the name of a copy is taken.
const Live = ""

// Server is a running server with its driver.
type Server struct {
	Driver
	// Credentials reach the scripts as BINDING_KEY.
	Credentials map[string]string
	// Owner marks the processes of the scripts, for [Server.Busy].
	Owner string
	// Exec runs a command in the server's container.
	Exec func(ctx context.Context, command []string, streams remotecommand.StreamOptions) error
}

// The variables arrive as the first line of standard input: arguments would be in the cluster's audit log.
// If the caller dies before the line is whole, nothing may run: with no COPY, a script acts on the live data.
const readVariables = `nl='
'; IFS= read -r variables || exit; eval "$variables"; unset variables nl
`

// launcher lets a script run to its end when its caller is gone, and reports its status in the stream,
// since a broken connection can look like success. The subshell always succeeds: as an orphan
// it would fall to the container's first process, and a server may take its failure for a crash.
// Only the script's own shell has the owner's mark. If a caller dies as it connects, standard input
// may never be closed, and the launcher then waits for its variables for as long as the container runs.
const (
	statusMark = "\ntsbup-status "
	launcher   = readVariables + `trap '' HUP; (sh -ec "$1" "tsbup-${0#*:}"; status=$?; trap '' PIPE; printf '\ntsbup-status %s' $status >&2; :); :`
)

// call is one run of scripts.
type call struct {
	verbs     []Verb
	variables map[string]string
	stdin     io.Reader
	stdout    io.Writer
}

func (s *Server) variableLine(own map[string]string) string {
	variables := map[string]string{"COPY": "", "FROM": "", "ARCHIVE": ""}
	maps.Copy(variables, own)
	for key, value := range s.Credentials {
		if !strings.ContainsRune(value, 0) {
			variables[shell.Name("BINDING_"+key)] = value
		}
	}
	line, quote := "export", strings.NewReplacer("'", `'\''`, "\n", `'"$nl"'`)
	for name, value := range variables {
		line += " " + name + "='" + quote.Replace(value) + "'"
	}
	return line + "\n"
}

func (s *Server) run(ctx context.Context, c call) error {
	script := s.Scripts[Common]
	for _, verb := range c.verbs {
		script += "\n(\n" + s.Scripts[verb] + "\n)"
	}
	script += "\nexit" // Or the shell may become its last command, which lacks the mark.
	stdin := io.Reader(strings.NewReader(s.variableLine(c.variables)))
	if c.stdin != nil {
		stdin = io.MultiReader(stdin, c.stdin)
	}
	var stderr Tail
	err := s.Exec(ctx, []string{"sh", "-c", launcher, "tsbup:" + s.Owner, script},
		remotecommand.StreamOptions{Stdin: stdin, Stdout: cmp.Or(c.stdout, io.Discard), Stderr: &stderr})
	message, status, ended := strings.Cut(stderr.String(), statusMark)
	switch message = strings.TrimSpace(message); {
	case ctx.Err() != nil:
		return ctx.Err()
	case !ended && message == "":
		return cmp.Or(err, errors.New("the connection to the server's container broke"))
	case !ended:
		return errors.Join(err, errors.New(message))
	case status != "0":
		return errors.New(cmp.Or(message, fmt.Sprintf("its %s script ended with status %s", c.verbs[0], status)))
	}
	return err
}

func (s *Server) output(ctx context.Context, c call) (string, error) {
	var stdout strings.Builder
	c.stdout = &stdout
	if err := s.run(ctx, c); err != nil {
		return "", err
	}
	return stdout.String(), nil
}

func on(name string) map[string]string { return map[string]string{"COPY": name} }

// Shell runs the server's client on the named copy. Its error is that of Exec.
func (s *Server) Shell(ctx context.Context, name string, args []string, streams remotecommand.StreamOptions) error {
	variables := strings.NewReader(s.variableLine(on(name)))
	script := "set -e\n" + s.Scripts[Common] + "\n" + s.Scripts[Shell]
	if !streams.Tty {
		streams.Stdin = io.MultiReader(variables, streams.Stdin)
		return s.Exec(ctx, append([]string{"sh", "-c", readVariables + script, "sh"}, args...), streams)
	}
	// A terminal would echo the variables.
	file := "/dev/shm/tsbup-" + rand.String(12)
	if err := s.Exec(ctx, []string{"sh", "-c", `umask 077; cat >"$0"`, file}, remotecommand.StreamOptions{Stdin: variables, Stdout: io.Discard}); err != nil {
		return err
	}
	return s.Exec(ctx, append([]string{"sh", "-c", "{\n" + readVariables + `} <"$0"; rm "$0"; ` + script, file}, args...), streams)
}

// Dump writes the named copy to w.
func (s *Server) Dump(ctx context.Context, name string, w io.Writer) error {
	return s.run(ctx, call{verbs: []Verb{Dump}, variables: on(name), stdout: w})
}

// Inspect tells whether the live data is empty, and whether a new server of this kind starts out with data of its own.
func (s *Server) Inspect(ctx context.Context) (empty, initialized bool, err error) {
	if !s.Can(Inspect) {
		return false, false, nil
	}
	output, err := s.output(ctx, call{verbs: []Verb{Inspect}})
	words := strings.Fields(output)
	return slices.Contains(words, "empty"), slices.Contains(words, "initialized"), err
}

// Create makes an empty copy.
func (s *Server) Create(ctx context.Context, name string) error {
	return s.run(ctx, call{verbs: []Verb{Create}, variables: on(name)})
}

// Clone makes a copy of another.
func (s *Server) Clone(ctx context.Context, from, name string) error {
	return s.run(ctx, call{verbs: []Verb{Clone}, variables: map[string]string{"FROM": from, "COPY": name}})
}

// Address is how a copy's credentials differ from the live ones.
type Address struct {
	Database string `json:"database,omitempty"`
	// Port is one of the server's pod.
	Port string `json:"port,omitempty"`
}

// Open lets clients reach a copy.
func (s *Server) Open(ctx context.Context, name string) (Address, error) {
	return s.address(ctx, call{verbs: []Verb{Open}, variables: on(name)})
}

// CloneAndOpen saves a round trip.
func (s *Server) CloneAndOpen(ctx context.Context, from, name string) (Address, error) {
	return s.address(ctx, call{verbs: []Verb{Clone, Open}, variables: map[string]string{"FROM": from, "COPY": name}})
}

func (s *Server) address(ctx context.Context, c call) (address Address, err error) {
	output, err := s.output(ctx, c)
	for line := range strings.Lines(output) {
		switch key, value, _ := strings.Cut(strings.TrimSpace(line), "="); key {
		case "database":
			address.Database = value
		case "port":
			address.Port = value
		}
	}
	if err == nil && address == (Address{}) {
		err = errors.New("its open script printed neither database= nor port=")
	}
	return address, err
}

// Swap makes a copy the live data, and uses it up. It may be repeated.
func (s *Server) Swap(ctx context.Context, name string) error {
	return s.run(ctx, call{verbs: []Verb{Swap, Drop}, variables: on(name)})
}

// Drop removes a copy, if it exists.
func (s *Server) Drop(ctx context.Context, name string) error {
	if name == Live {
		return errors.New("the copy to drop has no name")
	}
	return s.run(ctx, call{verbs: []Verb{Drop}, variables: on(name)})
}

// List returns the names of the copies, and perhaps others.
func (s *Server) List(ctx context.Context) ([]string, error) {
	output, err := s.output(ctx, call{verbs: []Verb{List}})
	return strings.Fields(output), err
}

// Busy reports whether a script of another owner is still running.
func (s *Server) Busy(ctx context.Context, owner string) (bool, error) {
	var found strings.Builder
	err := s.Exec(ctx, []string{"sh", "-c", `grep -ls "tsbup[-]$0" /proc/[0-9]*/cmdline; :`, owner}, remotecommand.StreamOptions{Stdout: &found})
	return err == nil && found.Len() > 0, err
}
