package etcd

import (
	"context"
	"testing"

	"github.com/hashicorp/go-hclog"
	"go.etcd.io/etcd/api/v3/v3rpc/rpctypes"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
)

func TestRetryWaitsOutOnlyWhatPasses(t *testing.T) {
	for cause, passes := range map[error]bool{
		status.Error(codes.Unknown, "raft proposal dropped"): true,
		rpctypes.ErrNoLeader:         true,
		rpctypes.ErrAuthOldRevision:  true,
		rpctypes.ErrPermissionDenied: false,
		rpctypes.ErrNoSpace:          false,
	} {
		answers := []error{cause, nil}
		err := Wrap(nil, Config{}, hclog.NewNullLogger()).Retry(t.Context(), func(context.Context) (err error) {
			err, answers = answers[0], answers[1:]
			return err
		})
		if (err == nil) != passes {
			t.Errorf("after %q, Retry returns %v", cause, err)
		}
	}
}
