//go:build !linux

package cli

func returnFreedBlocks() {}
