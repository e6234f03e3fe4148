package main

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"
)

// replicaRace has a publisher with pgbench's tables, and two subscribers that take turns.
type replicaRace struct {
	*bench
	url                           string
	publisher, penstock, postgres *client
	board                         *scoreboard
	// marks counts the updates of the table "mark", by which a subscriber is seen to have caught up.
	marks int
}

const (
	replicaScale  = 20
	replicaTotals = `SELECT (SELECT sum(abalance) FROM pgbench_accounts), (SELECT count(*) FROM pgbench_accounts),
		(SELECT sum(tbalance) FROM pgbench_tellers), (SELECT sum(delta) FROM pgbench_history)`
	replicaScan = "SELECT bid, sum(abalance), max(aid) FROM %s.pgbench_accounts GROUP BY 1"
)

func replicaSuite(ctx context.Context, b *bench) error {
	if os.Getenv("POSTGRES_DSN") == "" {
		return errors.New("$POSTGRES_DSN must name a PostgreSQL")
	}
	url, stopPublisher, err := b.startPublisher()
	if err != nil {
		return err
	}
	defer stopPublisher()
	dir, remove, err := b.workFolder("replica")
	if err != nil {
		return err
	}
	defer remove()
	penstock, err := b.serve(ctx, "penstock", dir)
	if err != nil {
		return err
	}
	defer penstock.stop()
	r := &replicaRace{bench: b, url: url, penstock: penstock.client}
	if r.publisher, err = connect(ctx, url); err != nil {
		return err
	}
	if r.postgres, err = connect(ctx, os.Getenv("POSTGRES_DSN")); err != nil {
		return err
	}
	defer r.postgres.close()
	for _, step := range []func(context.Context) error{r.prepare, r.firstCopy, r.backlogs, r.scan, r.steadyLag} {
		if err = step(ctx); err != nil {
			break
		}
	}
	return errors.Join(err, r.postgres.exec(ctx, "DROP SUBSCRIPTION IF EXISTS peer",
		"ALTER SYSTEM RESET wal_retrieve_retry_interval",
		"DROP TABLE IF EXISTS mark, pgbench_accounts, pgbench_branches, pgbench_history, pgbench_tellers"))
}

func (b *bench) startPublisher() (url string, stop func(), err error) {
	script := exec.Command(filepath.Join(b.bin, "..", "scripts", "with-postgres"), "sh", "-c", `echo "$POSTGRES_URL"; cat`)
	script.Env = append(os.Environ(), "POSTGRES_OPTIONS=-c wal_level=logical -c synchronous_commit=off -c max_wal_size=8GB")
	script.Stderr = os.Stderr
	in, inErr := script.StdinPipe()
	out, outErr := script.StdoutPipe()
	if err := errors.Join(inErr, outErr, script.Start()); err != nil {
		return "", nil, err
	}
	url, err = bufio.NewReader(out).ReadString('\n')
	return strings.TrimSpace(url), func() { _, _ = in.Close(), script.Wait() }, err
}

func (r *replicaRace) prepare(ctx context.Context) error {
	const mark = "CREATE TABLE mark (id int PRIMARY KEY, n int)"
	scale := strconv.Itoa(r.scaled(replicaScale))
	if _, err := postgresProgram(ctx, "pgbench", "-i", "-I", "dtGvp", "-s", scale, r.url); err != nil {
		return err
	}
	_, err := postgresProgram(ctx, "pgbench", "-i", "-I", "dtp", os.Getenv("POSTGRES_DSN"))
	return errors.Join(err,
		r.publisher.exec(ctx, mark, "INSERT INTO mark VALUES (1, 0)", "CREATE PUBLICATION everything FOR ALL TABLES", "CHECKPOINT"),
		// Otherwise PostgreSQL may wait five seconds before it starts a worker.
		r.postgres.exec(ctx, mark, "ALTER SYSTEM SET wal_retrieve_retry_interval = '10ms'", "SELECT pg_reload_conf()"))
}

