// Package cli is the command line. A command parses its flags, calls the package client, and prints.
package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"syscall"

	"github.com/alecthomas/kong"
)

// An exitCode ends a command that has said all there is to say.
type exitCode int

func (c exitCode) Error() string { return fmt.Sprint("exit status ", int(c)) }

// A console is where a command prints: results to out, progress and notes to err.
type console struct{ out, err io.Writer }

// Main runs the process's command line, and returns its exit code.
func Main() int {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	context.AfterFunc(ctx, stop) // a second signal kills

	args := os.Args[1:]
	parser := newParser(grammarFor(args), kong.BindTo(ctx, (*context.Context)(nil)))
	if done, err := answerShell(parser); done {
		parser.FatalIfErrorf(err)
		return 0
	}
	if len(args) == 0 {
		args = []string{"--help"}
	}
	parsed, err := parser.Parse(args)
	parser.FatalIfErrorf(err)
	err = parsed.Run(&console{os.Stdout, os.Stderr})
	if code, ok := errors.AsType[exitCode](err); ok {
		return int(code)
	}
	switch {
	case err == nil:
		return 0
	case ctx.Err() != nil && errors.Is(err, context.Canceled), errors.Is(err, context.Cause(ctx)):
		fmt.Fprintln(os.Stderr, "connectome: interrupted")
		return 130
	default:
		fmt.Fprintln(os.Stderr, "connectome:", err)
		return 1
	}
}
