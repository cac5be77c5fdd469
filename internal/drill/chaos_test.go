//go:build unix

package drill

import (
	"flag"
	"fmt"
	"maps"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"
)

var (
	schedules = flag.Int("schedules", 2, "how many schedules TestChaos plays")
	firstSeed = flag.Uint64("seed", 1, "the seed of TestChaos's first schedule")
)

// TestChaos plays seeded schedules of faults against two coordinators, three workers and three members of etcd, while
// two clients run jobs. Faults overlap, and may take etcd's quorum or every coordinator. Each job must give its usual bytes.
func TestChaos(t *testing.T) {
	t.Parallel()
	for i := range uint64(*schedules) {
		t.Run(fmt.Sprint("seed=", *firstSeed+i), func(t *testing.T) {
			t.Parallel()
			playSchedule(t, *firstSeed+i)
		})
	}
}

// A chaos is one schedule's cluster.
type chaos struct {
	*rig
	random *rand.Rand
	nodes  map[string][]*node // by kind
	// A task that is on three dying workers is rightly failed, so a schedule has no more than two die.
	workerKills int
}

// A step is the start or the end of a fault.
type step struct {
	at   time.Duration
	what string
	do   func()
}

func playSchedule(t *testing.T, seed uint64) {
	c := &chaos{rig: newRig(t), random: rand.New(rand.NewPCG(seed, 0))}
	c.flags = []string{"--lease=2s"}
	c.nodes = map[string][]*node{"etcd": c.etcdMembers(3)}
	c.coordinator().await("leading")
	c.coordinator()
	c.nodes["coordinator"] = c.coordinators
	c.nodes["worker"] = []*node{c.worker("--slots=2"), c.worker("--store", c.blobs()), c.worker("--store", c.blobs())}

	// Jobs follow each other for as long as the faults do, so that every fault meets one.
	calm := make(chan struct{})
	var clients sync.WaitGroup
	defer clients.Wait()
	defer close(calm)
	for i := range uint64(2) {
		client := c.dial()
		client.NoCache = i == 1
		c.awaitWorkers(client, 3, ready)
		clients.Go(func() {
			for n := uint64(0); ; n++ {
				d := newDrill(n*2+i, 3, 6, 60)
				d.Step.Padding = int64(n%2) * 5000
				if got, err := c.run(client, d); err != nil || !slices.Equal(got, undisturbed(t, d)) {
					t.Errorf("job %d of client %d gave %q, %v", n, i, got, err)
					return
				}
				select {
				case <-calm:
					return
				default:
				}
			}
		})
	}
	start := time.Now()
	for _, s := range c.plan() {
		time.Sleep(s.at - time.Since(start))
		t.Log(time.Now().Format("15:04:05.000"), s.what)
		s.do()
	}
}

// plan gives several nodes one fault each, and damages blobs throughout. A fault may outlast the lease.
func (c *chaos) plan() (steps []step) {
	within := func(d time.Duration) time.Duration { return time.Duration(c.random.Int64N(int64(d))) }
	for _, kind := range slices.Sorted(maps.Keys(c.nodes)) {
		for i, n := range c.nodes[kind] {
			if leads := kind == "coordinator" && i == 0; c.random.IntN(2) == 0 && (!leads || c.random.IntN(2) == 0) {
				continue
			}
			name, begin, end := c.fault(kind, n)
			at, what := within(2*time.Second), fmt.Sprint(kind, " ", i, ": ", name)
			steps = append(steps, step{at, what, begin}, step{at + within(4*time.Second), what + " ends", end})
		}
	}
	for range c.random.IntN(4) {
		random := rand.New(rand.NewPCG(c.random.Uint64(), 0))
		steps = append(steps, step{within(3 * time.Second), "blobs are damaged", func() {
			for _, path := range must(filepath.Glob(filepath.Join(c.blobs(), "*"))) {
				if random.IntN(4) == 0 && !strings.HasPrefix(filepath.Base(path), ".") {
					damage(path, random.Int())
				}
			}
		}})
	}
	slices.SortStableFunc(steps, func(a, b step) int { return int(a.at - b.at) })
	return steps
}

func (c *chaos) fault(kind string, n *node) (name string, begin, end func()) {
	restart := func() {
		n.kill()
		n.start()
	}
	switch choice := c.random.IntN(6); {
	case choice == 0 && kind != "etcd" && c.mayDie(kind):
		return "told to stop", func() { n.signal(syscall.SIGTERM) }, restart
	case choice <= 1 && c.mayDie(kind):
		return "killed", n.kill, restart
	case choice <= 3:
		return "frozen", func() { n.signal(syscall.SIGSTOP) }, func() { n.signal(syscall.SIGCONT) }
	}
	var inbound []*proxy
	for _, key := range slices.Sorted(maps.Keys(n.fronts)) {
		inbound = append(inbound, n.fronts[key])
	}
	side := c.random.IntN(3)
	if kind == "etcd" {
		side = 0
	}
	links := [][]*proxy{inbound, n.toEtcd, slices.Concat(inbound, n.toEtcd)}[side]
	state := []linkState{silent, refusing}[c.random.IntN(2)]
	set := func(state linkState) func() {
		return func() {
			for _, link := range links {
				link.set(state)
			}
		}
	}
	name = []string{"links to it", "links to etcd", "all links"}[side] + map[linkState]string{silent: " silent", refusing: " refusing"}[state]
	return name, set(state), set(whole)
}

func (c *chaos) mayDie(kind string) bool {
	if kind == "worker" {
		c.workerKills++
	}
	return kind != "worker" || c.workerKills <= 2
}
