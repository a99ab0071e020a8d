package driver

import (
	"bufio"
	"context"
	"io"
	"os/exec"
	"testing"

	"k8s.io/apimachinery/pkg/util/rand"
	"k8s.io/client-go/tools/remotecommand"
)

func TestAnOwnerIsBusyOnlyWhileItsScriptRuns(t *testing.T) {
	must := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	var launch *exec.Cmd
	server := &Server{
		Driver: Driver{Scripts: map[Verb]string{Drop: "cat"}},
		Owner:  rand.String(10),
		Exec: func(ctx context.Context, command []string, streams remotecommand.StreamOptions) error {
			cmd := exec.CommandContext(ctx, command[0], command[1:]...)
			if streams.Stdin != nil {
				launch = cmd
				return io.ErrClosedPipe
			}
			cmd.Stdout = streams.Stdout
			return cmd.Run()
		},
	}
	expectBusy := func(when string, want bool) {
		t.Helper()
		if busy, err := server.Busy(t.Context(), server.Owner); busy != want || err != nil {
			t.Errorf("%s, Busy returns %v and %v", when, busy, err)
		}
	}

	_ = server.Drop(t.Context(), "copy") // Its caller is gone, and the test has the streams.
	stdin, err := launch.StdinPipe()
	must(err)
	stdout, err := launch.StdoutPipe()
	must(err)
	must(launch.Start())
	expectBusy("before the variables have arrived", false)

	_, err = io.WriteString(stdin, server.variableLine(on("copy"))+"running\n")
	must(err)
	_, err = bufio.NewReader(stdout).ReadString('\n')
	must(err)
	expectBusy("in the script's last command", true)

	must(stdin.Close())
	must(launch.Wait())
	expectBusy("afterwards", false)
}
