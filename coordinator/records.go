package coordinator

import (
	"context"
	"crypto/rand"
	"fmt"
	"slices"
	"strings"

	clientv3 "go.etcd.io/etcd/client/v3"
	"google.golang.org/protobuf/proto"

	"github.com/connectome/connectome/internal/etcd"
	"github.com/connectome/connectome/internal/store"
)

// The keys in etcd, after the cluster's prefix.
const (
	formatKey  = "format"
	clusterKey = "cluster"  // a random id, under which the cluster is enrolled in its store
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
	etcd  *etcd.Client
	space *etcdSpace
	blobs store.Managed
	// location is the store's folder or URL, and cluster the id under which it knows this cluster.
	location, cluster string
	reused            reusedBlobs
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
	return r.space.retry(ctx, func(ctx context.Context) error {
		_, err := r.fenced(ctx, operations...)
		return err
	})
}

// writeJob applies operations on the keys of one job. An attempt that timed out may still be on its way through etcd,
// so each requires that the job is as it was just before, and cannot undo a later change.
func (r *records) writeJob(ctx context.Context, id string, operations ...clientv3.Op) error {
	key := r.etcd.Key(jobKeys + id)
	return r.space.retry(ctx, func(ctx context.Context) error {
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

// establish gives a new cluster this version's format and an id, refuses any other format, and reads the id.
func (r *records) establish(ctx context.Context) error {
	format, err := r.setOnce(ctx, formatKey, formatVersion)
	if err != nil {
		return err
	}
	if format != formatVersion {
		return fmt.Errorf("etcd: %s is %q, and this version reads format %s; run the version that wrote it", r.etcd.Key(formatKey), format, formatVersion)
	}
	r.cluster, err = r.setOnce(ctx, clusterKey, rand.Text())
	return err
}

// setOnce gives a key a value unless it has one, and returns the one that stands.
func (r *records) setOnce(ctx context.Context, name, value string) (string, error) {
	for key := r.etcd.Key(name); ; {
		response, err := r.etcd.Do(ctx, clientv3.OpGet(key))
		if err != nil {
			return "", err
		} else if found := response.Get().Kvs; len(found) > 0 {
			return string(found[0].Value), nil
		}
		absent := clientv3.Compare(clientv3.CreateRevision(key), "=", 0)
		if err := r.write(ctx, clientv3.OpTxn([]clientv3.Cmp{absent}, []clientv3.Op{clientv3.OpPut(key, value)}, nil)); err != nil {
			return "", err
		}
	}
}
