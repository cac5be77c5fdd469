//go:build unix

package drill

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"google.golang.org/protobuf/proto"

	"github.com/connectome/connectome/client"
	"github.com/connectome/connectome/internal/certs"
	"github.com/connectome/connectome/internal/job/jobtest"
	"github.com/connectome/connectome/internal/job/local"
	"github.com/connectome/connectome/internal/store"
	drillpb "github.com/connectome/connectome/proto/connectome/drill/v1"
	pb "github.com/connectome/connectome/proto/connectome/v1"
)

// A rig is a cluster in the making.
type rig struct {
	t          testing.TB
	ctx        context.Context
	dir, certs string
	// etcd has the addresses of the members, or of the first coordinator's embedded one.
	etcd []string
	// flags and env go to every coordinator and worker.
	flags, env   []string
	coordinators []*node
}

// A node is a process, with the links that lead to it and the links from it to etcd.
type node struct {
	*process
	toEtcd []*proxy
}

func newRig(t testing.TB) *rig {
	ctx, cancel := context.WithTimeout(t.Context(), 2*patience)
	t.Cleanup(cancel)
	r := &rig{t: t, ctx: ctx, dir: t.TempDir()}
	r.certs = filepath.Join(r.dir, "certs")
	must(certs.Ensure(r.certs))
	return r
}

func (r *rig) blobs() string { return filepath.Join(r.dir, "data", "blobs") }

// command returns connectome with the rig's credentials.
func (r *rig) command(args ...string) *process {
	return self(r.t, "connectome", append([]string{"CONNECTOME_CERTS=" + r.certs, "CONNECTOME_COORDINATOR=" + r.address()}, r.env...), args...)
}

func (r *rig) newNode(role string, flags []string) *node {
	front, n := newProxy(r.t, ""), &node{}
	args := []string{role, "--listen=127.0.0.1:0", "--advertise=" + front.address}
	for _, member := range r.etcd {
		link := newProxy(r.t, member)
		n.toEtcd, args = append(n.toEtcd, link), append(args, "--etcd="+link.address)
	}
	n.process = r.command(slices.Concat(args, r.flags, flags)...)
	n.fronts["listen"] = front
	return n
}

func (r *rig) coordinator(flags ...string) *node {
	n := r.newNode("coordinator", append(flags, "--data="+filepath.Join(r.dir, "data")))
	if len(r.etcd) == 0 {
		n.args, n.fronts["etcd"] = append(n.args, "--etcd-listen=127.0.0.1:0"), newProxy(r.t, "")
		r.etcd = []string{n.fronts["etcd"].address}
	}
	r.coordinators = append(r.coordinators, n)
	n.start()
	return n
}

func (r *rig) worker(flags ...string) *node {
	n := r.newNode("worker", append([]string{"--slots=1"}, flags...))
	n.start()
	return n
}

// etcdMembers starts a cluster of etcd, whose members call each other through proxies.
func (r *rig) etcdMembers(count int) (members []*node) {
	var peers []string
	for i := range count {
		n := &node{process: self(r.t, "etcd", nil, filepath.Join(r.dir, fmt.Sprint("etcd", i, ".json")))}
		n.fronts["listen"], n.fronts["peers"] = newProxy(r.t, ""), newProxy(r.t, "")
		members, r.etcd = append(members, n), append(r.etcd, n.fronts["listen"].address)
		peers = append(peers, fmt.Sprintf("%d=https://%s", i, n.fronts["peers"].address))
	}
	secured := map[string]any{
		"cert-file": filepath.Join(r.certs, "etcd.pem"), "key-file": filepath.Join(r.certs, "etcd-key.pem"),
		"trusted-ca-file": filepath.Join(r.certs, "ca.pem"), "client-cert-auth": true,
	}
	for i, n := range members {
		check(os.WriteFile(n.args[0], must(json.Marshal(map[string]any{
			"name": fmt.Sprint(i), "data-dir": filepath.Join(r.dir, fmt.Sprint("etcd", i)), "initial-cluster": strings.Join(peers, ","),
			"listen-client-urls": "https://127.0.0.1:0", "advertise-client-urls": "https://" + n.fronts["listen"].address,
			"listen-peer-urls": "https://127.0.0.1:0", "initial-advertise-peer-urls": "https://" + n.fronts["peers"].address,
			"client-transport-security": secured, "peer-transport-security": secured,
			"heartbeat-interval": 100, "election-timeout": 500, "log-level": "error", "enable-grpc-gateway": false,
		})), 0o600))
		n.start()
	}
	return members
}

func (r *rig) address() string {
	var addresses []string
	for _, n := range r.coordinators {
		addresses = append(addresses, n.fronts["listen"].address)
	}
	return strings.Join(addresses, ",")
}

func (r *rig) dial() *client.Client { return r.dialAt(r.address()) }

func (r *rig) dialAt(address string) *client.Client {
	c := must(client.Dial(address, client.DialOptions{Certs: r.certs}))
	r.t.Cleanup(func() { _ = c.Close() })
	return c
}

