// Command runc-within-limits runs runc after trimming a container's requests to
// what this process holds. Docker 20.10 asks for every capability for a
// privileged container, and so cannot start one where root lacks any.
package main

import (
	"encoding/json"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"github.com/moby/sys/capability"
	"github.com/opencontainers/runtime-spec/specs-go"
)

func main() {
	if err := run(os.Args[1:]); err != nil {
		log.Fatal(err)
	}
}

func run(args []string) error {
	for i := 0; i+1 < len(args); i++ {
		var err error
		switch args[i] {
		case "--bundle":
			err = rewrite(filepath.Join(args[i+1], "config.json"), func(spec *specs.Spec) error { return trim(spec.Process) })
		case "--process":
			err = rewrite(args[i+1], trim)
		}
		if err != nil {
			return err
		}
	}
	runc, err := exec.LookPath("runc")
	if err != nil {
		return err
	}
	return syscall.Exec(runc, append([]string{runc}, args...), os.Environ())
}

// rewrite applies change to the JSON document in a file.
func rewrite[T any](path string, change func(*T) error) error {
	data, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	var document T
	if err := json.Unmarshal(data, &document); err != nil {
		return fmt.Errorf("parse %s: %w", path, err)
	}
	if err := change(&document); err != nil {
		return err
	}
	if data, err = json.Marshal(document); err != nil {
		return err
	}
	return os.WriteFile(path, data, 0o600)
}

func trim(process *specs.Process) error {
	if process == nil || process.Capabilities == nil {
		return nil
	}
	own, err := capability.NewPid2(0)
	if err == nil {
		err = own.Load()
	}
	if err != nil {
		return fmt.Errorf("read own capabilities: %w", err)
	}
	held := map[string]bool{}
	for _, c := range capability.ListKnown() {
		held["CAP_"+strings.ToUpper(c.String())] = own.Get(capability.BOUNDING, c)
	}
	asked := process.Capabilities
	for _, set := range []*[]string{&asked.Bounding, &asked.Effective, &asked.Inheritable, &asked.Permitted, &asked.Ambient} {
		*set = slices.DeleteFunc(*set, func(name string) bool { return !held[name] })
	}
	return nil
}
