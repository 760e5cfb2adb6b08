package manifest

import (
	"context"
	"iter"
	"runtime"
)

// Source is an input. Ranging over it is cheap; the cost of parsing lies in ranging over its batches, which may be done
// at the same time.
type Source iter.Seq[Batch]

// Batch is a run of items, enough to be worth a hand-over between goroutines.
type Batch iter.Seq[Item]

// Each calls visit on every item, in order, and stops at its first error. Only the parsing is done on all cores.
func Each(ctx context.Context, source Source, visit func(Item) error) error {
	return Map(ctx, source, func(item Item) Item { return item }, visit)
}

// Map calls work on every item, on all cores, and hands the results to emit in the input's order. It reads only a few
// batches ahead of emit, and stops at emit's first error.
func Map[T any](ctx context.Context, source Source, work func(Item) T, emit func(T) error) error {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()

	type job struct {
		batch   Batch
		results chan []T
	}
	workers := runtime.GOMAXPROCS(0)
	inOrder := make(chan job, 2*workers)
	// Every job is in inOrder or being waited for, so a send to this channel never blocks.
	toDo := make(chan job, cap(inOrder)+1)
	for range workers {
		go func() {
			for j := range toDo {
				var results []T
				for item := range j.batch {
					if ctx.Err() != nil {
						break
					}
					results = append(results, work(item))
				}
				j.results <- results
			}
		}()
	}
	// Nothing waits for this goroutine: it may be blocked on a terminal.
	go func() {
		defer close(toDo)
		defer close(inOrder)
		for batch := range source {
			j := job{batch, make(chan []T, 1)}
			select {
			case inOrder <- j:
				toDo <- j
			case <-ctx.Done():
				return
			}
		}
	}()

	for {
		select {
		case <-ctx.Done():
			return ctx.Err()
		case j, more := <-inOrder:
			if !more {
				return ctx.Err()
			}
			for _, result := range <-j.results {
				if err := ctx.Err(); err != nil {
					return err
				}
				if err := emit(result); err != nil {
					return err
				}
			}
		}
	}
}
