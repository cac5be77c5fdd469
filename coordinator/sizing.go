package coordinator

import (
	"context"

	"google.golang.org/protobuf/proto"

	"github.com/connectome/connectome/internal/job"
	pb "github.com/connectome/connectome/proto/connectome/v1"
)

// keepSizing changes c to what the job found when it began, and records it. A resumed job then cuts the same tasks, and
// finds them done, unless they would no longer fit the workers.
func (r *records) keepSizing(ctx context.Context, state *pb.Job, c *job.Capacity) error {
	key := sizingKeys + state.GetId()
	found, err := get[*pb.Sizing](ctx, r, key)
	if err != nil {
		return err
	}
	first := found[0]
	c.Disk = max(c.Disk, first.GetDisk()) // the job's own blobs have taken from it since
	if proto.Equal(first.GetSubmitted(), state.GetSubmitted()) && first.GetMemory() <= c.Memory {
		c.Slots, c.Memory, c.SlotMemory = int(first.GetSlots()), first.GetMemory(), first.GetSlotMemory()
		return nil
	}
	return r.write(ctx, r.put(key, &pb.Sizing{
		Submitted: state.GetSubmitted(), Slots: int64(c.Slots), Memory: c.Memory, SlotMemory: c.SlotMemory, Disk: c.Disk,
	}))
}
