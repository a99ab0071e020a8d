package instance

import (
	"testing"
	"time"

	templatev1 "github.com/tsbup/tsbup/apis/template/v1"
	"github.com/tsbup/tsbup/internal/kube/ready"
)

func TestAPodThatCannotStartIsGivenSomeTime(t *testing.T) {
	const provision, update = templatev1.OperationProvision, templatev1.OperationUpdate
	for _, c := range []struct {
		op      templatev1.OperationType
		state   ready.State
		elapsed time.Duration
		want    bool
	}{
		{provision, ready.Starting, 30 * time.Minute, false},
		{provision, ready.Blocked, time.Minute, false},
		{provision, ready.Blocked, 6 * time.Minute, true},
		{provision, ready.Doomed, 0, true},
		{update, ready.Starting, 30 * time.Minute, false},
		{update, ready.Doomed, time.Second, false},
		{update, ready.Blocked, time.Minute, true},
		{update, ready.Failed, 0, true},
	} {
		if got := shouldGiveUp(c.op, c.state, c.elapsed); got != c.want {
			t.Errorf("%+v: got %t", c, got)
		}
	}
}
