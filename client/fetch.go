package client

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"

	"google.golang.org/protobuf/encoding/protojson"
	"google.golang.org/protobuf/proto"

	"github.com/connectome/connectome/internal/atomicfile"
	"github.com/connectome/connectome/internal/job"
	pb "github.com/connectome/connectome/proto/connectome/v1"
)

// Fetch waits for a job, writes it into dir, and returns its result. An experiment gives what [Client.RunExperiment]
// writes. Any other job gives result.json, its message in JSON, and each blob that this names, under its digest.
func (c *Client) Fetch(ctx context.Context, id, dir string) (proto.Message, error) {
	if c.cluster() == nil {
		return nil, errNoCluster
	}
	s := c.cluster().begin(c.sessionOptions(""))
	result, err := s.await(ctx, sessionJob{id: id})
	if err != nil {
		return nil, err
	}
	if experiment, ok := result.(*pb.ExperimentResult); ok {
		return result, saveExperiment(ctx, s, experiment, dir, nil)
	}
	blobs := &pb.ExperimentResult{}
	for _, blob := range job.Blobs(result) {
		blobs.Files = append(blobs.Files, &pb.File{Path: blob.GetDigest(), Blob: blob})
	}
	text, err := protojson.MarshalOptions{UseProtoNames: true}.Marshal(result)
	if err := errors.Join(err, os.MkdirAll(dir, 0o777), saveExperiment(ctx, s, blobs, dir, nil)); err != nil {
		return nil, err
	}
	return result, atomicfile.Write(filepath.Join(dir, "result.json"), 0o666, func(w io.Writer) error {
		_, err := fmt.Fprintf(w, "%s\n", text)
		return err
	})
}
