package coordinator

import (
	"context"
	"errors"
	"slices"
	"time"

	clientv3 "go.etcd.io/etcd/client/v3"
	"google.golang.org/protobuf/proto"

	"github.com/connectome/connectome/internal/store"
	pb "github.com/connectome/connectome/proto/connectome/v1"
)

// uploadGrace spares a young blob that no record names yet: an upload, or the output of a running task.
const uploadGrace = time.Hour

// A collection deletes old jobs, then the task records of no job that is left, then the blobs of no record that is left.
// It runs beside jobs. Should it take what one is just reaching for, the job treats that as any other loss.
type collection struct {
	t       *term
	kept    map[string]bool // the ids of jobs
	needed  map[string]bool // the digests of blobs
	deleted *pb.CollectResponse
}

func (t *term) collect(ctx context.Context, age time.Duration) (*pb.CollectResponse, error) {
	c := &collection{t: t, kept: map[string]bool{}, needed: map[string]bool{}, deleted: &pb.CollectResponse{}}
	c.needed[store.Name(probeText(t.records.leaderKey)).GetDigest()] = true
	now := time.Now()
	if err := c.sweepJobs(ctx, now.Add(-age)); err != nil {
		return nil, err
	}
	if err := c.sweepTasks(ctx); err != nil {
		return nil, err
	}
	grace := uploadGrace
	if len(t.active()) == 0 {
		grace = min(grace, age)
	}
	if err := c.sweepBlobs(ctx, now.Add(-grace)); err != nil {
		return nil, err
	}
	t.log.Info("collected", "jobs", c.deleted.GetJobs(), "tasks", c.deleted.GetTasks(), "blobs", c.deleted.GetBlobs())
	return c.deleted, t.records.compact(ctx)
}

func (c *collection) sweepJobs(ctx context.Context, before time.Time) error {
	jobs, err := c.t.recorded(ctx)
	if err != nil {
		return err
	}
	for _, state := range jobs {
		if state.GetEnded() == nil || !state.GetEnded().AsTime().Before(before) {
			err = c.keepJob(ctx, state.GetId())
		} else {
			err = c.deleteJob(ctx, state)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (c *collection) keepJob(ctx context.Context, id string) error {
	c.kept[id] = true
	found, err := get[*pb.Record](ctx, c.t.records, specKeys+id, resultKeys+id)
	for _, record := range found {
		err = errors.Join(err, c.keep(ctx, record))
	}
	return err
}

// keepNewJobs keeps the jobs that have been accepted since the collection began, whose inputs may be old blobs.
func (c *collection) keepNewJobs(ctx context.Context) error {
	for _, j := range c.t.active() {
		if !c.kept[j.id] {
			if err := c.keepJob(ctx, j.id); err != nil {
				return err
			}
		}
	}
	return nil
}

// deleteJob spares a job that has been submitted again since it was listed.
func (c *collection) deleteJob(ctx context.Context, listed *pb.Job) error {
	r, id := c.t.records, listed.GetId()
	c.t.admission.Lock()
	defer c.t.admission.Unlock()
	if now, err := get[*pb.Job](ctx, r, jobKeys+id); err != nil {
		return err
	} else if !proto.Equal(now[0], listed) {
		return c.keepJob(ctx, id)
	}
	c.deleted.Jobs++
	return r.writeJob(c.t.ctx, id, r.delete(jobKeys+id), r.delete(specKeys+id), r.delete(resultKeys+id), r.delete(sizingKeys+id))
}

func (c *collection) keep(ctx context.Context, record *pb.Record) error {
	if err := c.t.records.unpack(ctx, record); err != nil && !errors.Is(err, store.ErrLost) {
		return err
	}
	for _, blob := range append(record.GetBlobs(), record.GetStored()) {
		c.needed[blob.GetDigest()] = true
	}
	return nil
}

func (c *collection) pinned(digest string) bool {
	return slices.ContainsFunc(c.t.active(), func(j *activeJob) bool { return j.pins(digest) })
}

func (c *collection) sweepTasks(ctx context.Context) error {
	r := c.t.records
	var doomed []clientv3.Op
	flush := func() error {
		err := r.write(ctx, doomed...)
		c.deleted.Tasks, doomed = c.deleted.GetTasks()+int64(len(doomed)), nil
		return err
	}
	if err := scan(ctx, r, taskKeys, func(digest string, record *pb.Record) error {
		if c.kept[record.GetJob()] || c.pinned(digest) {
			return c.keep(ctx, record)
		}
		if doomed = append(doomed, r.delete(taskKeys+digest)); len(doomed) == maxOperations {
			return flush()
		}
		return nil
	}); err != nil {
		return err
	}
	return flush()
}

func (c *collection) sweepBlobs(ctx context.Context, before time.Time) error {
	r := c.t.records
	var fenced time.Time
	for entry, err := range r.blobs.List(ctx) {
		if err != nil {
			return err
		}
		if c.needed[entry.Name] || !entry.Written.Before(before) {
			continue
		}
		if err := c.keepNewJobs(ctx); err != nil {
			return err
		}
		if c.needed[entry.Name] || c.pinned(entry.Name) {
			continue
		}
		if time.Since(fenced) > 100*time.Millisecond { // the store cannot check the term, so etcd is asked just before
			if err := r.write(ctx); err != nil {
				return err
			}
			fenced = time.Now()
		}
		if err := r.blobs.Delete(ctx, entry); err != nil {
			return err
		}
		c.deleted.Blobs++
		c.deleted.Bytes += entry.Size
	}
	return nil
}
