package coordinator

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"go.etcd.io/etcd/api/v3/v3rpc/rpctypes"
	clientv3 "go.etcd.io/etcd/client/v3"
	"google.golang.org/protobuf/proto"

	"github.com/connectome/connectome/internal/etcd"
	"github.com/connectome/connectome/internal/store"
	pb "github.com/connectome/connectome/proto/connectome/v1"
)

// The keys in etcd, after the cluster's prefix.
const (
	formatKey  = "format"
	jobKeys    = "jobs/"    // + id: a pb.Job
	specKeys   = "specs/"   // + id: a pb.Record of an Any
	resultKeys = "results/" // + id: a pb.Record of an Any
	sizingKeys = "sizings/" // + id: a pb.Sizing
	taskKeys   = "tasks/"   // + digest: a pb.Record of the task's result

	formatVersion = "1"
)

const (
	// maxOperations is etcd's default limit on a transaction.
	maxOperations = 128
	// Larger messages go to the store, so that a transaction stays under etcd's 1.5 MiB.
	maxInlineTask = 4 << 10
	maxInlineJob  = 256 << 10
)

// records is the durable state, as one leader reads and writes it.
type records struct {
	etcd     *etcd.Client
	blobs    store.Managed
	siteEtcd bool
	// Every write requires that leaderKey still exists, as created at the revision term.
	leaderKey string
	term      int64
	depose    context.CancelCauseFunc
}

var errDeposed = fmt.Errorf("another coordinator may lead: %w", etcd.ErrLeaseLost)

// fenced applies the operations if this coordinator still leads, and ends its term if not.
func (r *records) fenced(ctx context.Context, operations ...clientv3.Op) (*clientv3.TxnResponse, error) {
	response, err := r.etcd.Txn(ctx).If(clientv3.Compare(clientv3.CreateRevision(r.leaderKey), "=", r.term)).Then(operations...).Commit()
	if err == nil && !response.Succeeded {
		r.depose(errDeposed)
		return nil, errDeposed
	}
	return response, err
}

// write applies operations that are safe to repeat, even late.
func (r *records) write(ctx context.Context, operations ...clientv3.Op) error {
	return r.etcd.Retry(ctx, func(ctx context.Context) error {
		_, err := r.fenced(ctx, operations...)
		return err
	})
}

// writeJob applies operations on the keys of one job. An attempt that timed out may still be on its way through etcd,
// so each requires that the job is as it was just before, and cannot undo a later change.
func (r *records) writeJob(ctx context.Context, id string, operations ...clientv3.Op) error {
	key := r.etcd.Key(jobKeys + id)
	return r.etcd.Retry(ctx, func(ctx context.Context) error {
		for {
			before, err := r.etcd.Get(ctx, key, clientv3.WithKeysOnly())
			if err != nil {
				return err
			}
			unchanged := clientv3.Compare(clientv3.ModRevision(key), "<", before.Header.Revision+1)
			response, err := r.fenced(ctx, clientv3.OpTxn([]clientv3.Cmp{unchanged}, operations, nil))
			if err != nil || response.Responses[0].GetResponseTxn().Succeeded {
				return err
			}
		}
	})
}

func (r *records) put(name string, m proto.Message) clientv3.Op {
	encoded, err := proto.Marshal(m)
	if err != nil {
		panic(err) // only text that is not UTF-8 fails, and all of it came through gRPC or printable
	}
	return clientv3.OpPut(r.etcd.Key(name), string(encoded))
}

func (r *records) delete(name string) clientv3.Op { return clientv3.OpDelete(r.etcd.Key(name)) }

// get returns the message under each name, or nil where there is none.
func get[M proto.Message](ctx context.Context, r *records, names ...string) ([]M, error) {
	found := make([]M, 0, len(names))
	for chunk := range slices.Chunk(names, maxOperations) {
		operations := make([]clientv3.Op, len(chunk))
		for i, name := range chunk {
			operations[i] = clientv3.OpGet(r.etcd.Key(name))
		}
		response, err := r.etcd.Do(ctx, clientv3.OpTxn(nil, operations, nil))
		if err != nil {
			return nil, err
		}
		for _, answer := range response.Txn().Responses {
			var m M
			if kvs := answer.GetResponseRange().Kvs; len(kvs) > 0 {
				if m, err = decode[M](kvs[0].Key, kvs[0].Value); err != nil {
					return nil, err
				}
			}
			found = append(found, m)
		}
	}
	return found, nil
}

