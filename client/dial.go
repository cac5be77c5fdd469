package client

import (
	"context"
	"errors"
	"strings"

	"google.golang.org/grpc"

	"github.com/connectome/connectome/internal/certs"
	"github.com/connectome/connectome/internal/rpc"
	"github.com/connectome/connectome/internal/store/remote"
	pb "github.com/connectome/connectome/proto/connectome/v1"
)

// DialOptions say who the caller is.
type DialOptions struct {
	// Certs is the folder of a client's credentials. The default is the user's own, which the first coordinator fills.
	Certs string
}

// Dial returns a client of the cluster whose coordinators are at "HOST:PORT[,HOST:PORT...]".
// It connects when first used, finds the leader, and waits out restarts and changes of leader by itself.
func Dial(coordinators string, options DialOptions) (*Client, error) {
	identity, err := certs.Load(options.Certs, certs.Client)
	if err != nil {
		return nil, err
	}
	k := &cluster{}
	for address := range strings.SplitSeq(coordinators, ",") {
		address = strings.TrimSpace(address)
		conn, err := rpc.Dial(address, identity.ClientConfig(certs.Coordinator))
		if err != nil {
			return nil, errors.Join(err, k.Close())
		}
		k.addresses, k.conns = append(k.addresses, address), append(k.conns, conn)
	}
	c := New(k)
	k.note = c.notef
	return c, nil
}

func (k *cluster) Close() (err error) {
	for _, conn := range k.conns {
		err = errors.Join(err, conn.Close())
	}
	return err
}

func (k *cluster) Begin(_ context.Context, options SessionOptions) (Session, error) {
	k.conns[k.leader.Load()].Connect() // while the inputs are read
	return k.begin(options), nil
}

func (k *cluster) begin(options SessionOptions) *clusterSession {
	return &clusterSession{cluster: k, options: options, inputs: map[string]*sessionInput{}}
}

// upload sends data, whose name is blob, unless the store has it.
func (k *cluster) upload(ctx context.Context, blob *pb.Blob, data []byte) error {
	return k.call(ctx, func(ctx context.Context, conn *grpc.ClientConn) error { return remote.New(conn).Send(ctx, blob, data) })
}

func (k *cluster) Read(ctx context.Context, blob *pb.Blob, offset, length int64, buffer []byte) (data []byte, err error) {
	err = k.call(ctx, func(ctx context.Context, conn *grpc.ClientConn) (err error) {
		data, err = remote.New(conn).Read(ctx, blob, offset, length, buffer)
		return err
	})
	return data, err
}
