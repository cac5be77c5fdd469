// Package schedule decides which worker runs which task. It touches no socket and reads no clock: events come in as
// method calls, and [Scheduler.Decide] returns what to do about them.
package schedule

import (
	"container/list"
	"slices"
	"time"

	"github.com/connectome/connectome/internal/lru"
)

// Task is what the scheduler needs to know of a task.
type Task struct {
	ID uint64
	// Job is the account that the task is charged to, and MaxWorkers, if positive, the most that the job uses at once.
	Job        string
	MaxWorkers int
	// Stage groups the tasks of a job that take about as long as each other.
	Stage  string
	Memory int64
	Inputs []Input
}

// Input is a blob that a task reads.
type Input struct {
	Digest string
	Size   int64
}

// Verb is the kind of an action.
type Verb string

// The verbs.
const (
	// Start sends the task to the worker.
	Start Verb = "start"
	// Stop cancels the task on the worker, whose slot stays taken until it reports.
	Stop Verb = "stop"
	// Fail ends the task for the reason given.
	Fail Verb = "fail"
	// Dismiss lets go of a worker that has drained.
	Dismiss Verb = "dismiss"
)

// Action is a decision for the caller to carry out.
type Action struct {
	Verb   Verb
	Task   uint64
	Worker string
	Reason string
}

// Scheduler is not safe for concurrent use. Its zero value is not ready.
type Scheduler struct {
	now     time.Duration
	turn    int
	workers []*worker // in the order of joining
	named   map[string]*worker
	jobs    []*job
	tasks   map[uint64]*task
	// suspects were running on a worker that was lost.
	suspects map[uint64]*task
	// largest is the most memory that any worker has offered.
	largest int64
	actions []Action
}

type worker struct {
	name   string
	slots  int
	memory int64
	runs   []*run
	// busy and held are the slots and the memory that its runs take, and alone says that one takes them all.
	busy     int
	held     int64
	alone    bool
	draining bool
	// reserved keeps others off the worker during one decision, so that a large task gets its turn.
	reserved bool
	// read has the digests that it has lately been sent to read.
	read *lru.Cache[string, struct{}]
}

type job struct {
	name       string
	maxWorkers int
	queue      list.List // of *task
	tasks      int       // that are wanted
	running    int
	on         map[*worker]int // how many of its runs each worker has
	lastTurn   int
	stages     map[string]pace
	// oversizeSince is when its next task was first seen to be too large for any worker.
	oversizeSince time.Duration
}

// A pace is how long a stage's finished tasks took together.
type pace struct {
	count int
	total time.Duration
}

type task struct {
	Task
	job    *job
	queued *list.Element
	runs   []*run
	losses []loss
	// returns counts how often each worker has given the task back, as one does that cannot reach the store.
	returns map[string]int
	// heldUntil, if positive, keeps a suspect out of the queue.
	heldUntil time.Duration
}

// A run is a task on a worker.
type run struct {
	task    *task
	worker  *worker
	started time.Duration
	vacated bool
}

// New returns a scheduler with no workers and no tasks.
func New() *Scheduler {
	return &Scheduler{named: map[string]*worker{}, tasks: map[uint64]*task{}, suspects: map[uint64]*task{}}
}

// Join adds a worker. A name stands for one process: if it is known from a loss, the process did not die.
func (s *Scheduler) Join(name string, slots int, memory int64) {
	const rememberedBytes = 64 << 10 // some 250 digests
	w := &worker{name: name, slots: slots, memory: memory, read: lru.New[string, struct{}](rememberedBytes)}
	s.workers, s.named[name], s.largest = append(s.workers, w), w, max(s.largest, memory)
	s.acquit(name)
}

// Drain gives a worker no more tasks, and dismisses it when it has none.
func (s *Scheduler) Drain(name string) {
	w := s.named[name]
	w.draining = true
	s.dismissIfDrained(w)
}

// Leave removes a worker, and queues its tasks again, first in line. Crashed says that it hung up, and did not just fall silent.
func (s *Scheduler) Leave(name string, crashed bool) {
	w := s.named[name]
	delete(s.named, name)
	s.workers = without(s.workers, w)
	for _, r := range slices.Backward(slices.Clone(w.runs)) {
		if s.wanted(r.task) && !w.draining && !r.vacated {
			s.blame(r.task, name, crashed)
		}
		r.release()
		s.requeue(r.task)
	}
}

