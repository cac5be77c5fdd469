package rpc

import (
	"cmp"
	"context"
	"net"
	"sync"

	"google.golang.org/grpc/credentials"
)

// gatheredTLS sends all the records of one write in one system call, where crypto/tls makes one for each 16 KiB.
type gatheredTLS struct {
	credentials.TransportCredentials
}

func (g gatheredTLS) ClientHandshake(ctx context.Context, authority string, raw net.Conn) (net.Conn, credentials.AuthInfo, error) {
	socket := &gatherer{Conn: raw}
	return socket.under(g.TransportCredentials.ClientHandshake(ctx, authority, socket))
}

func (g gatheredTLS) ServerHandshake(raw net.Conn) (net.Conn, credentials.AuthInfo, error) {
	socket := &gatherer{Conn: raw}
	return socket.under(g.TransportCredentials.ServerHandshake(socket))
}

func (g gatheredTLS) Clone() credentials.TransportCredentials {
	return gatheredTLS{g.TransportCredentials.Clone()}
}

// A gatheredConn is a TLS connection over a gatherer. gRPC writes to it from one goroutine at a time.
type gatheredConn struct {
	net.Conn
	socket *gatherer
}

func (c gatheredConn) Write(p []byte) (int, error) {
	c.socket.hold()
	n, err := c.Conn.Write(p)
	return n, cmp.Or(c.socket.flush(), err)
}

// A gatherer is a socket that keeps what is written between hold and flush. TLS also writes as it reads and closes,
// and must not wait there for a peer that is slow to take a flush.
type gatherer struct {
	net.Conn
	mu      sync.Mutex
	holding bool
	held    []byte
}

func (g *gatherer) under(secured net.Conn, info credentials.AuthInfo, err error) (net.Conn, credentials.AuthInfo, error) {
	if err != nil {
		return nil, nil, err
	}
	return gatheredConn{secured, g}, info, nil
}

func (g *gatherer) Write(p []byte) (int, error) {
	g.mu.Lock()
	if g.holding {
		defer g.mu.Unlock()
		g.held = append(g.held, p...)
		return len(p), nil
	}
	g.mu.Unlock()
	return g.Conn.Write(p)
}

func (g *gatherer) hold() {
	g.mu.Lock()
	defer g.mu.Unlock()
	g.holding = true
}

func (g *gatherer) flush() (err error) {
	g.mu.Lock()
	defer g.mu.Unlock()
	for sent := 0; sent < len(g.held) && err == nil; {
		unsent := g.held[sent:]
		g.mu.Unlock()
		_, err = g.Conn.Write(unsent)
		g.mu.Lock()
		sent += len(unsent)
	}
	g.holding, g.held = false, g.held[:0]
	return err
}
