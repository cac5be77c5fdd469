package main

import (
	"bufio"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strconv"
	"strings"
)

// command runs the binary. It returns the least time of the whole process, and what it printed.
func (*bench) command(runs int, args ...string) (seconds float64, output []byte) {
	return fastest(runs, func() { output = outputOf(exec.Command(*binary, args...)) }), output
}

func outputOf(cmd *exec.Cmd) []byte {
	output, err := cmd.Output()
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		err = fmt.Errorf("%s: %w: %s", cmd, err, exit.Stderr)
	}
	return must(output, err)
}

// measured runs the binary once, and also returns the peak resident bytes of its largest process, mapped inputs included.
// GNU time stands in between because a child of ours would inherit our own peak.
func (*bench) measured(args ...string) (seconds, peak float64, output []byte) {
	seconds = fastest(1, func() {
		output = outputOf(exec.Command("time", slices.Concat([]string{"--format=%M", "--output=peak.txt", *binary}, args)...))
	})
	return seconds, 1024 * must(strconv.ParseFloat(strings.TrimSpace(string(must(os.ReadFile("peak.txt")))), 64)), output
}

// onNewCluster times the binary against two workers that are ready, and whose store is empty.
// The store stays until the area ends, as a real one would: ext4 is slow to make files just after many were deleted.
func (b *bench) onNewCluster(args ...string) (seconds float64, output []byte) {
	up := exec.Command(*binary, "up", "--workers=2", "--certs=certs", "--data", must(os.MkdirTemp(".", "cluster-")),
		"--", "sh", "-c", "echo $CONNECTOME_COORDINATOR; cat")
	up.Stderr = os.Stderr
	untilClosed, ready := must(up.StdinPipe()), must(up.StdoutPipe())
	check(up.Start())
	defer func() { check(errors.Join(untilClosed.Close(), up.Wait())) }()
	address := strings.TrimSpace(must(bufio.NewReader(ready).ReadString('\n')))
	return b.command(1, slices.Concat(args, []string{"--coordinator", address, "--certs=certs"})...)
}
