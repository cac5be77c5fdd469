package client

import (
	"context"
	"os"

	"google.golang.org/protobuf/proto"
)

func (c *Client) uploadExperiment(_ context.Context, _ Session, spec proto.Message) (proto.Message, []os.FileInfo, error) {
	return spec, nil, nil
}
