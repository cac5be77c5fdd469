package remote

import (
	"errors"
	"net"
	"testing"

	"google.golang.org/grpc"
	"google.golang.org/grpc/credentials/insecure"

	"github.com/connectome/connectome/internal/store"
	"github.com/connectome/connectome/internal/store/storetest"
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
	server := grpc.NewServer()
	services.RegisterBlobServiceServer(server, Server{Store: smallDisk{folder}})
	go func() { _ = server.Serve(listener) }()
	defer server.Stop()
	conn, err := grpc.NewClient(listener.Addr().String(), grpc.WithTransportCredentials(insecure.NewCredentials()))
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
