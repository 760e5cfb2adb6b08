// Command lockstep generates, renders, tests and checks admission policies.
package main

import (
	"context"
	"fmt"
	"os"
	"os/signal"
	"syscall"
	"time"

	"github.com/lockstep/lockstep/internal/cli"
	"github.com/lockstep/lockstep/internal/filetree"
)

// gracePeriod lets an interrupted command end by itself. A second signal cuts it short.
const gracePeriod = 2 * time.Second

func main() {
	signals := make(chan os.Signal, 2)
	signal.Notify(signals, os.Interrupt, syscall.SIGTERM)
	// Under nohup, a hangup must stay ignored.
	if !signal.Ignored(syscall.SIGHUP) {
		signal.Notify(signals, syscall.SIGHUP)
	}
	ctx, cancel := context.WithCancel(context.Background())
	ctx, settle := filetree.Guard(ctx)
	// A command that is compiling, or blocked on its input, never looks at ctx.
	go func() {
		<-signals
		cancel()
		select {
		case <-signals:
		case <-time.After(gracePeriod):
		}
		settle()
		fmt.Fprintln(os.Stderr, "interrupted")
		os.Exit(2)
	}()
	os.Exit(cli.Run(ctx, os.Args[1:], os.Stdin, os.Stdout, os.Stderr))
}
