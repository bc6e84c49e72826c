package proxy

import (
	"net"
	"sync"
	"sync/atomic"
	"time"
)

// ResetConnections ends the open connections with a TCP reset. New ones work.
func (p *Proxy) ResetConnections() { p.listener.disturb((*conn).reset, false) }

// SilenceConnections makes the open connections lose every byte, in both directions and for good, without closing,
// as when a load balancer forgets them. New ones work.
func (p *Proxy) SilenceConnections() { p.listener.disturb((*conn).silence, false) }

// Refuse is ResetConnections, for new connections too, until Restore.
func (p *Proxy) Refuse() { p.listener.disturb((*conn).reset, true) }

// Silence is SilenceConnections, for new connections too, until Restore.
func (p *Proxy) Silence() { p.listener.disturb((*conn).silence, true) }

// Restore lets new connections work again.
func (p *Proxy) Restore() {
	p.listener.mu.Lock()
	defer p.listener.mu.Unlock()
	p.listener.onAccept = nil
}

// Connections is the number of connections accepted so far.
func (p *Proxy) Connections() int {
	p.listener.mu.Lock()
	defer p.listener.mu.Unlock()
	return len(p.listener.conns)
}

type listener struct {
	net.Listener

	roundTrip atomic.Int64

	mu       sync.Mutex
	conns    []*conn
	onAccept func(*conn)
}

func (l *listener) disturb(trouble func(*conn), newOnesToo bool) {
	l.mu.Lock()
	defer l.mu.Unlock()
	for _, c := range l.conns {
		trouble(c)
	}
	if newOnesToo {
		l.onAccept = trouble
	}
}

func (l *listener) Accept() (net.Conn, error) {
	accepted, err := l.Listener.Accept()
	if err != nil {
		return nil, err
	}
	c := &conn{Conn: accepted, socket: accepted.(*net.TCPConn)}
	if roundTrip := time.Duration(l.roundTrip.Load()); roundTrip > 0 {
		c.Conn = delay(accepted, roundTrip)
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	l.conns = append(l.conns, c)
	if l.onAccept != nil {
		l.onAccept(c)
	}
	return c, nil
}

type conn struct {
	net.Conn

	socket *net.TCPConn
	silent atomic.Bool
}

func (c *conn) silence() { c.silent.Store(true) }

// reset ignores errors, which say that the connection is closed already.
func (c *conn) reset() {
	_ = c.socket.SetLinger(0)
	_ = c.socket.Close()
	_ = c.Close()
}

func (c *conn) Read(b []byte) (int, error) {
	for {
		n, err := c.Conn.Read(b)
		if !c.silent.Load() {
			return n, err
		}
		if err != nil {
			return 0, err
		}
	}
}

func (c *conn) Write(b []byte) (int, error) {
	if c.silent.Load() {
		return len(b), nil
	}
	return c.Conn.Write(b)
}
