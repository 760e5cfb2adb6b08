// Command lockstep generates, renders, tests and checks admission policies.
package main

import (
	"context"
	"os"
	"os/signal"
	"syscall"

	"github.com/lockstep/lockstep/internal/cli"
)

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	// After the first signal a second one ends the process, even if it is blocked on its input.
	context.AfterFunc(ctx, stop)
	code := cli.Run(ctx, os.Args[1:], os.Stdin, os.Stdout, os.Stderr)
	stop()
	os.Exit(code)
}
