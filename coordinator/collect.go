package coordinator

import (
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	clientv3 "go.etcd.io/etcd/client/v3"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/proto"

	"github.com/connectome/connectome/internal/store"
	pb "github.com/connectome/connectome/proto/connectome/v1"
)

// uploadGrace spares a young blob that no record names yet: an upload, or the output of a running task.
const uploadGrace = time.Hour

// A collection deletes old jobs, then the task records of no job that is left, then the blobs of no record that is left.
// It runs beside jobs, and leaves them what they reach for.
type collection struct {
	t       *term
	running []*activeJob    // when it began
	kept    map[string]bool // the ids of jobs
	needed  map[string]bool // the digests of blobs
	deleted *pb.CollectResponse
}

func (t *term) collect(ctx context.Context, age time.Duration) (*pb.CollectResponse, error) {
	t.collecting.Lock()
	defer t.collecting.Unlock()
	t.accepting.Lock()
	defer t.records.reused.track()()
	t.accepting.Unlock()

	c := &collection{t: t, running: t.active(), kept: map[string]bool{}, needed: map[string]bool{}, deleted: &pb.CollectResponse{}}
	c.needed[store.Name(probeText(t.records.leaderKey)).GetDigest()] = true
	now := time.Now()
	if err := c.sweepJobs(ctx, now.Add(-age)); err != nil {
		return nil, err
	}
	if err := c.sweepTasks(ctx); err != nil {
		return nil, err
	}
	// Reclaiming comes first, since it waits for its own compaction to finish.
	if err := errors.Join(t.records.space.reclaim(ctx, 0), t.records.space.compact(ctx)); err != nil {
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
	return c.deleted, nil
}

func (c *collection) sweepJobs(ctx context.Context, before time.Time) error {
	jobs, err := c.t.records.jobs(ctx)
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
	return slices.ContainsFunc(append(c.t.active(), c.running...), func(j *activeJob) bool { return j.pins(digest) })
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
	var checked time.Time
	for entry, err := range r.blobs.List(ctx) {
		if err != nil {
			return err
		}
		if c.needed[entry.Name] || !entry.Written.Before(before) || c.pinned(entry.Name) {
			continue
		}
		if time.Since(checked) > 100*time.Millisecond {
			if err := c.mayDelete(ctx); err != nil {
				return err
			}
			checked = time.Now()
		}
		if err := r.reused.unlessSpared(entry.Name, func() error {
			c.deleted.Blobs++
			c.deleted.Bytes += entry.Size
			return r.blobs.Delete(ctx, entry)
		}); err != nil {
			return err
		}
	}
	return nil
}

// mayDelete checks that this coordinator still leads, which the store cannot, and that no other cluster uses the store.
func (c *collection) mayDelete(ctx context.Context) error {
	r := c.t.records
	enrolled, err := r.blobs.Clusters(ctx)
	if err != nil {
		return err
	}
	if others := slices.DeleteFunc(enrolled, func(id string) bool { return id == r.cluster }); len(others) > 0 {
		place, _, _ := strings.Cut(r.location, "?")
		return status.Errorf(codes.FailedPrecondition,
			"%d jobs and %d tasks are deleted, but their blobs stay, since other clusters have used this store: %s. "+
				"If one is gone for good, delete its file in %s/%s and collect again",
			c.deleted.GetJobs(), c.deleted.GetTasks(), strings.Join(others, ", "), place, store.ClustersFolder)
	}
	return r.write(ctx)
}
