package remote

import (
	"context"
	"errors"
	"net"
	"testing"

	"github.com/connectome/connectome/internal/certs"
	"github.com/connectome/connectome/internal/rpc"
	"github.com/connectome/connectome/internal/store"
	"github.com/connectome/connectome/internal/store/storetest"
	pb "github.com/connectome/connectome/proto/connectome/v1"
	"github.com/connectome/connectome/proto/connectome/v1/services"
)

// A smallDisk has room for 64 blocks.
type smallDisk struct{ store.Managed }

func (smallDisk) Free() int64 { return 64 * store.BlockSize }

func TestRemote(t *testing.T) {
	dir := t.TempDir()
	folder, folderErr := store.OpenFolder(dir)
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err := errors.Join(folderErr, err); err != nil {
		t.Fatal(err)
	}
	credentials := t.TempDir()
	_, ensureErr := certs.Ensure(credentials)
	id, err := certs.Load(credentials, certs.Coordinator)
	if err := errors.Join(ensureErr, err); err != nil {
		t.Fatal(err)
	}
	secured, err := id.ServerConfig(certs.Coordinator)
	if err != nil {
		t.Fatal(err)
	}
	server := rpc.NewServer(secured, 4<<20, func(context.Context, string) error { return nil })
	services.RegisterBlobServiceServer(server, Server{Store: smallDisk{folder}})
	go func() { _ = server.Serve(listener) }()
	defer server.Stop()
	conn, err := rpc.Dial(listener.Addr().String(), id.ClientConfig(certs.Coordinator))
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = conn.Close() }()
	s := New(conn)
	storetest.Check(t, s, storetest.RewriteIn(t, dir))

	if _, err := s.Put(t.Context(), make([]byte, 65*store.BlockSize)); !errors.Is(err, store.ErrFull) {
		t.Errorf("a blob that cannot fit gave %v", err)
	}
	server.Stop()
	if _, err := s.Put(t.Context(), nil); !errors.Is(err, store.ErrUnreachable) {
		t.Errorf("a stopped server gave %v", err)
	}
}

type sent string

func (s sent) RecvMsg(into any) error {
	*into.(*rpc.Encoded) = rpc.Encoded(s)
	return nil
}

func TestFieldsMayComeInAnyOrder(t *testing.T) {
	const chunk, size = "\x0a\x03abc", "\x10\x07"
	for _, message := range []sent{chunk + size, size + chunk, "\x0a\x01z" + size + chunk} {
		var request pb.WriteBlobRequest
		if got, err := receive(message, &request, new(rpc.Encoded)); err != nil || string(got) != "abc" || request.GetSize() != 7 {
			t.Errorf("%q gave %q, %d, %v", message, got, request.GetSize(), err)
		}
	}
	if _, err := receive(sent(chunk[:4]), &pb.WriteBlobRequest{}, new(rpc.Encoded)); err == nil {
		t.Error("a cut message was taken")
	}
}
