package schedule

import (
	"fmt"
	"slices"
	"time"

	"github.com/dustin/go-humanize"
)

const (
	// A run straggles once it has taken twice its stage's mean, and this much more.
	stragglerSlack = 2 * time.Second
	// A task that no worker has ever had the memory for waits this long for a larger one to join.
	oversizeGrace = 10 * time.Second
)

// Tick tells the time, from any fixed moment in the past. It duplicates stragglers, and fails tasks that cannot fit.
func (s *Scheduler) Tick(now time.Duration) {
	s.now = now
	s.review(func(*task) {})
	for _, j := range s.jobs {
		s.failOversize(j)
	}
	s.actions = s.Decide() // a duplicate gets only a slot that nothing else can use
	for _, w := range s.workers {
		for _, r := range w.runs {
			if !s.straggles(r) {
				continue
			}
			if idle := s.best(r.task); idle != nil {
				s.start(r.task, idle)
			}
		}
	}
}

func (s *Scheduler) straggles(r *run) bool {
	t := r.task
	p := t.job.stages[t.Stage]
	return s.wanted(t) && len(t.runs) == 1 && len(t.losses) == 0 && t.job.queue.Len() == 0 &&
		p.count > 0 && s.now-r.started > 2*p.total/time.Duration(p.count)+stragglerSlack
}

func (s *Scheduler) failOversize(j *job) {
	switch t := j.next(); {
	case t == nil || len(s.workers) == 0 || t.Memory <= s.largest:
		j.oversizeSince = 0
	case j.oversizeSince == 0:
		j.oversizeSince = s.now
	case s.now-j.oversizeSince >= oversizeGrace:
		s.fail(t, fmt.Sprintf("needs %s of memory, and the largest worker has %s for its tasks (see its --memory)",
			humanize.IBytes(uint64(t.Memory)), humanize.IBytes(uint64(s.largest))))
	}
}

// Shortage returns the memory that a job's next task needs if no worker has that much, and otherwise 0.
func (s *Scheduler) Shortage(name string) int64 {
	for _, j := range s.jobs {
		if t := j.next(); j.name == name && t != nil && !slices.ContainsFunc(s.workers, func(w *worker) bool { return t.Memory <= w.memory }) {
			return t.Memory
		}
	}
	return 0
}
