package main

import (
	"io"
	"net"
	"time"
)

// A relay puts a server at a distance. It delays bytes, not requests, so the handshakes cost their round trips too.
type relay struct {
	net.Listener
	server    string
	roundTrip time.Duration
}

func startRelay(server string, roundTrip time.Duration) (*relay, error) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return nil, err
	}
	r := &relay{Listener: listener, server: server, roundTrip: roundTrip}
	go func() {
		for {
			client, err := r.Accept()
			if err != nil {
				return
			}
			go r.serve(client)
		}
	}()
	return r, nil
}

// serve reports no errors: the tool sees a broken connection, and fails.
func (r *relay) serve(client net.Conn) {
	time.Sleep(r.roundTrip) // TCP's handshake, which the kernel has answered at once
	server, err := net.Dial("tcp", r.server)
	if err != nil {
		_ = client.Close()
		return
	}
	go copyLate(server, client, r.roundTrip/2)
	copyLate(client, server, r.roundTrip/2)
}

// copyLate keeps reading while earlier bytes are under way, so that the delay does not limit the throughput.
func copyLate(to io.WriteCloser, from io.Reader, delay time.Duration) {
	type packet struct {
		data []byte
		due  time.Time
	}
	underWay := make(chan packet, 4096)
	go func() {
		defer close(underWay)
		for {
			data := make([]byte, 32<<10)
			n, err := from.Read(data)
			underWay <- packet{data[:n], time.Now().Add(delay)}
			if err != nil {
				return
			}
		}
	}()
	for p := range underWay {
		time.Sleep(time.Until(p.due))
		_, _ = to.Write(p.data) // after a failure, the other direction closes from
	}
	_ = to.Close()
}
