package postgres

import (
	"bufio"
	"context"
	"net"
	"time"

	"github.com/jackc/pgx/v5/pgconn"
)

// A publisher writes each change to its socket on its own. If we read and acknowledge each at once, each travels as a packet of
// its own, which costs the publisher more than decoding the change did. If we pause and delay the acknowledgements, its kernel
// joins them into large packets.
const (
	readPause      = 2 * time.Millisecond
	readBufferSize = 256 << 10
	// loginReads covers the login and the first commands. They are exchanges, which a pause would only delay.
	loginReads = 16
)

// withBatchedReads wraps the socket itself, below TLS, which gives only one record to each read.
func withBatchedReads(dial pgconn.DialFunc) pgconn.DialFunc {
	return func(ctx context.Context, network, address string) (net.Conn, error) {
		conn, err := dial(ctx, network, address)
		if err != nil {
			return nil, err
		}
		c := &bufferedConn{Conn: conn, socket: pausingReader{conn: conn}}
		c.buffer = bufio.NewReaderSize(&c.socket, readBufferSize)
		return c, nil
	}
}

type bufferedConn struct {
	net.Conn
	socket pausingReader
	buffer *bufio.Reader
}

func (c *bufferedConn) Read(p []byte) (int, error) { return c.buffer.Read(p) }

// pausingReader pauses after a read that has emptied the socket.
type pausingReader struct {
	conn    net.Conn
	reads   int
	drained bool
}

func (r *pausingReader) Read(p []byte) (int, error) {
	r.reads++
	if r.drained && r.reads > loginReads {
		delayAcknowledgements(r.conn)
		time.Sleep(readPause)
	}
	n, err := r.conn.Read(p)
	r.drained = n < len(p)
	return n, err
}
