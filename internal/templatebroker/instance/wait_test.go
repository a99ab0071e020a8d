package instance

import (
	"testing"
	"time"

	templatev1 "github.com/tsbup/tsbup/apis/template/v1"
	"github.com/tsbup/tsbup/internal/kube/readiness"
)

func TestAPodThatCannotStartIsGivenSomeTime(t *testing.T) {
	const provision, update = templatev1.OperationProvision, templatev1.OperationUpdate
	for _, c := range []struct {
		op      templatev1.OperationType
		state   readiness.State
		elapsed time.Duration
		want    bool
	}{
		{provision, readiness.Starting, 30 * time.Minute, false},
		{provision, readiness.Stuck, time.Minute, false},
		{provision, readiness.Stuck, 6 * time.Minute, true},
		{provision, readiness.Doomed, 0, true},
		{update, readiness.Starting, 30 * time.Minute, false},
		{update, readiness.Doomed, time.Second, false},
		{update, readiness.Stuck, time.Minute, true},
		{update, readiness.Failed, 0, true},
	} {
		if got := hopeless(c.op, c.state, c.elapsed); got != c.want {
			t.Errorf("%+v: got %t", c, got)
		}
	}
}
