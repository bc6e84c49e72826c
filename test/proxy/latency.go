package proxy

import (
	"bytes"
	"io"
	"net"
	"time"
)

// SetRoundTrip puts new connections at a distance. It delays their bytes, below TLS, so handshakes and HTTP/2's flow
// control cost what they do on a network. Bandwidth is not limited.
func (p *Proxy) SetRoundTrip(roundTrip time.Duration) { p.listener.roundTrip.Store(int64(roundTrip)) }

// delay gives the far end of a connection that has just been accepted.
func delay(client net.Conn, roundTrip time.Duration) net.Conn {
	near, far := net.Pipe()
	// On loopback TCP's handshake was free, so the client's first bytes pay for it.
	go carry(near, client, roundTrip/2, time.Now().Add(roundTrip))
	go carry(client, near, roundTrip/2, time.Time{})
	return far
}

// carry copies bytes, each after the delay, counted from no earlier than start. It then closes the destination.
func carry(to io.WriteCloser, from io.Reader, delay time.Duration, start time.Time) {
	type packet struct {
		data []byte
		due  time.Time
	}
	inFlight := make(chan packet, 1<<14)
	go func() {
		defer close(inFlight)
		for buffer := make([]byte, 64<<10); ; {
			n, err := from.Read(buffer)
			if err != nil {
				return
			}
			inFlight <- packet{bytes.Clone(buffer[:n]), time.Now().Add(max(time.Until(start), 0) + delay)}
		}
	}()
	defer to.Close()
	for next := range inFlight {
		time.Sleep(time.Until(next.due))
		_, _ = to.Write(next.data) // If this end is closed, the other direction closes the source.
	}
}