func (r *replicaRace) subscribe(name, options string) string {
	return fmt.Sprintf("CREATE SUBSCRIPTION %s CONNECTION %s PUBLICATION everything WITH (%s)", name, quoteText(r.url), options)
}

const pollInterval = 5 * time.Millisecond

func (c *client) number(ctx context.Context, sql string) (int, error) {
	rows, err := c.query(ctx, sql)
	if err != nil {
		return 0, err
	}
	return strconv.Atoi(fmt.Sprintf("%s", rows[0][0]))
}

// inTurn lets each subscriber run alone, until it has the last mark and no table is being copied.
func (r *replicaRace) inTurn(ctx context.Context, name string) error {
	const pending = `SELECT %d - coalesce(max(n), -1) + (SELECT count(*) FROM pg_subscription_rel WHERE srsubstate NOT IN ('r', 's'))
		FROM mark`
	want, err := r.publisher.query(ctx, replicaTotals)
	if err != nil {
		return err
	}
	var times [2]time.Duration
	for side, c := range []*client{r.penstock, r.postgres} {
		alter, start := "ALTER SUBSCRIPTION "+[]string{"ours", "peer"}[side], time.Now()
		err := c.exec(ctx, alter+" ENABLE")
		for left := 1; err == nil && left > 0; time.Sleep(pollInterval) {
			left, err = c.number(ctx, fmt.Sprintf(pending, r.marks))
		}
		times[side] = time.Since(start)
		got, failure := c.query(ctx, replicaTotals)
		if err := errors.Join(err, failure, agree(got, want), c.exec(ctx, alter+" DISABLE", "CHECKPOINT")); err != nil {
			return fmt.Errorf("%s: %w", name, err)
		}
	}
	r.board.add(name, times[0], times[1])
	return nil
}

func (r *replicaRace) mark(ctx context.Context) error {
	r.marks++
	return r.publisher.exec(ctx, fmt.Sprint("SET synchronous_commit = on; UPDATE mark SET n = ", r.marks))
}

func (r *replicaRace) firstCopy(ctx context.Context) error {
	err := errors.Join(r.penstock.exec(ctx, r.subscribe("ours", "enabled = false")),
		r.postgres.exec(ctx, r.subscribe("peer", "enabled = false, binary")))
	if err != nil {
		return err
	}
	r.board = newScoreboard("Penstock", "PostgreSQL")
	return r.inTurn(ctx, fmt.Sprintf("first copy of %d rows", 100_000*r.scaled(replicaScale)))
}

func (r *replicaRace) pgbench(ctx context.Context, args ...string) (string, error) {
	return postgresProgram(ctx, "pgbench", append(args, "--no-vacuum", "--protocol", "prepared", "--client", "2", r.url)...)
}

func (r *replicaRace) backlogs(ctx context.Context) error {
	// Each transaction changes four rows.
	transactions := r.scaled(250_000)
	if err := r.publisher.exec(ctx, "UPDATE pgbench_accounts SET abalance = aid % 1000 WHERE aid % 4 = 0",
		"UPDATE pgbench_accounts SET abalance = abalance + 1 WHERE bid % 4 = 1"); err != nil {
		return err
	}
	if err := errors.Join(r.mark(ctx), r.inTurn(ctx, "backlog: two updates of a quarter of them")); err != nil {
		return err
	}
	if err := r.releaseLog(ctx); err != nil {
		return err
	}
	if _, err := r.pgbench(ctx, "--transactions", strconv.Itoa(transactions/2)); err != nil {
		return err
	}
	return errors.Join(r.mark(ctx), r.inTurn(ctx, fmt.Sprintf("backlog: %d pgbench transactions", transactions)))
}

