package postgres

import (
	"bufio"
	"context"
	"net"
	"time"

	"github.com/jackc/pgx/v5/pgconn"
)

// A publisher writes each change to its socket on its own. If we read each at once, each travels as a packet of its own, which
// costs the publisher more than decoding the change did. If we pause until the connection's window is full, its kernel joins
// the later ones into large packets.
const (
	// A read of under shortRead has emptied the socket. The pause after it is busyPause if busyBytes have come since the last one.
	shortRead, busyBytes  = 16 << 10, 4 << 10
	quietPause, busyPause = time.Millisecond, 20 * time.Millisecond
	readBufferSize        = 256 << 10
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

// pausingReader pauses after a short read.
type pausingReader struct {
	conn              net.Conn
	reads, sincePause int
	pause             time.Duration
}

func (r *pausingReader) Read(p []byte) (int, error) {
	r.reads++
	if r.reads > loginReads {
		time.Sleep(r.pause)
	}
	n, err := r.conn.Read(p)
	r.sincePause += n
	switch {
	case n >= shortRead:
		r.pause = 0
	case r.sincePause >= busyBytes:
		r.pause, r.sincePause = busyPause, 0
	default:
		r.pause, r.sincePause = quietPause, 0
	}
	return n, err
}
