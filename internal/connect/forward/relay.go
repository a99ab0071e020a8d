package forward

import (
	"bytes"
	"context"
	"io"
	"net"
	"time"
)

const (
	// A client's kernel drops what it has yet to send when the client exits with
	// replies unread. So up to readAhead chunks are taken before the pod wants them.
	readAhead = 1024
	chunkSize = 64 << 10
	// idleTimeout is the silence after which a drain ends a connection that some process still holds.
	idleTimeout = 500 * time.Millisecond
)

// relay copies between a client and a pod of target. All that the client sent
// is delivered, whether or not it stays for the replies.
func (f *Forwarder) relay(ctx, draining context.Context, local net.Conn, target Target) error {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	defer local.Close()
	context.AfterFunc(ctx, func() { local.Close() })

	chunks := make(chan []byte, readAhead)
	go func() {
		silent := receive(ctx, draining, local, chunks) == 0
		close(chunks)
		if silent { // A drain has nothing to wait for.
			defer context.AfterFunc(draining, cancel)()
			<-ctx.Done()
		}
	}()

	remote, err := f.dial(ctx, target)
	if ctx.Err() != nil && err != nil {
		return nil
	} else if err != nil {
		return err
	}
	defer remote.Close()
	context.AfterFunc(ctx, func() { remote.Close() })

	go func() {
		for chunk := range chunks {
			if _, err := remote.Write(chunk); err != nil {
				return
			}
		}
		remote.CloseWrite()
	}()
	// Only the end of the pod's side shows that it has had everything. Until
	// then its replies are read, if need be for nobody, or they would hold it up.
	if _, err := io.Copy(local, remote); err != nil {
		_, _ = io.Copy(io.Discard, remote)
	}
	return nil
}

// receive passes on what the client sends until it closes, resets or, in a
// drain, falls silent. It returns the number of bytes.
func receive(ctx, draining context.Context, local net.Conn, chunks chan<- []byte) (total int) {
	hurry := func() { _ = local.SetDeadline(time.Now().Add(idleTimeout)) }
	defer context.AfterFunc(draining, hurry)()
	for buffer := make([]byte, chunkSize); ; {
		if draining.Err() != nil {
			hurry()
		}
		n, err := local.Read(buffer)
		if total += n; n > 0 {
			select {
			case chunks <- bytes.Clone(buffer[:n]):
			case <-ctx.Done():
				return total
			}
		}
		if err != nil {
			return total
		}
	}
}
