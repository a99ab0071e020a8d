package console

import (
	"crypto/rand"
	"sync"
	"time"
)

// launchTime is how long a browser has to start.
const launchTime = time.Minute

// launch holds a code that can be traded for the token, once. The address that
// a browser is started with is on its command line, for any user of the machine to read.
type launch struct {
	mu      sync.Mutex
	code    string
	expires time.Time
}

func (l *launch) issue(now time.Time) string {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.code, l.expires = rand.Text(), now.Add(launchTime)
	return l.code
}

func (l *launch) redeem(code string, now time.Time) bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	if !now.Before(l.expires) || !same(code, l.code) {
		return false
	}
	l.expires = time.Time{}
	return true
}