// awaitWorkers waits until that many workers pass the test.
func (r *rig) awaitWorkers(c *client.Client, count int, passes func(*pb.Worker) bool) {
	r.t.Helper()
	eventually(r.t, fmt.Sprint(count, " workers"), func() bool {
		return count == len(slices.DeleteFunc(must(c.Workers(r.ctx)), func(w *pb.Worker) bool { return !passes(w) }))
	})
}

func ready(w *pb.Worker) bool { return w.GetState() == pb.WorkerState_WORKER_STATE_READY }
func busy(w *pb.Worker) bool  { return w.GetRunning() > 0 }

// tally adds up a job's stages.
func tally(j *pb.Job) (done, reused int64) {
	for _, stage := range j.GetStages() {
		done, reused = done+stage.GetDone(), reused+stage.GetReused()
	}
	return done, reused
}

// input is what the first step of every drill reads. It spans several blocks and chunks.
var input = bytes.Repeat([]byte("connectome "), 100_000)

// newDrill returns a drill whose steps write blobs, and take that long.
func newDrill(seed uint64, rounds, width int32, milliseconds int64) *drillpb.Drill {
	return &drillpb.Drill{Seed: seed, Rounds: rounds, Width: width, Step: &drillpb.Step{
		Inputs: []*pb.Blob{store.Name(input)}, OutputSize: 3000, SleepMilliseconds: milliseconds,
	}}
}

// hold keeps a drill's last round from ending until release is called, so that a fault meets it on a machine of any speed.
func (r *rig) hold(d *drillpb.Drill) (_ *drillpb.Drill, release func()) {
	d.Gate = filepath.Join(r.dir, "gate")
	check(os.WriteFile(d.GetGate(), nil, 0o600))
	return d, func() { check(os.Remove(d.GetGate())) }
}

// undisturbed returns the bytes that a drill gives in this process.
func undisturbed(t testing.TB, d *drillpb.Drill) []byte {
	r := jobtest.Runner(t, local.Options{})
	d = proto.CloneOf(d)
	d.Step.SleepMilliseconds, d.Gate = 0, ""
	for i := range d.GetStep().GetInputs() {
		d.Step.Inputs[i] = must(r.Put(t.Context(), input))
	}
	return must(store.ReadAll(t.Context(), r, must(runDrill(t.Context(), r, d)).GetBlob()))
}

// run takes a drill through the client as a command does: upload, execute, read.
func (r *rig) run(c *client.Client, d *drillpb.Drill) (output []byte, err error) {
	err = c.InSession(r.ctx, func(s client.Session) error {
		if _, err := s.Put(r.ctx, input); err != nil {
			return err
		}
		result, err := s.Execute(r.ctx, d)
		if err == nil {
			output, err = store.ReadAll(r.ctx, s, result.(*drillpb.Product).GetBlob())
		}
		return err
	})
	return output, err
}

// begin starts a drill. The function that it returns waits for it, and checks its bytes.
func (r *rig) begin(c *client.Client, d *drillpb.Drill) (finish func()) {
	var output []byte
	done := make(chan error, 1)
	go func() {
		var err error
		output, err = r.run(c, d)
		done <- err
	}()
	return func() {
		r.t.Helper()
		if err := <-done; err != nil {
			r.t.Fatal(err)
		} else if want := undisturbed(r.t, d); !bytes.Equal(output, want) {
			r.t.Fatalf("the cluster gave\n%s\nand not\n%s", output, want)
		}
	}
}

// lastJob returns the job that was submitted last, or nil.
func (r *rig) lastJob(c *client.Client) *pb.Job {
	if jobs := must(c.Jobs(r.ctx)); len(jobs) > 0 {
		return jobs[len(jobs)-1]
	}
	return nil
}

func (r *rig) awaitDone(c *client.Client, tasks int64) {
	r.t.Helper()
	eventually(r.t, fmt.Sprint(tasks, " tasks"), func() bool {
		done, _ := tally(r.lastJob(c))
		return done >= tasks
	})
}

// damage flips a bit in a stored blob, cuts it short or removes it, by the remainder of how.
func damage(path string, how int) {
	data, _ := os.ReadFile(path)
	switch {
	case len(data) == 0:
	case how%4 == 0:
		_ = os.Remove(path)
	case how%4 == 1:
		_ = os.Truncate(path, int64(how%len(data)))
	default:
		if f, err := os.OpenFile(path, os.O_WRONLY, 0); err == nil {
			_, _ = f.WriteAt([]byte{data[how%len(data)] ^ 1}, int64(how%len(data)))
			_ = f.Close()
		}
	}
}

func wantError(t testing.TB, err error, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if err == nil || !strings.Contains(err.Error(), part) {
			t.Fatalf("got the error %v, and want one with %q", err, part)
		}
	}
}

// dialUp returns a client of a running `up`.
func (r *rig) dialUp(up *process) *client.Client {
	return r.dialAt(up.value("CONNECTOME_COORDINATOR"))
}

// freeAddresses is for the programs that cannot pick ports themselves. It holds each until it has all, so that they differ.
func freeAddresses(count int) (addresses []string) {
	for range count {
		listener := must(net.Listen("tcp", "127.0.0.1:0"))
		defer func() { _ = listener.Close() }()
		addresses = append(addresses, listener.Addr().String())
	}
	return addresses
}
