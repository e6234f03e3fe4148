package main

import (
	"fmt"
	"os"
	"strings"
	"time"
)

// watchMemory samples a process's anonymous resident memory until peak is called. It sees none but on Linux.
func watchMemory(pid int) (peak func() int64) {
	result := make(chan int64)
	go func() {
		var most int64
		for ticks := time.Tick(10 * time.Millisecond); ; {
			most = max(most, anonymousMemory(pid))
			select {
			case result <- most:
				return
			case <-ticks:
			}
		}
	}()
	return func() int64 { return <-result }
}

func anonymousMemory(pid int) int64 {
	status, _ := os.ReadFile(fmt.Sprintf("/proc/%d/status", pid))
	_, field, _ := strings.Cut(string(status), "RssAnon:")
	var kilobytes int64
	_, _ = fmt.Sscan(field, &kilobytes)
	return kilobytes << 10
}
