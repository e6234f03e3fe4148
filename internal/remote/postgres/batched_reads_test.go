package postgres

import (
	"crypto/tls"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
)

// TLS gives one record to each read, and a publisher makes a record of each change. A pause for each would cap the stream at a
// few hundred changes a second.
func TestManyRecordsOfTLSTakeOneRead(t *testing.T) {
	const records, record = 1000, "one change"
	written := make(chan struct{})
	server := httptest.NewTLSServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		defer close(written)
		conn, _, err := http.NewResponseController(w).Hijack()
		if err != nil {
			t.Error(err)
			return
		}
		defer conn.Close()
		for range records {
			_, _ = io.WriteString(conn, record)
		}
	}))
	defer server.Close()
	raw, err := withBatchedReads(new(net.Dialer).DialContext)(t.Context(), "tcp", server.Listener.Addr().String())
	if err != nil {
		t.Fatal(err)
	}
	defer raw.Close()
	socket := &raw.(*bufferedConn).socket
	config := server.Client().Transport.(*http.Transport).TLSClientConfig.Clone()
	config.ServerName = "127.0.0.1"
	conn := tls.Client(raw, config)
	if _, err := io.WriteString(conn, "GET / HTTP/1.0\r\n\r\n"); err != nil {
		t.Fatal(err)
	}
	<-written
	got, err := io.ReadAll(conn)
	if err != nil || string(got) != strings.Repeat(record, records) || socket.reads > records/10 {
		t.Fatalf("got %d bytes in %d reads of the socket, and error %v", len(got), socket.reads, err)
	}
}
