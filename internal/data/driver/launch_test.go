//go:build unix

package driver

import (
	"context"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"k8s.io/client-go/tools/remotecommand"
)

// Without its variables, a script would take the live data for the copy.
func TestAScriptDoesNotRunIfItsCallerDiesBeforeTheVariablesHaveArrived(t *testing.T) {
	dropped := filepath.Join(t.TempDir(), "dropped")
	var arrives int64
	server := &Server{
		Driver: Driver{Scripts: map[Verb]string{Drop: `printf %s "$COPY" >"$DROPPED"`}},
		Exec: func(ctx context.Context, command []string, streams remotecommand.StreamOptions) error {
			cmd := exec.CommandContext(ctx, command[0], command[1:]...)
			cmd.Env = append(cmd.Environ(), "DROPPED="+dropped)
			cmd.Stdin, cmd.Stdout, cmd.Stderr = io.LimitReader(streams.Stdin, arrives), streams.Stdout, streams.Stderr
			return cmd.Run()
		},
	}
	for ; arrives < int64(len(server.variableLine(on("copy")))); arrives++ {
		err := server.Drop(t.Context(), "copy")
		if name, readErr := os.ReadFile(dropped); err == nil || readErr == nil {
			t.Fatalf("after %d bytes, the script dropped %q and the error is %v", arrives, name, err)
		}
	}
	err := server.Drop(t.Context(), "copy")
	if name, _ := os.ReadFile(dropped); err != nil || string(name) != "copy" {
		t.Errorf("with all of them, the script dropped %q and the error is %v", name, err)
	}
}
