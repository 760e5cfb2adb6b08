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
)

// gracePeriod lets an interrupted command finish moving its files into place.
const gracePeriod = 2 * time.Second

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	// A command that is compiling, or blocked on its input, never looks at ctx.
	context.AfterFunc(ctx, func() {
		stop()
		time.Sleep(gracePeriod)
		fmt.Fprintln(os.Stderr, "interrupted")
		os.Exit(2)
	})
	os.Exit(cli.Run(ctx, os.Args[1:], os.Stdin, os.Stdout, os.Stderr))
}
