package postgres

import (
	"context"
	"errors"

	"github.com/jackc/pglogrepl"
	"github.com/jackc/pgx/v5/pgconn"

	"github.com/penstockdb/penstock/internal/core/sqlerr"
	"github.com/penstockdb/penstock/internal/remote"
	"github.com/penstockdb/penstock/internal/remote/sqlwriter"
)

// LSN is a position in a publisher's write-ahead log.
type LSN = pglogrepl.LSN

// Publisher is a server whose tables are replicated. It is safe for concurrent use.
type Publisher struct{ *client }

// publisherSettings fix the text forms, which must be the same in the copy and in the stream. They also lift the limits
// that a long copy would meet, and make it an error if a policy would hide rows from it.
const publisherSettings = sessionSettings + `; SET TimeZone = 'UTC'; SET lc_monetary = 'C'; SET row_security = off;
SET statement_timeout = 0; SET lock_timeout = 0; SET idle_in_transaction_session_timeout = 0; SET synchronous_commit = local;
SET jit = off; SET max_parallel_workers_per_gather = 0; SET synchronize_seqscans = off;
SELECT set_config(name, '0', false) FROM pg_settings WHERE name IN ('transaction_timeout', 'idle_session_timeout')`

// OpenPublisher checks the options. It connects when it is first used.
func OpenPublisher(options remote.Options) (*Publisher, error) {
	c, err := newClient(options, publisherSettings)
	return &Publisher{c}, err
}

// Cluster describes a publisher.
type Cluster struct {
	// ID is the system identifier, which a server shares only with its physical copies.
	ID      string
	Version int
	// Position is the end of the log that is on disk.
	Position LSN
}

// oldestPublisher has binary values in its stream, and scans of a range of pages.
const oldestPublisher = 14

// Identify also finds out whether the role may replicate.
func (p *Publisher) Identify(ctx context.Context) (Cluster, error) {
	version, err := p.version(ctx)
	if err != nil {
		return Cluster{}, err
	}
	if version < oldestPublisher {
		return Cluster{}, sqlerr.Unsupported("a publisher older than PostgreSQL %d", oldestPublisher)
	}
	conn, err := p.connectToSender(ctx)
	if err != nil {
		return Cluster{}, err
	}
	defer conn.Close(ctx)
	system, err := pglogrepl.IdentifySystem(ctx, conn)
	return Cluster{system.SystemID, version, system.XLogPos}, failure(err)
}

func (p *Publisher) version(ctx context.Context) (int, error) {
	versions, err := query[struct{ Major int }](ctx, p.client, "SELECT current_setting('server_version_num')::int / 10000")
	if err != nil {
		return 0, err
	}
	return versions[0].Major, nil
}

// connectToSender opens a connection that takes the commands of the replication protocol.
func (p *Publisher) connectToSender(ctx context.Context) (*pgconn.PgConn, error) {
	// Copy a pooled connection's configuration, which has the form of the password that the server accepts.
	pooled, err := p.acquire(ctx)
	if err != nil {
		return nil, err
	}
	config := &pooled.Conn().Config().Config
	pooled.Release()
	config.RuntimeParams["replication"] = "database"
	config.DialFunc = withBatchedReads(config.DialFunc)
	config.OnNotification = nil
	conn, err := pgconn.ConnectConfig(ctx, config)
	if err != nil {
		return nil, sqlerr.New(sqlerr.UnableToConnect, "%v", err)
	}
	if err := conn.Exec(ctx, publisherSettings).Close(); err != nil {
		return nil, failure(errors.Join(err, conn.Close(ctx)))
	}
	return conn, nil
}

// CreateSlot waits for the publisher's open transactions to end.
func (p *Publisher) CreateSlot(ctx context.Context, name string) error {
	return p.command(ctx, "CREATE_REPLICATION_SLOT "+sqlwriter.Quote(name)+" LOGICAL pgoutput NOEXPORT_SNAPSHOT")
}

// DropSlot waits for the slot's sender to end. It is no error if the slot is gone.
func (p *Publisher) DropSlot(ctx context.Context, name string) error {
	if err := p.command(ctx, "DROP_REPLICATION_SLOT "+sqlwriter.Quote(name)+" WAIT"); !sqlerr.Is(err, sqlerr.UndefinedObject) {
		return err
	}
	return nil
}

func (p *Publisher) command(ctx context.Context, command string) error {
	conn, err := p.connectToSender(ctx)
	if err != nil {
		return err
	}
	defer conn.Close(ctx)
	return failure(conn.Exec(ctx, command).Close())
}

// Slot is the state of a replication slot.
type Slot struct {
	// Position is the end of the publisher's log. The others are 0 if the slot is missing, and Restart if it is lost.
	Position, Confirmed, Restart LSN
	Exists, IsLost               bool
}

const slotQuery = `
SELECT CASE WHEN pg_is_in_recovery() THEN pg_last_wal_replay_lsn() ELSE pg_current_wal_flush_lsn() END::text,
  coalesce(confirmed_flush_lsn, '0/0')::text, coalesce(restart_lsn, '0/0')::text,
  slot_name IS NOT NULL, coalesce(wal_status = 'lost', false)
FROM (SELECT) one LEFT JOIN pg_replication_slots ON slot_name = $1 AND database = current_database() AND plugin = 'pgoutput'`

// Slot looks at a slot of the publisher's database.
func (p *Publisher) Slot(ctx context.Context, name string) (Slot, error) {
	slots, err := query[Slot](ctx, p.client, slotQuery, name)
	if err != nil {
		return Slot{}, err
	}
	return slots[0], nil
}

// committedQuery finds a position after every commit so far, which the stream is sure to reach. The stream sends only
// flushed log, and an asynchronous commit may stay unflushed for long. So if some of the log is unflushed, the query emits a
// message, whose commit flushes it.
const committedQuery = `
SELECT CASE WHEN pg_is_in_recovery() THEN pg_last_wal_replay_lsn()
  WHEN pg_current_wal_insert_lsn() <= pg_current_wal_flush_lsn() THEN pg_current_wal_flush_lsn()
  ELSE pg_logical_emit_message(true, 'penstock', '') END::text`

// Committed returns a position after all that the publisher has committed.
func (p *Publisher) Committed(ctx context.Context) (LSN, error) {
	positions, err := query[struct{ Position LSN }](ctx, p.client, committedQuery)
	if err != nil {
		return 0, err
	}
	return positions[0].Position, nil
}
