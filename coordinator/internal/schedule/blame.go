package schedule

import (
	"fmt"
	"slices"
)

// A task gains suspicion each time that a worker is lost while running it. A process that hangs up was more likely killed
// by its task than a machine that falls silent. Before the last strike the task runs alone, so that no other takes the blame.
const (
	crashSuspicion   = 3
	silenceSuspicion = 1
	isolateAt        = 2 * crashSuspicion
	failAt           = 3 * crashSuspicion
)

type loss struct {
	worker  string
	crashed bool
}

func (t *task) suspicion() (total int) {
	for _, l := range t.losses {
		if l.crashed {
			total += crashSuspicion
		} else {
			total += silenceSuspicion
		}
	}
	return total
}

func (t *task) isolated() bool { return t.suspicion() >= isolateAt }

func (s *Scheduler) blame(t *task, l loss) {
	t.losses, s.suspects[t] = append(t.losses, l), true
	if t.suspicion() >= failAt {
		s.fail(t, fmt.Sprintf("%d workers died while running this task, the last with no other; it may need more memory than they have", len(t.losses)))
	}
}

// acquit forgets the loss of a worker that turns out to be alive.
func (s *Scheduler) acquit(worker string) {
	for t := range s.suspects {
		t.losses = slices.DeleteFunc(t.losses, func(l loss) bool { return l.worker == worker })
	}
}