// Add queues a task behind the others of its job.
func (s *Scheduler) Add(t Task) {
	i := slices.IndexFunc(s.jobs, func(j *job) bool { return j.name == t.Job })
	if i < 0 {
		i = len(s.jobs)
		s.jobs = append(s.jobs, &job{name: t.Job, maxWorkers: t.MaxWorkers, on: map[*worker]int{}, stages: map[string]pace{}})
	}
	added := &task{Task: t, job: s.jobs[i]}
	added.queued = added.job.queue.PushBack(added)
	added.job.tasks++
	s.tasks[t.ID] = added
}

// Drop forgets a task, if it is known, and stops its runs.
func (s *Scheduler) Drop(id uint64) {
	t := s.tasks[id]
	if t == nil {
		return
	}
	delete(s.tasks, id)
	delete(s.suspects, id)
	t.job.tasks--
	t.dequeue()
	for _, r := range t.runs {
		s.actions = append(s.actions, Action{Verb: Stop, Task: id, Worker: r.worker.name})
	}
}

// Vacate frees the slot of a run that has computed its result, and will report once that is stored.
func (s *Scheduler) Vacate(name string, id uint64) {
	if r := s.named[name].find(id); r != nil {
		r.vacate()
	}
}

// Report frees the slot of a run. If the run settled its task, the task is dropped; if not, it is queued again.
func (s *Scheduler) Report(name string, id uint64, settled bool) {
	w := s.named[name]
	r := w.find(id)
	if r == nil {
		return
	}
	r.release()
	if t := r.task; settled && s.wanted(t) {
		p := t.job.stages[t.Stage]
		t.job.stages[t.Stage] = pace{p.count + 1, p.total + s.now - r.started}
		s.Drop(id)
	} else if s.wanted(t) {
		if t.returns == nil {
			t.returns = map[string]int{}
		}
		t.returns[name]++
	}
	s.requeue(r.task)
	s.dismissIfDrained(w)
}

// Running returns how many of a worker's slots are taken.
func (s *Scheduler) Running(name string) int {
	if w := s.named[name]; w != nil {
		return w.busy
	}
	return 0
}

// Queued returns how many tasks wait for a slot.
func (s *Scheduler) Queued() (count int) {
	for _, j := range s.jobs {
		count += j.queue.Len()
	}
	return count
}

func (s *Scheduler) wanted(t *task) bool { return s.tasks[t.ID] == t }

func (s *Scheduler) fail(t *task, reason string) {
	s.Drop(t.ID)
	s.actions = append(s.actions, Action{Verb: Fail, Task: t.ID, Reason: reason})
}

func (w *worker) find(id uint64) *run {
	if i := slices.IndexFunc(w.runs, func(r *run) bool { return r.task.ID == id }); i >= 0 {
		return w.runs[i]
	}
	return nil
}

func (r *run) vacate() {
	if w := r.worker; !r.vacated {
		r.vacated, w.alone = true, false
		w.busy--
		w.held -= r.task.Memory
		r.task.job.running--
	}
}

func (r *run) release() {
	r.vacate()
	w, j := r.worker, r.task.job
	w.runs, r.task.runs = without(w.runs, r), without(r.task.runs, r)
	if j.on[w]--; j.on[w] == 0 {
		delete(j.on, w)
	}
}

func (s *Scheduler) requeue(t *task) {
	if s.wanted(t) && len(t.runs) == 0 && t.heldUntil == 0 {
		t.queued = t.job.queue.PushFront(t)
	}
}

func (s *Scheduler) dismissIfDrained(w *worker) {
	if w.draining && len(w.runs) == 0 {
		s.actions = append(s.actions, Action{Verb: Dismiss, Worker: w.name})
	}
}

func (t *task) dequeue() {
	if t.queued != nil {
		t.job.queue.Remove(t.queued)
		t.queued = nil
	}
}

func without[T comparable](items []T, item T) []T {
	return slices.DeleteFunc(items, func(other T) bool { return other == item })
}
