package proxy

import (
	"bytes"
	"io"
	"net"
	"testing"
)

func listenTCP(t *testing.T, address string) net.Listener {
	t.Helper()
	listener, err := net.Listen("tcp", address)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { listener.Close() })
	return listener
}

// through returns a connection through a proxy to upstream.
func through(t *testing.T, upstream string) *net.TCPConn {
	t.Helper()
	front := listenTCP(t, "127.0.0.1:0")
	go serveTCP(t.Context(), front, upstream) //nolint:errcheck // It ends with the test.
	conn, err := net.Dial("tcp", front.Addr().String())
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { conn.Close() })
	return conn.(*net.TCPConn)
}

func accept(t *testing.T, listener net.Listener) *net.TCPConn {
	t.Helper()
	conn, err := listener.Accept()
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { conn.Close() })
	return conn.(*net.TCPConn)
}

func expectToEnd(t *testing.T, conn io.Reader, want []byte) {
	t.Helper()
	if got, err := io.ReadAll(conn); err != nil || !bytes.Equal(got, want) {
		t.Fatalf("got %d of %d bytes, %v", len(got), len(want), err)
	}
}

func sendAndHalfClose(conn *net.TCPConn, data []byte) {
	_, _ = conn.Write(data) // The reader finds what is missing.
	_ = conn.CloseWrite()
}

func TestEitherSideCanHalfCloseAndStillBeAnswered(t *testing.T) {
	back := listenTCP(t, "127.0.0.1:0")
	request, reply := []byte("request"), bytes.Repeat([]byte("reply"), 1<<20)
	for _, clientFirst := range []bool{true, false} {
		first, second := through(t, back.Addr().String()), accept(t, back)
		if !clientFirst {
			first, second = second, first
		}
		sendAndHalfClose(first, request)
		expectToEnd(t, second, request)
		go sendAndHalfClose(second, reply)
		expectToEnd(t, first, reply)
	}
}

func TestAResetEndsTheOtherSide(t *testing.T) {
	back := listenTCP(t, "127.0.0.1:0")
	client, server := through(t, back.Addr().String()), accept(t, back)
	if err := client.SetLinger(0); err != nil {
		t.Fatal(err)
	}
	client.Close()
	expectToEnd(t, server, nil)
}

func TestAConnectionIsHeldUntilTheServerIsBack(t *testing.T) {
	back := listenTCP(t, "127.0.0.1:0")
	back.Close()
	sendAndHalfClose(through(t, back.Addr().String()), []byte("early"))
	expectToEnd(t, accept(t, listenTCP(t, back.Addr().String())), []byte("early"))
}

func TestEachUDPClientGetsItsOwnReplies(t *testing.T) {
	var sockets [2]net.PacketConn
	for i := range sockets {
		socket, err := net.ListenPacket("udp", "127.0.0.1:0")
		if err != nil {
			t.Fatal(err)
		}
		defer socket.Close()
		sockets[i] = socket
	}
	front, back := sockets[0], sockets[1]
	go serveUDP(t.Context(), front, back.LocalAddr().String()) //nolint:errcheck // It ends with the test.

	clients, buffer := map[string]net.Conn{}, make([]byte, 100)
	for _, name := range []string{"a", "b"} {
		client, err := net.Dial("udp", front.LocalAddr().String())
		if err == nil {
			defer client.Close()
			_, err = io.WriteString(client, name)
		}
		if clients[name] = client; err != nil {
			t.Fatal(err)
		}
	}
	for range clients {
		n, from, err := back.ReadFrom(buffer)
		if err == nil {
			_, err = back.WriteTo(buffer[:n], from)
		}
		if err != nil {
			t.Fatal(err)
		}
	}
	for name, client := range clients {
		if n, err := client.Read(buffer); err != nil || string(buffer[:n]) != name {
			t.Errorf("%s got %q, %v", name, buffer[:n], err)
		}
	}
}
