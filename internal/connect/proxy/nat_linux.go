package proxy

import (
	"encoding/binary"
	"fmt"
	"net/netip"
	"slices"
	"time"

	"github.com/google/nftables"
	"github.com/google/nftables/expr"
	"golang.org/x/sys/unix"
)

// The bits of a tracked connection's status, and its direction from client to server.
const (
	statusAssured     = 1 << 2
	statusDNAT        = 1 << 5
	directionOriginal = 0
)

// Places in a TCP header.
const (
	offsetDestinationPort = 2
	offsetSequence        = 4
	offsetFlags           = 13
	flagSYN               = 1 << 1
)

// triedTimeout outlasts a client's first few repeats of a SYN.
const triedTimeout = 5 * time.Second

// nat is this table, in the network namespace of the process:
//
//	table ip tsbup {
//		set tried { typeof tcp sequence; flags dynamic, timeout; timeout 5s }
//		chain prerouting {
//			tcp sequence @tried accept
//			tcp dport PORT add @tried { tcp sequence } dnat to NODE
//		}
//		chain forward {
//			policy drop
//			ct status dnat ct direction original accept
//			ct status dnat ct status assured accept
//			ct status dnat tcp flags syn accept
//		}
//		chain postrouting { ct status dnat masquerade }
//	}
//
// A client never sees the node refuse it, and so repeats its SYN. That one is left to the relay, which waits for the pod.
type nat struct {
	prerouting *nftables.Chain
	tried      *nftables.Set
}

// newNAT makes the table, which forwards nothing yet.
func newNAT() (*nat, error) {
	var conn nftables.Conn
	table := conn.AddTable(&nftables.Table{Family: nftables.TableFamilyIPv4, Name: "tsbup"})
	forward := conn.AddChain(&nftables.Chain{
		Table: table, Name: "forward", Type: nftables.ChainTypeFilter,
		Hooknum: nftables.ChainHookForward, Priority: nftables.ChainPriorityFilter, Policy: new(nftables.ChainPolicyDrop),
	})
	// By itself, so that nothing is routed even in a kernel that lacks the rest.
	if err := conn.Flush(); err != nil {
		return nil, fmt.Errorf("make an nftables table: %w", err)
	}

	addRule(&conn, forward, hasStatus(statusDNAT), match(&expr.Ct{Key: expr.CtKeyDIRECTION, Register: 1}, directionOriginal), acceptPacket())
	addRule(&conn, forward, hasStatus(statusDNAT|statusAssured), acceptPacket())
	addRule(&conn, forward, hasStatus(statusDNAT), isTCP(), hasBits(tcpField(offsetFlags, 1), flagSYN), acceptPacket())
	postrouting := conn.AddChain(&nftables.Chain{
		Table: table, Name: "postrouting", Type: nftables.ChainTypeNAT,
		Hooknum: nftables.ChainHookPostrouting, Priority: nftables.ChainPriorityNATSource,
	})
	addRule(&conn, postrouting, hasStatus(statusDNAT), []expr.Any{&expr.Masq{}})
	n := &nat{
		prerouting: conn.AddChain(&nftables.Chain{
			Table: table, Name: "prerouting", Type: nftables.ChainTypeNAT,
			Hooknum: nftables.ChainHookPrerouting, Priority: nftables.ChainPriorityNATDest,
		}),
		tried: &nftables.Set{Table: table, Name: "tried", KeyType: nftables.TypeInteger, Dynamic: true, HasTimeout: true, Timeout: triedTimeout},
	}
	if err := conn.AddSet(n.tried, nil); err != nil {
		return nil, err
	}
	if err := conn.Flush(); err != nil {
		return nil, fmt.Errorf("add nftables rules: %w", err)
	}
	return n, nil
}

// lead sends new connections to ports on to node, or none if that is the zero address. Open ones stay as they are.
func (n *nat) lead(node netip.Addr, ports []uint16) error {
	var conn nftables.Conn
	conn.FlushChain(n.prerouting)
	if node.IsValid() {
		sequence := tcpField(offsetSequence, 4)
		addRule(&conn, n.prerouting, isTCP(), []expr.Any{sequence, &expr.Lookup{SourceRegister: 1, SetName: n.tried.Name}}, acceptPacket())
		for _, port := range ports {
			addRule(&conn, n.prerouting, isTCP(), match(tcpField(offsetDestinationPort, 2), binary.BigEndian.AppendUint16(nil, port)...), []expr.Any{
				sequence,
				&expr.Dynset{SrcRegKey: 1, SetName: n.tried.Name, Operation: unix.NFT_DYNSET_OP_ADD},
				&expr.Immediate{Register: 1, Data: node.AsSlice()},
				&expr.NAT{Type: expr.NATTypeDestNAT, Family: unix.NFPROTO_IPV4, RegAddrMin: 1},
			})
		}
	}
	return conn.Flush()
}

func addRule(conn *nftables.Conn, chain *nftables.Chain, parts ...[]expr.Any) {
	conn.AddRule(&nftables.Rule{Table: chain.Table, Chain: chain, Exprs: slices.Concat(parts...)})
}

func tcpField(offset, length uint32) expr.Any {
	return &expr.Payload{DestRegister: 1, Base: expr.PayloadBaseTransportHeader, Offset: offset, Len: length}
}

func match(load expr.Any, value ...byte) []expr.Any {
	return []expr.Any{load, &expr.Cmp{Op: expr.CmpOpEq, Register: 1, Data: value}}
}

func hasBits(load expr.Any, mask ...byte) []expr.Any {
	masked := &expr.Bitwise{SourceRegister: 1, DestRegister: 1, Len: uint32(len(mask)), Mask: mask, Xor: make([]byte, len(mask))}
	return append([]expr.Any{load}, match(masked, mask...)...)
}

func hasStatus(bits uint32) []expr.Any {
	return hasBits(&expr.Ct{Key: expr.CtKeySTATUS, Register: 1}, binary.NativeEndian.AppendUint32(nil, bits)...)
}

func isTCP() []expr.Any {
	return match(&expr.Meta{Key: expr.MetaKeyL4PROTO, Register: 1}, unix.IPPROTO_TCP)
}

func acceptPacket() []expr.Any { return []expr.Any{&expr.Verdict{Kind: expr.VerdictAccept}} }
