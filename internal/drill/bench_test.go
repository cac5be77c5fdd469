//go:build unix

package drill

import (
	"fmt"
	"os"
	"regexp"
	"strconv"
	"syscall"
	"testing"

	drillpb "github.com/connectome/connectome/proto/connectome/drill/v1"
	pb "github.com/connectome/connectome/proto/connectome/v1"
)

// BenchmarkTrivialTasks times a job of 100,000 tasks that do next to nothing, from its submission to its result. Each
// worker is a process with one slot, every link has TLS, and each completion is synced in etcd before it counts.
func BenchmarkTrivialTasks(b *testing.B) {
	const tasks = 100_000
	for _, workers := range []int{2, 200} {
		b.Run(fmt.Sprint("workers=", workers), func(b *testing.B) {
			r := newRig(b)
			up := r.command("up", fmt.Sprint("--workers=", workers), "--slots=1", "--listen=127.0.0.1:0", "--data", r.dir).start()
			c := r.dialUp(up)
			for seed := uint64(0); b.Loop(); seed++ {
				must(r.run(c, &drillpb.Drill{Seed: seed, Rounds: 1, Width: tasks}))
			}
			if done, reused := tally(r.lastJob(c)); done != tasks || reused != 0 {
				b.Fatalf("%d tasks were done, and %d reused", done, reused)
			}
			r.awaitWorkers(c, workers, func(w *pb.Worker) bool { return w.GetFinished() > 0 })
			b.ReportMetric(float64(tasks*b.N)/b.Elapsed().Seconds(), "tasks/s")
			if status, err := os.ReadFile(fmt.Sprintf("/proc/%d/status", up.cmd.Process.Pid)); err == nil {
				kibibytes := must(strconv.Atoi(string(regexp.MustCompile(`VmHWM:\s*(\d+)`).FindSubmatch(status)[1])))
				b.ReportMetric(float64(kibibytes)/1024, "peak-MiB") // of the coordinator with its etcd
			}
		})
	}
}

// BenchmarkTakeover times, under the default lease, from the loss of the leader until the standby has run a job.
func BenchmarkTakeover(b *testing.B) {
	for name, signal := range map[string]syscall.Signal{"stopped": syscall.SIGTERM, "killed": syscall.SIGKILL, "frozen": syscall.SIGSTOP} {
		b.Run(name, func(b *testing.B) {
			for range b.N {
				b.StopTimer()
				r := newRig(b)
				r.etcdMembers(3)
				leader := r.coordinator()
				leader.await("leading")
				r.coordinator().await("standing by")
				r.worker()
				c := r.dial()
				r.begin(c, newDrill(1, 1, 1, 0))()
				b.StartTimer()
				leader.signal(signal)
				r.begin(c, newDrill(2, 1, 1, 0))()
			}
		})
	}
}
