package main

import (
	"context"
	"fmt"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"
)

const crowd = 16

// onTPCH makes a suite of a measurement of one server that has the tables of TPC-H.
func onTPCH(measure func(*bench, context.Context, *server, []query) error) func(context.Context, *bench) error {
	return func(ctx context.Context, b *bench) error {
		data, queries, err := b.tpchWithQueries(ctx)
		if err != nil {
			return err
		}
		s, err := b.serveDataset(ctx, "penstock", data)
		if err != nil {
			return err
		}
		defer s.stop()
		return measure(b, ctx, s, queries)
	}
}

func (b *bench) raceCrowd(ctx context.Context, s *server, queries []query) (err error) {
	clients := make([]*client, crowd)
	for i := range clients {
		if clients[i], err = connect(ctx, s.dsn); err != nil {
			return err
		}
		defer clients[i].close()
	}
	if err := b.raceClients(ctx, clients, queries); err != nil {
		return err
	}
	return timeShortBesideLong(ctx, clients[0], clients[1])
}

// raceThreads compares the server held to one thread with the same server free to use all.
func (b *bench) raceThreads(ctx context.Context, s *server, queries []query) error {
	single, err := connect(ctx, s.dsn)
	if err != nil {
		return err
	}
	defer single.close()
	if err := single.exec(ctx, "SET penstock.threads = 1"); err != nil {
		return err
	}
	return b.race(ctx, queries, contender{"1 thread", 0, single.query}, contender{fmt.Sprint(b.threads, " threads"), 0, s.query})
}

// raceClients compares one client's rate with that of all at once, each starting at another query.
func (b *bench) raceClients(ctx context.Context, clients []*client, queries []query) error {
	round := func(clients []*client) func() error {
		return func() error {
			var group errgroup.Group
			for first, c := range clients {
				group.Go(func() error {
					for i := range queries {
						if err := c.exec(ctx, queries[(first+i)%len(queries)].sql); err != nil {
							return err
						}
					}
					return nil
				})
			}
			return group.Wait()
		}
	}
	times, err := b.turnAbout(round(clients[:1]), round(clients))
	if err != nil {
		return err
	}
	one, all := float64(len(queries))/times[0].Seconds(), float64(len(queries)*len(clients))/times[1].Seconds()
	fmt.Printf("queries a second: %.1f for 1 client, %.1f for %d: %.2fx\n", one, all, len(clients), all/one)
	return nil
}

func timeShortBesideLong(ctx context.Context, short, long *client) error {
	const (
		shortQuery = "SELECT count(*) FROM supplier WHERE s_acctbal > 0"
		longQuery  = "SELECT count(*) FROM lineitem a JOIN lineitem b ON a.l_partkey = b.l_partkey WHERE a.l_comment < b.l_comment"
	)
	start := time.Now()
	finished := make(chan error, 1)
	go func() { finished <- long.exec(ctx, longQuery) }()
	var times []time.Duration
	for len(finished) == 0 || len(times) == 0 {
		time.Sleep(10 * time.Millisecond)
		sent := time.Now()
		if err := short.exec(ctx, shortQuery); err != nil {
			<-finished
			return err
		}
		times = append(times, time.Since(sent))
	}
	fmt.Printf("a short query beside one of %v: median %v, worst %v\n", time.Since(start).Round(time.Millisecond),
		median(times).Round(10*time.Microsecond), slices.Max(times).Round(10*time.Microsecond))
	return <-finished
}
