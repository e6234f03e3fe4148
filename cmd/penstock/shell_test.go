package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/creack/pty"
)

// terminal is the program on a pseudo-terminal.
type terminal struct {
	*testing.T
	file    *os.File
	program *exec.Cmd
	output  chan string
	unread  string
}

func startOnTerminal(t *testing.T, folder string, args ...string) *terminal {
	program := asTheProgram(t, args...)
	program.Dir, program.Env = folder, append(program.Env, "HOME="+folder, "TERM=xterm", "PAGER=head -n 4 | sed s/^/paged:/")
	file, err := pty.StartWithSize(program, &pty.Winsize{Rows: 24, Cols: 200})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { file.Close() })
	term := &terminal{T: t, file: file, program: program, output: make(chan string, 1000)}
	go func() {
		defer close(term.output)
		for buf := make([]byte, 1<<16); ; {
			n, err := file.Read(buf)
			if err != nil {
				return
			}
			term.output <- string(buf[:n])
		}
	}()
	return term
}

// expect types keys, and reads up to each of the texts in turn.
func (t *terminal) expect(keys string, texts ...string) {
	t.Helper()
	if _, err := t.file.WriteString(keys); err != nil {
		t.Fatal(err)
	}
	for _, text := range texts {
		for !strings.Contains(t.unread, text) {
			select {
			case more, open := <-t.output:
				if !open {
					t.Fatalf("after %q, the program ended without %q in %q", keys, text, t.unread)
				}
				t.unread += more
			case <-time.After(time.Minute):
				t.Fatalf("after %q, no %q in %q", keys, text, t.unread)
			}
		}
		_, t.unread, _ = strings.Cut(t.unread, text)
	}
}

const prompt = "penstock=> "

func TestShellOnATerminal(t *testing.T) {
	t.Parallel()
	folder := t.TempDir()
	if err := os.WriteFile(filepath.Join(folder, "visitors.csv"), []byte("nickname,age\nAda,36\nBo,6\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	shell := startOnTerminal(t, folder, "shell", "visitors.csv")
	shell.expect("", prompt)
	shell.expect("\\d\r", "visitors", "(1 row)", prompt)
	shell.expect("\\d visitors\r", "nickname", "bigint", prompt)
	shell.expect("SELECT sum(age) -- in years\r", "penstock-> ")
	shell.expect("FROM visit\t;\r", " 42", prompt)
	shell.expect("\x1b[A\r", " 42", prompt)
	shell.expect("SELECT max(age) * 2 FROM read_csv('visitors.csv');\r", " 72", prompt)
	shell.expect("COPY visitors TO 'copy.csv';\r", "42501", prompt)
	shell.expect("SELECT pg_sleep(60);\r", "Running for")
	shell.expect("\x03", "57014", prompt)
	shell.expect("SELECT 'unfinished\r", "penstock-> ")
	// The editor prints its prompt just before it takes over Ctrl-C, so wait until it echoes a key.
	shell.expect("%", "%")
	shell.expect("\x03", prompt)
	shell.expect("SELECT * FROM generate_series(1, 1e9::int8);\r", "paged:", prompt)
	shell.expect("\\timing\r", "Timing is on", prompt)
	shell.expect("BEGIN; SELECT 'password ' || 'hunter2';\r", "Time: ", "password hunter2", "penstock=*> ")
	shell.expect("COMMIT;\r", "Time: ", prompt)
	shell.expect("\x04")
	if err := shell.program.Wait(); err != nil {
		t.Error(err)
	}
	history, err := os.ReadFile(filepath.Join(folder, ".penstock_history"))
	if err != nil || !strings.Contains(string(history), "SELECT sum(age)  FROM visitors;\n") ||
		strings.Contains(string(history), "hunter2") {
		t.Errorf("the history is %q: %v", history, err)
	}
}

func TestShellConnectsToTheServerOfItsFolder(t *testing.T) {
	t.Parallel()
	folder := t.TempDir()
	server := startOnTerminal(t, folder, "serve", "--data", "db", "--listen", "127.0.0.1:0")
	server.expect("", "shell --data")
	shell := startOnTerminal(t, folder, "shell", "--data", "db")
	shell.expect("", prompt)
	shell.expect("CREATE TABLE kept AS SELECT 6 * 7 AS answer;\r", "SELECT 1", prompt)
	shell.expect("SELECT answ\t FROM kept; COPY kept TO STDOUT;\r", " 42", "(1 row)", "42", prompt)
	shell.expect("DROP TABLE IF EXISTS gone; SELECT 1 / 0;\r", "NOTICE", "22012", prompt)
	shell.expect("SELECT pg_sleep(60);\r", "Running for")
	shell.expect("\x03", "57014", prompt)
	shell.expect("SELECT * FROM generate_series(1, 1e9::int8);\r", "paged:", prompt)
	shell.expect("\\q\r")
	if err := shell.program.Wait(); err != nil {
		t.Error(err)
	}
	if err := server.program.Process.Signal(syscall.SIGTERM); err != nil || server.program.Wait() != nil {
		t.Error("the server did not stop cleanly")
	}
}
