//go:build linux && !race

package testcap

import (
	"errors"
	"syscall"
)

const enforced = true

// impose caps the data segment, not the address space, of which Go reserves far more than it uses.
func impose() error {
	return errors.Join(
		syscall.Setrlimit(syscall.RLIMIT_DATA, &syscall.Rlimit{Cur: maxMemory, Max: maxMemory}),
		syscall.Setrlimit(syscall.RLIMIT_CPU, &syscall.Rlimit{Cur: maxSeconds, Max: maxSeconds}))
}
