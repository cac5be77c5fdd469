package client

import (
	"context"

	pb "github.com/connectome/connectome/proto/connectome/v1"
)

// TimeDistance measures one point of the runtime experiment. It reuses nothing.
func (c *Client) TimeDistance(ctx context.Context, spec *pb.RuntimeJob) (*pb.Runtime, error) {
	fresh := *c
	fresh.NoCache = true
	return inSession(ctx, &fresh, "", func(s Session) (*pb.Runtime, error) { return execute[*pb.Runtime](ctx, s, spec) })
}
