package schedule

import (
	"cmp"
	"slices"
)

// Decide fills the free slots, and returns every action since it was last called.
// A free slot goes to the job with the fewest tasks running, and a job's tasks start in order.
func (s *Scheduler) Decide() []Action {
	s.jobs = slices.DeleteFunc(s.jobs, func(j *job) bool { return j.tasks == 0 && len(j.on) == 0 })
	for _, w := range s.workers {
		w.reserved = false
	}
	for waiting := slices.Clone(s.jobs); len(waiting) > 0; {
		j := slices.MinFunc(waiting, func(a, b *job) int { return cmp.Or(a.running-b.running, a.lastTurn-b.lastTurn) })
		if t := j.next(); t == nil || !s.place(t) {
			waiting = without(waiting, j)
		}
	}
	actions := s.actions
	s.actions = nil
	return actions
}

func (j *job) next() *task {
	if j.queue.Len() == 0 {
		return nil
	}
	return j.queue.Front().Value.(*task)
}

// place starts t, or else reserves the worker that is closest to having room for it.
func (s *Scheduler) place(t *task) bool {
	if w := s.best(t); w != nil {
		s.start(t, w)
		return true
	}
	var closest *worker
	for _, w := range s.workers {
		if w.busy < w.slots && w.mayTake(t) && (closest == nil || w.memory-w.held > closest.memory-closest.held) {
			closest = w
		}
	}
	if closest != nil {
		closest.reserved = true
	}
	return false
}

// best returns, of the workers that have room for t, the one that has given it back least often, then the one that has
// read most of its inputs, and then the least busy.
func (s *Scheduler) best(t *task) (best *worker) {
	var mostRead int64
	for _, w := range s.workers {
		if !w.hasRoom(t) || !w.mayTake(t) {
			continue
		}
		var read int64
		for _, input := range t.Inputs {
			if _, ok := w.read.Get(input.Digest); ok {
				read += input.Size
			}
		}
		if best == nil || cmp.Or(t.returns[best.name]-t.returns[w.name], cmp.Compare(read, mostRead), best.busy*w.slots-w.busy*best.slots) > 0 {
			best, mostRead = w, read
		}
	}
	return best
}

// mayTake reports whether w could run t once it had room.
func (w *worker) mayTake(t *task) bool {
	j := t.job
	return !w.draining && !w.reserved && t.Memory <= w.memory &&
		(j.maxWorkers == 0 || len(j.on) < j.maxWorkers || j.on[w] > 0) &&
		!slices.ContainsFunc(t.runs, func(r *run) bool { return r.worker == w })
}

func (w *worker) hasRoom(t *task) bool {
	if w.busy > 0 && (w.alone || t.isolated()) {
		return false
	}
	return w.busy < w.slots && t.Memory <= w.memory-w.held
}

func (s *Scheduler) start(t *task, w *worker) {
	t.dequeue()
	r := &run{task: t, worker: w, started: s.now}
	w.runs, t.runs = append(w.runs, r), append(t.runs, r)
	w.busy, w.held, w.alone = w.busy+1, w.held+t.Memory, t.isolated()
	for _, input := range t.Inputs {
		w.read.Add(input.Digest, struct{}{}, 0)
	}
	s.turn++
	j := t.job
	j.running++
	j.on[w]++
	j.lastTurn, j.oversizeSince = s.turn, 0
	s.actions = append(s.actions, Action{Verb: Start, Task: t.ID, Worker: w.name})
}
