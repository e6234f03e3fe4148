//go:build !linux

package postgres

import "net"

func delayAcknowledgements(net.Conn) {}