// releaseLog runs both subscribers until their slots restart past all that they have applied. Otherwise the publisher would
// decode the last backlog again, for one of them or both, within the time of the next.
func (r *replicaRace) releaseLog(ctx context.Context) error {
	both := func(action string) error {
		return errors.Join(r.penstock.exec(ctx, "ALTER SUBSCRIPTION ours "+action),
			r.postgres.exec(ctx, "ALTER SUBSCRIPTION peer "+action))
	}
	position, err := r.publisher.number(ctx, "SELECT pg_current_wal_lsn() - '0/0'")
	err = errors.Join(err, both("ENABLE"))
	for behind := 1; err == nil && behind > 0; time.Sleep(40 * pollInterval) {
		if err = errors.Join(r.publisher.exec(ctx, "SELECT pg_log_standby_snapshot()"), r.mark(ctx)); err == nil {
			behind, err = r.publisher.number(ctx,
				fmt.Sprint("SELECT count(*) FROM pg_replication_slots WHERE restart_lsn - '0/0' < ", position))
		}
	}
	return errors.Join(err, both("DISABLE"))
}

// scan runs once the fresh copy is there, and so gives compaction no more time than that takes.
func (r *replicaRace) scan(ctx context.Context) error {
	err := errors.Join(r.postgres.exec(ctx, "DROP SUBSCRIPTION peer"), r.penstock.exec(ctx, r.subscribe("fresh", "schema = 'fresh'"),
		"SELECT penstock_catch_up('fresh')", "DROP SUBSCRIPTION fresh"))
	if err != nil {
		return err
	}
	on := func(name, schema string) contender {
		return contender{name, 0, func(ctx context.Context, sql string) (answer, error) {
			return r.penstock.query(ctx, fmt.Sprintf(sql, schema))
		}}
	}
	times, err := r.raceQuery(ctx, replicaScan, on("changed", "public"), on("fresh", "fresh"))
	if err == nil {
		newScoreboard("changed", "fresh copy").add("a scan after those changes", times[0], times[1])
	}
	return err
}

// steadyLag times each mark from its commit until a query sees it, while pgbench runs as fast as it can.
func (r *replicaRace) steadyLag(ctx context.Context) error {
	err := r.penstock.exec(ctx, `CREATE MATERIALIZED VIEW by_branch WITH (provider = 'leaf') AS
		SELECT bid, sum(abalance), count(*) FROM pgbench_accounts GROUP BY 1`, "ALTER SUBSCRIPTION ours ENABLE",
		"SELECT penstock_catch_up('ours')")
	var report string
	ended := make(chan error, 1)
	go func() {
		var err error
		report, err = r.pgbench(ctx, "--time", strconv.Itoa(max(r.scaled(20), 3)))
		ended <- err
	}()
	var committed []time.Time
	var lags []time.Duration
	for first := r.marks; err == nil && (len(ended) == 0 || len(lags) < len(committed)); time.Sleep(4 * pollInterval) {
		if len(ended) == 0 {
			err, committed = r.mark(ctx), append(committed, time.Now())
		}
		seen, failure := r.penstock.number(ctx, "SELECT n FROM mark")
		for err = errors.Join(err, failure); len(lags) < seen-first; {
			lags = append(lags, time.Since(committed[len(lags)]))
		}
	}
	if err := errors.Join(err, <-ended); err != nil {
		return err
	}
	slices.Sort(lags)
	fmt.Printf("lag with a provider, at %.5s transactions a second: median %d ms, 99th percentile %d ms\n",
		pgbenchRate.FindStringSubmatch(report)[1], median(lags).Milliseconds(), lags[len(lags)*99/100].Milliseconds())
	want, wantErr := r.publisher.query(ctx, "SELECT bid, sum(abalance), count(*) FROM pgbench_accounts GROUP BY 1")
	err = r.penstock.exec(ctx, "SELECT penstock_catch_up('ours')")
	got, gotErr := r.penstock.query(ctx, "TABLE by_branch")
	return errors.Join(err, wantErr, gotErr, agree(got, want))
}
