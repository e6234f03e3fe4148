package test

import (
	"context"
	"net"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/jackc/pgx/v5/pgconn"

	"github.com/penstockdb/penstock"
	"github.com/penstockdb/penstock/test/servertest"
	"github.com/penstockdb/penstock/wire"
)

// pipes is a listener without sockets, so that a test's clock can be a fake one.
type pipes struct {
	accepted chan net.Conn
	close    func()
}

type pipe struct{ net.Conn }

var loopback = &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1)}

func (pipe) RemoteAddr() net.Addr { return loopback }
func (pipes) Addr() net.Addr      { return loopback }

func (p pipes) Close() error {
	p.close()
	return nil
}

func (p pipes) Accept() (net.Conn, error) {
	if conn, ok := <-p.accepted; ok {
		return conn, nil
	}
	return nil, net.ErrClosed
}

func serveOnPipes(t *testing.T) pipes {
	db, err := penstock.Open(penstock.Options{Password: servertest.Password})
	if err != nil {
		t.Fatal(err)
	}
	p := pipes{accepted: make(chan net.Conn)}
	p.close = sync.OnceFunc(func() { close(p.accepted) })
	served := make(chan error)
	go func() { served <- db.Serve(t.Context(), p, penstock.ServeOptions{}) }()
	t.Cleanup(func() {
		if err, closeErr := <-served, db.Close(); err != nil || closeErr != nil {
			t.Error(err, closeErr)
		}
	})
	return p
}

// login connects, waits, and then logs in with a start-up message of the given size.
func (p pipes) login(t *testing.T, wait time.Duration, size int) (*pgconn.PgConn, error) {
	config, err := pgconn.ParseConfig("postgresql://penstock:" + servertest.Password + "@127.0.0.1/penstock?sslmode=disable")
	if err != nil {
		t.Fatal(err)
	}
	const unpadded = len("VERSuser penstock database penstock app.padding   ")
	config.RuntimeParams = map[string]string{"app.padding": strings.Repeat("x", size-unpadded)}
	client, server := net.Pipe()
	t.Cleanup(func() { client.Close() })
	p.accepted <- pipe{server}
	time.Sleep(wait)
	config.DialFunc = func(context.Context, string, string) (net.Conn, error) { return client, nil }
	return pgconn.ConnectConfig(t.Context(), config)
}

const moment = 100 * time.Millisecond

func TestLoginAtAndPastItsLimits(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		server := serveOnPipes(t)
		conn, err := server.login(t, wire.DefaultLoginTimeout-moment, 10_000)
		if err != nil {
			t.Fatal("at the limits: ", err)
		}
		if _, err := server.login(t, 0, 10_001); servertest.Code(err) != "54000" {
			t.Error("past the size: ", err)
		}
		if _, err := server.login(t, wire.DefaultLoginTimeout+moment, 100); err == nil {
			t.Error("a client logged in after the timeout")
		}
		if err := conn.Ping(t.Context()); err != nil {
			t.Error("the timeout ended a session that had logged in: ", err)
		}
	})
}

func TestResultsUnreadUpToAndPastTheLimit(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		conn, err := serveOnPipes(t).login(t, 0, 100)
		if err != nil {
			t.Fatal(err)
		}
		for _, pause := range []time.Duration{wire.DefaultStallTimeout - moment, wire.DefaultStallTimeout + 2*moment} {
			results := conn.Exec(t.Context(), "SELECT repeat('x', 1000) FROM generate_series(1, 1000)")
			time.Sleep(pause)
			if _, err := results.ReadAll(); (err != nil) != (pause > wire.DefaultStallTimeout) {
				t.Errorf("after %s: %v", pause, err)
			}
		}
	})
}
