package node

import (
	"errors"
	"testing"

	kinderrors "sigs.k8s.io/kind/pkg/errors"
	kindexec "sigs.k8s.io/kind/pkg/exec"
)

func TestAFailureOfKindShowsTheOutputAndNotTheCommand(t *testing.T) {
	err := explain(kinderrors.Wrap(&kindexec.RunError{
		Command: []string{"docker", "run", "-e", "HTTP_PROXY=http://me:hunter2@proxy"},
		Output:  []byte("error: the kubelet is not healthy\nk8s.io/kubernetes/cmd/kubeadm/app.Run\n\tkubeadm.go:47\n"),
		Inner:   errors.New("exit status 1"),
	}, "failed to init node"))
	if got, want := err.Error(), "create the cluster: failed to init node: error: the kubelet is not healthy"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}
