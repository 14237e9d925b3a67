package cli

import (
	"cmp"
	"context"
	"os"
	"os/signal"
	"syscall"
)

// interruptError is the cause of a context that a signal ended.
type interruptError struct{ signal syscall.Signal }

func (*interruptError) Error() string { return "interrupted" }

// catchInterrupts returns a context that ends on Ctrl-C or its kin. Only commands that have
// something to clean up call it; the others die of the signal, at once.
func catchInterrupts(parent context.Context) (ctx context.Context, stop func()) {
	ctx, cancel := context.WithCancelCause(parent)
	signals := make(chan os.Signal, 1)
	for _, s := range []os.Signal{syscall.SIGINT, syscall.SIGTERM, syscall.SIGHUP} {
		if !signal.Ignored(s) { // as under nohup
			signal.Notify(signals, s)
		}
	}
	go func() {
		select {
		case caught := <-signals:
			number, _ := caught.(syscall.Signal)
			cancel(&interruptError{number})
		case <-ctx.Done():
		}
	}()
	return ctx, func() {
		signal.Stop(signals)
		cancel(nil)
	}
}

// survivePipe turns a write to a closed pipe from a fatal signal into an error. Unlike
// signal.Ignore, it is not passed on to git and Nix.
func survivePipe() { signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE) }

// causeOf returns the interrupt, if there was one, in place of the error that it led to.
func causeOf(ctx context.Context, err error) error { return cmp.Or(context.Cause(ctx), err) }
