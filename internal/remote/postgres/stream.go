package postgres

import (
	"context"
	"encoding/binary"
	"fmt"
	"io"
	"iter"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/jackc/pglogrepl"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgproto3"

	"github.com/penstockdb/penstock/internal/core/lists"
	"github.com/penstockdb/penstock/internal/remote/sqlwriter"
)

const (
	// inboxBytes is how much is read ahead while the changes before it are being committed.
	inboxBytes = 4 << 20
	// statusInterval is how often the publisher hears from us, also while a commit takes long.
	statusInterval = time.Second
	// maxSilence is how long a publisher that is asked for a reply may say nothing. One that is busy with a large
	// transaction answers after half its wal_sender_timeout.
	maxSilence = 3 * time.Minute
)

// Stream receives the changes of a slot. It belongs to one goroutine, and has two of its own.
type Stream struct {
	// Ready gets a value when Take has something.
	Ready chan struct{}

	conn      *pgconn.PgConn
	confirmed atomic.Uint64
	// report has the status sent now.
	report  chan struct{}
	stop    context.CancelFunc
	running sync.WaitGroup

	mu      sync.Mutex
	hasRoom sync.Cond
	// inbox has each message after its length.
	inbox []byte
	err   error
}

// Stream asks for the transactions that committed at a position or later, with values in binary or in text.
func (p *Publisher) Stream(ctx context.Context, slot string, publications []string, from LSN, inBinary bool) (*Stream, error) {
	conn, err := p.connectToSender(ctx)
	if err != nil {
		return nil, err
	}
	names := strings.Join(lists.Map(publications, func(name string) string { return sqlwriter.Quote(name) }), ",")
	err = pglogrepl.StartReplication(ctx, conn, sqlwriter.Quote(slot), from, pglogrepl.StartReplicationOptions{
		Mode: pglogrepl.LogicalReplication,
		PluginArgs: []string{"proto_version '1'", "publication_names " + sqlwriter.QuoteString(names),
			fmt.Sprintf("binary '%t'", inBinary)},
	})
	if err != nil {
		_ = conn.Close(ctx)
		return nil, failure(err)
	}
	s := &Stream{Ready: make(chan struct{}, 1), conn: conn, report: make(chan struct{}, 1)}
	s.hasRoom.L = &s.mu
	s.confirmed.Store(uint64(from))
	ctx, s.stop = context.WithCancel(context.Background())
	s.running.Go(func() { s.fail(s.receive()) })
	s.running.Go(func() { s.fail(s.sendStatus(ctx)) })
	return s, nil
}

// Close ends the stream.
func (s *Stream) Close() {
	s.stop()
	s.fail(context.Canceled)
	s.conn.Conn().Close()
	s.running.Wait()
	_ = s.conn.Close(context.Background())
}

func signal(c chan struct{}) {
	select {
	case c <- struct{}{}:
	default:
	}
}

func (s *Stream) fail(err error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.err == nil {
		s.err = failure(err)
	}
	s.hasRoom.Signal()
	signal(s.Ready)
}

func (s *Stream) receive() error {
	for {
		frontend := s.conn.Frontend()
		if frontend.ReadBufferLen() == 0 {
			_ = s.conn.Conn().SetReadDeadline(time.Now().Add(maxSilence))
		}
		message, err := frontend.Receive()
		switch m := message.(type) {
		case *pgproto3.CopyData:
			err = s.put(m.Data)
		case *pgproto3.ErrorResponse:
			err = pgconn.ErrorResponseToPgError(m)
		case *pgproto3.CopyDone, *pgproto3.CommandComplete:
			err = io.EOF
		}
		if err != nil {
			return err
		}
	}
}

func (s *Stream) put(message []byte) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	for len(s.inbox) >= inboxBytes && s.err == nil {
		s.hasRoom.Wait()
		_ = s.conn.Conn().SetReadDeadline(time.Now().Add(maxSilence))
	}
	if len(s.inbox) == 0 {
		signal(s.Ready)
	}
	s.inbox = append(binary.LittleEndian.AppendUint32(s.inbox, uint32(len(message))), message...)
	return s.err
}

// Messages are the caller's to keep.
type Messages []byte

// Take returns the messages that have arrived or, after the last of them, why the stream has ended.
func (s *Stream) Take() (Messages, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	taken := s.inbox
	if len(taken) == 0 {
		return nil, s.err
	}
	s.inbox = make([]byte, 0, min(len(taken)+len(taken)/4, inboxBytes+inboxBytes/64))
	s.hasRoom.Signal()
	if s.err != nil {
		signal(s.Ready)
	}
	return taken, nil
}

// All yields each message, for Decoder.Decode.
func (m Messages) All() iter.Seq[[]byte] {
	return func(yield func([]byte) bool) {
		for rest := m; len(rest) > 0; {
			end := 4 + int(binary.LittleEndian.Uint32(rest))
			if !yield(rest[4:end:end]) {
				return
			}
			rest = rest[end:]
		}
	}
}

// Confirm lets the publisher forget the transactions before a position, and asks how far it has read its log.
func (s *Stream) Confirm(position LSN) {
	s.confirmed.Store(uint64(position))
	signal(s.report)
}

func (s *Stream) sendStatus(ctx context.Context) error {
	for {
		err := pglogrepl.SendStandbyStatusUpdate(ctx, s.conn, pglogrepl.StandbyStatusUpdate{
			WALWritePosition: LSN(s.confirmed.Load()), ReplyRequested: true,
		})
		if err != nil {
			return err
		}
		select {
		case <-s.report:
		case <-time.After(statusInterval):
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}
