//go:build e2e

package bench

import (
	"bufio"
	"fmt"
	"io"
	"net"
	"net/url"
	"strings"
	"testing"

	"github.com/tsbup/tsbup/e2e/harness"
)

const (
	redisImage = "redis:7.4.6"
	pings      = 10000
	// Each echo carries echoSize bytes up, and as many down.
	echoes   = 256
	echoSize = 1 << 20
)

var (
	portRoundTrip   = &series{name: "round trip through an open port", unit: "µs"}
	dockerRoundTrip = &series{name: "through `docker run -p`", unit: "µs"}
	portTransfer    = &series{name: "512 MiB through an open port", unit: "s"}
	dockerTransfer  = &series{name: "through `docker run -p`", unit: "s"}
)

// measurePorts talks to the same Redis image in a pod and in a plain container, by turns.
func measurePorts(b *testing.B, c harness.Cluster) {
	if !wanted("ports") {
		return
	}
	c.Tsbup(b, "start")
	defer c.Tsbup(b, "delete", "--yes")
	c.Tsbup(b, "provision", "cache", "--class", "redis", "--bind", "--port", "auto")
	uri, err := url.Parse(c.Tsbup(b, "exec", "--", "printenv", "CACHE_URI"))
	must(b, err)
	password, _ := uri.User.Password()
	plain := c.Run(b, "docker", "run", "--detach", "--publish", "127.0.0.1::6379", redisImage, "redis-server", "--requirepass", password)
	defer c.Run(b, "docker", "rm", "--force", "--volumes", plain)

	ours, docker := dialRedis(b, uri.Host, password), dialRedis(b, c.Run(b, "docker", "port", plain, "6379"), password)
	defer ours.Close()
	defer docker.Close()
	for range 5 {
		portRoundTrip.add(ours.echo(b, pings, 1) / pings * 1e6)
		dockerRoundTrip.add(docker.echo(b, pings, 1) / pings * 1e6)
		portTransfer.add(ours.echo(b, echoes, echoSize))
		dockerTransfer.add(docker.echo(b, echoes, echoSize))
	}
}

type redis struct {
	net.Conn
	replies *bufio.Reader
}

func dialRedis(b *testing.B, address, password string) (r redis) {
	harness.Eventually(b, func() (err error) {
		if r.Conn, err = net.Dial("tcp", address); err != nil {
			return err
		}
		r.replies = bufio.NewReader(r.Conn)
		fmt.Fprintf(r, "AUTH %s\r\n", password)
		if reply, err := r.replies.ReadString('\n'); reply != "+OK\r\n" {
			r.Close()
			return fmt.Errorf("AUTH: got %q: %w", reply, err)
		}
		return nil
	})
	return r
}

// echo returns the seconds that count echoes of size bytes take, one after the other.
func (r redis) echo(b *testing.B, count, size int) float64 {
	want := fmt.Sprintf("$%d\r\n%s\r\n", size, strings.Repeat("x", size))
	request, reply := []byte("*2\r\n$4\r\nECHO\r\n"+want), make([]byte, len(want))
	took := seconds(func() {
		for range count {
			_, err := r.Write(request)
			must(b, err)
			_, err = io.ReadFull(r.replies, reply)
			must(b, err)
		}
	})
	if string(reply) != want {
		b.Fatalf("got %.40q", reply)
	}
	return took
}
