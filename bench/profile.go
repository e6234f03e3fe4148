package main

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"os"

	"golang.org/x/sync/errgroup"
)

// writeProfile runs the queries round and round for -runs seconds, and saves the server's CPU profile.
func (b *bench) writeProfile(ctx context.Context, s *server, queries []query) error {
	done := make(chan struct{})
	var group errgroup.Group
	group.Go(func() error {
		defer close(done)
		response, err := http.Get(fmt.Sprintf("http://%s/debug/pprof/profile?seconds=%d", s.monitor, b.runs))
		if err != nil {
			return err
		}
		defer response.Body.Close()
		profile, err := io.ReadAll(response.Body)
		if err != nil {
			return err
		}
		return os.WriteFile(b.profile, profile, 0o644)
	})
	group.Go(func() error {
		for i := 0; len(queries) > 0; i++ {
			select {
			case <-done:
				return nil
			default:
			}
			if err := s.exec(ctx, queries[i%len(queries)].sql); err != nil {
				return err
			}
		}
		return nil
	})
	return group.Wait()
}
