//go:build unix

package drill

import (
	"net"
	"sync"
	"testing"
)

// A proxy is a link on loopback that a test can cut. It also gives a process one address across restarts.
type proxy struct {
	address string

	mu      sync.Mutex
	changed *sync.Cond
	target  string
	state   linkState
	conns   map[net.Conn]bool
}

type linkState int

const (
	whole    linkState = iota
	silent             // bytes are held back, as when a cable is out
	refusing           // connections are closed
)

func newProxy(t testing.TB, target string) *proxy {
	listener := must(net.Listen("tcp", "127.0.0.1:0"))
	p := &proxy{address: listener.Addr().String(), target: target, conns: map[net.Conn]bool{}}
	p.changed = sync.NewCond(&p.mu)
	t.Cleanup(func() {
		_ = listener.Close()
		p.set(refusing)
	})
	go func() {
		for conn, err := listener.Accept(); err == nil; conn, err = listener.Accept() {
			go p.serve(conn)
		}
	}()
	return p
}

func (p *proxy) leadTo(target string) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.target = target
}

func (p *proxy) set(state linkState) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.state = state; state == refusing {
		for conn := range p.conns {
			_ = conn.Close()
		}
		clear(p.conns)
	}
	p.changed.Broadcast()
}

// pass waits while the link is silent, and returns its target, or nothing if it refuses.
func (p *proxy) pass(conn net.Conn) string {
	p.mu.Lock()
	defer p.mu.Unlock()
	for p.state == silent {
		p.changed.Wait()
	}
	if p.state == refusing {
		return ""
	}
	p.conns[conn] = true
	return p.target
}

func (p *proxy) serve(near net.Conn) {
	defer func() { _ = near.Close() }()
	if target := p.pass(near); target != "" {
		if far, err := net.Dial("tcp", target); err == nil {
			go p.carry(near, far)
			p.carry(far, near)
		}
	}
}

func (p *proxy) carry(to, from net.Conn) {
	defer func() { _ = to.Close() }()
	for buffer := make([]byte, 32<<10); ; {
		n, err := from.Read(buffer)
		if p.pass(from) == "" || err != nil {
			return
		}
		if _, err := to.Write(buffer[:n]); err != nil {
			return
		}
	}
}
