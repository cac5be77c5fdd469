package cli

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"runtime"
	"runtime/debug"
	"strings"

	"github.com/dustin/go-humanize"

	"github.com/connectome/connectome/client"
	"github.com/connectome/connectome/client/local"
	"github.com/connectome/connectome/internal/machine"
)

// computeFlags belong to every command that computes.
type computeFlags struct {
	JSON    bool     `help:"Print one JSON object instead of tables."`
	Seed    *uint64  `group:"Computing" help:"Seed of every random choice (default: 1, or the experiment file's)." placeholder:"N"`
	Threads uint16   `group:"Computing" help:"Cores to use locally (default: all)." placeholder:"N"`
	Memory  byteSize `group:"Computing" help:"Memory to use locally, such as 4GiB (default: three quarters of the machine's)." placeholder:"SIZE"`
	Scratch string   `group:"Computing" help:"Folder for what does not fit in memory (default: the temporary folder)." placeholder:"DIR" type:"existingdir"`
	NoCache bool     `group:"Computing" help:"Reuse no earlier result."`
	clusterFlags
	MaxWorkers uint16 `group:"Cluster" help:"Most workers to use at once (default: all)." placeholder:"N"`
	Detach     bool   `group:"Cluster" help:"Print the job's id once it is accepted, and leave it running."`
}

func (f *computeFlags) seed() uint64 {
	if f.Seed == nil {
		return 1
	}
	return *f.Seed
}

// compute calls use with the client that the flags ask for. Progress is off the screen by the time it returns.
func compute[T any](f *computeFlags, con *console, use func(*client.Client) (T, error)) (T, error) {
	if f.Memory > 0 && f.Memory < machine.LeastMemory {
		return *new(T), fmt.Errorf("--memory must be at least %s, since the program and its buffers take much of that", humanize.IBytes(machine.LeastMemory))
	}
	memory := machine.Memory(int64(f.Memory))
	debug.SetMemoryLimit(memory)
	// Files are read and written on as many cores as the process may use.
	if f.Threads > 0 && int(f.Threads) < runtime.GOMAXPROCS(0) {
		runtime.GOMAXPROCS(int(f.Threads))
	}
	configured := func(c *client.Client) (T, error) {
		c.NoCache, c.MaxWorkers, c.Detach = f.NoCache, int(f.MaxWorkers), f.Detach
		c.Label = strings.Join(os.Args[1:], " ")
		return use(c)
	}
	if f.Coordinator == "" && !f.Detach {
		return withClient(local.New(local.Options{Threads: machine.ThreadsWithin(int(f.Threads), memory), Memory: memory, Scratch: f.Scratch}), con, configured)
	}
	value, err := onCluster(&f.clusterFlags, con, configured)
	if detached, ok := errors.AsType[*client.Detached](err); ok {
		return value, cmp.Or(con.printDetached(f.JSON, detached.Job), error(exitCode(0)))
	}
	return value, err
}

// withClient calls use with c, shows its progress and notes meanwhile, and closes it.
func withClient[T any](c *client.Client, con *console, use func(*client.Client) (T, error)) (T, error) {
	display := newProgressDisplay(con.err)
	defer display.close()
	c.Progress, c.Note = display.update, display.note
	value, err := use(c)
	return value, errors.Join(err, c.Close())
}
