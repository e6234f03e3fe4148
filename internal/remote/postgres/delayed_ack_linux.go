package postgres

import (
	"net"
	"syscall"
)

// delayAcknowledgements holds only until the kernel changes its mind, so it is repeated. Only the speed depends on it.
func delayAcknowledgements(conn net.Conn) {
	tcp, ok := conn.(*net.TCPConn)
	if !ok {
		return
	}
	if raw, err := tcp.SyscallConn(); err == nil {
		_ = raw.Control(func(fd uintptr) { _ = syscall.SetsockoptInt(int(fd), syscall.IPPROTO_TCP, syscall.TCP_QUICKACK, 0) })
	}
}
