package schedule

import (
	"fmt"
	"maps"
	"slices"
	"time"
)

// A task gains suspicion each time that a worker is lost while running it. A process that hangs up was more likely killed
// by its task than a machine that falls silent. Before the last strike the task runs alone, so that no other takes the blame.
const (
	crashSuspicion   = 3
	silenceSuspicion = 1
	isolateAt        = 2 * crashSuspicion
	failAt           = 3 * crashSuspicion
	// A broken link looks like a death, so a task at its last strike is held until its workers are gone for certain, or
	// are back. If neither happens within this time, it runs again.
	longestHold = time.Minute
)

type loss struct {
	worker           string
	crashed, certain bool
}

// suspicion returns the weight of all the task's losses, and of those that are certain.
func (t *task) suspicion() (all, certain int) {
	for _, l := range t.losses {
		weight := silenceSuspicion
		if l.crashed {
			weight = crashSuspicion
		}
		if all += weight; l.certain {
			certain += weight
		}
	}
	return all, certain
}

func (t *task) isolated() bool {
	all, _ := t.suspicion()
	return all >= isolateAt
}

func (s *Scheduler) blame(t *task, worker string, crashed bool) {
	t.losses, s.suspects[t.ID] = append(t.losses, loss{worker: worker, crashed: crashed}), t
	if all, _ := t.suspicion(); all >= failAt {
		t.heldUntil = s.now + longestHold
	}
}

// Gone says that a worker that has left is no longer registered either.
func (s *Scheduler) Gone(name string) {
	s.review(func(t *task) {
		for i, l := range t.losses {
			t.losses[i].certain = l.certain || l.worker == name
		}
	})
}

// acquit forgets the loss of a worker that turns out to be alive.
func (s *Scheduler) acquit(name string) {
	s.review(func(t *task) { t.losses = slices.DeleteFunc(t.losses, func(l loss) bool { return l.worker == name }) })
}

// review applies new evidence to each suspect, and fails or releases it.
func (s *Scheduler) review(evidence func(*task)) {
	for _, id := range slices.Sorted(maps.Keys(s.suspects)) {
		t := s.suspects[id]
		evidence(t)
		switch all, certain := t.suspicion(); {
		case certain >= failAt:
			s.fail(t, fmt.Sprintf("%d workers died while running this task, the last with no other; it may need more memory than they have", len(t.losses)))
		case t.heldUntil > 0 && (all < failAt || s.now >= t.heldUntil):
			t.heldUntil = 0
			s.requeue(t)
		}
	}
}