// scan calls see with each message in a folder of keys, and the rest of its key.
func scan[M proto.Message](ctx context.Context, r *records, folder string, see func(name string, m M) error) error {
	prefix := r.etcd.Key(folder)
	for from := prefix; ; {
		response, err := r.etcd.Do(ctx, clientv3.OpGet(from, clientv3.WithRange(clientv3.GetPrefixRangeEnd(prefix)), clientv3.WithLimit(2000)))
		if err != nil {
			return err
		}
		for _, kv := range response.Get().Kvs {
			m, err := decode[M](kv.Key, kv.Value)
			if err == nil {
				err = see(strings.TrimPrefix(string(kv.Key), prefix), m)
			}
			if err != nil {
				return err
			}
			from = string(kv.Key) + "\x00"
		}
		if !response.Get().More {
			return nil
		}
	}
}

func decode[M proto.Message](key, value []byte) (M, error) {
	var m M
	m = m.ProtoReflect().Type().New().Interface().(M)
	if err := proto.Unmarshal(value, m); err != nil {
		return m, fmt.Errorf("etcd: the key %s: %w", key, err)
	}
	return m, nil
}

// checkFormat marks a new cluster with this version's format, and refuses any other.
func (r *records) checkFormat(ctx context.Context) error {
	key := r.etcd.Key(formatKey)
	response, err := r.etcd.Do(ctx, clientv3.OpGet(key))
	if err != nil {
		return err
	}
	if len(response.Get().Kvs) == 0 {
		return r.write(ctx, clientv3.OpPut(key, formatVersion))
	}
	if found := string(response.Get().Kvs[0].Value); found != formatVersion {
		return fmt.Errorf("etcd: %s is %q, and this version reads format %s; run the version that wrote it", key, found, formatVersion)
	}
	return nil
}

// compact drops etcd's history, which nothing here reads, unless that etcd is a site's own.
func (r *records) compact(ctx context.Context) error {
	if r.siteEtcd {
		return nil
	}
	return r.etcd.Retry(ctx, func(ctx context.Context) error {
		response, err := r.fenced(ctx)
		if err != nil {
			return err
		}
		if _, err = r.etcd.Compact(ctx, response.Header.Revision); errors.Is(err, rpctypes.ErrCompacted) {
			return nil
		}
		return err
	})
}

// pack returns what stands in etcd for a whole record: the record, or a pointer to it in the store if it is over limit bytes.
func (r *records) pack(ctx context.Context, whole *pb.Record, limit int) (*pb.Record, error) {
	if proto.Size(whole) <= limit {
		return whole, nil
	}
	encoded, err := proto.Marshal(&pb.Record{Message: whole.GetMessage(), Blobs: whole.GetBlobs()})
	if err != nil {
		return nil, err
	}
	stored, err := r.blobs.Put(ctx, encoded)
	return &pb.Record{Stored: stored, Job: whole.GetJob(), Salt: whole.GetSalt()}, err
}

// unpack undoes pack, in place.
func (r *records) unpack(ctx context.Context, record *pb.Record) error {
	if record.GetStored() == nil {
		return nil
	}
	encoded, err := store.ReadAll(ctx, r.blobs, record.GetStored())
	if err != nil {
		return err
	}
	return proto.UnmarshalOptions{Merge: true}.Unmarshal(encoded, record)
}

// open unpacks a record, and fails with [store.ErrLost] unless all its blobs are there.
func (r *records) open(ctx context.Context, record *pb.Record) error {
	if err := r.unpack(ctx, record); err != nil {
		return err
	}
	return r.require(ctx, record.GetBlobs())
}

func (r *records) require(ctx context.Context, blobs []*pb.Blob) error {
	for _, blob := range blobs {
		if present, err := r.blobs.Has(ctx, blob); err != nil {
			return err
		} else if !present {
			return store.Lost(blob)
		}
	}
	return nil
}
