package coordinator

import (
	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"

	"github.com/connectome/connectome/internal/word"
	pb "github.com/connectome/connectome/proto/connectome/v1"
)

type metrics struct {
	outcomes, jobs *prometheus.CounterVec
	reused         prometheus.Counter
}

// newMetrics registers the metrics, unless registerer is nil. The gauges are those of the present term, and 0 in a standby.
func newMetrics(registerer prometheus.Registerer, present func() *term) *metrics {
	factory := promauto.With(registerer)
	gauge := func(name, help string, measure func(*term) int) {
		factory.NewGaugeFunc(prometheus.GaugeOpts{Name: name, Help: help}, func() float64 {
			if t := present(); t != nil {
				return float64(measure(t))
			}
			return 0
		})
	}
	workers := func(measure func(*pb.Worker) int32) func(*term) int {
		return func(t *term) (total int) {
			for _, w := range t.tasks.workers() {
				total += int(measure(w))
			}
			return total
		}
	}
	gauge("connectome_leader", "1 if this coordinator leads.", func(*term) int { return 1 })
	gauge("connectome_jobs_unfinished", "Jobs that are queued or running.", func(t *term) int { return len(t.active()) })
	gauge("connectome_tasks_queued", "Tasks that wait for a slot.", func(t *term) int { return t.tasks.queued() })
	gauge("connectome_tasks_running", "Tasks on workers.", workers((*pb.Worker).GetRunning))
	gauge("connectome_workers", "Workers that are registered.", workers(func(*pb.Worker) int32 { return 1 }))
	gauge("connectome_slots", "Slots of the workers that are ready.", workers(func(w *pb.Worker) int32 {
		if w.GetState() != pb.WorkerState_WORKER_STATE_READY {
			return 0
		}
		return w.GetSlots()
	}))
	return &metrics{
		outcomes: factory.NewCounterVec(prometheus.CounterOpts{Name: "connectome_tasks_total", Help: "Tasks that workers have reported."}, []string{"outcome"}),
		jobs:     factory.NewCounterVec(prometheus.CounterOpts{Name: "connectome_jobs_total", Help: "Jobs that have ended."}, []string{"state"}),
		reused:   factory.NewCounter(prometheus.CounterOpts{Name: "connectome_tasks_reused_total", Help: "Tasks that were found done."}),
	}
}

var outcomeLabels = map[pb.Failure]string{
	pb.Failure_FAILURE_UNSPECIFIED: "succeeded",
	pb.Failure_FAILURE_TASK:        "failed",
	pb.Failure_FAILURE_LOST_INPUT:  "lost-input",
	pb.Failure_FAILURE_INTERRUPTED: "interrupted",
	pb.Failure_FAILURE_DISK_FULL:   "disk-full",
}

func (m *metrics) count(failure pb.Failure) { m.outcomes.WithLabelValues(outcomeLabels[failure]).Inc() }

func (m *metrics) jobEnded(state pb.JobState) { m.jobs.WithLabelValues(word.Of(state)).Inc() }
