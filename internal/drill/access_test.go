//go:build unix

package drill

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/hashicorp/go-hclog"
	etcdpb "go.etcd.io/etcd/api/v3/etcdserverpb"
	clientv3 "go.etcd.io/etcd/client/v3"
	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/encoding/protowire"
	"google.golang.org/protobuf/proto"

	"github.com/connectome/connectome/internal/certs"
	"github.com/connectome/connectome/internal/etcd"
	"github.com/connectome/connectome/internal/rpc"
	drillpb "github.com/connectome/connectome/proto/connectome/drill/v1"
	pb "github.com/connectome/connectome/proto/connectome/v1"
	"github.com/connectome/connectome/proto/connectome/v1/services"
)

func TestEachRoleReachesOnlyItsServices(t *testing.T) {
	t.Parallel()
	r, external, stranger := newRig(t), newRig(t), newRig(t)
	r.coordinator().await("leading")
	worker := r.worker()
	external.certs = r.certs
	external.etcdMembers(1)

	writeToEtcd := func(ctx context.Context, conn *grpc.ClientConn) error {
		_, err := etcdpb.NewKVClient(conn).Put(ctx, &etcdpb.PutRequest{Key: []byte("key")})
		return err
	}
	for _, service := range []struct {
		name, address string
		admits        string
		call          func(context.Context, *grpc.ClientConn) error
	}{
		{"jobs", r.address(), "client", func(ctx context.Context, conn *grpc.ClientConn) error {
			_, err := services.NewCoordinatorServiceClient(conn).ListJobs(ctx, &pb.ListJobsRequest{})
			return err
		}},
		{"the embedded etcd", r.etcd[0], "worker coordinator", writeToEtcd},
		{"an external etcd", external.etcd[0], "worker coordinator", writeToEtcd},
		{"tasks", worker.fronts["listen"].address, "coordinator", func(ctx context.Context, conn *grpc.ClientConn) error {
			call, err := services.NewWorkerServiceClient(conn).Work(ctx)
			if err == nil {
				_ = call.Send(&pb.WorkRequest{})
				_, err = call.Recv()
			}
			if strings.Contains(fmt.Sprint(err), "another worker has taken this address") { // the empty greeting was heard
				return nil
			}
			return err
		}},
	} {
		for _, role := range []certs.Role{certs.Client, certs.Worker, certs.Coordinator} {
			for _, issuer := range []*rig{r, stranger} {
				// A stranger trusts the server, so that it is the server that must refuse.
				config := must(certs.Load(r.certs, role)).ClientConfig(certs.Coordinator, certs.Worker, certs.Etcd)
				config.GetClientCertificate = must(certs.Load(issuer.certs, role)).ClientConfig().GetClientCertificate
				conn := must(rpc.Dial(service.address, config))
				err := service.call(r.ctx, conn)
				if want := issuer == r && strings.Contains(service.admits, string(role)); (err == nil) != want {
					t.Errorf("a %s (of this cluster: %t) calling %s got %v", role, issuer == r, service.name, err)
				}
				check(conn.Close())
			}
		}
	}

	// Nor does a client take another cluster, or a worker, for its coordinator.
	other := r.command("workers", "--certs", stranger.certs).start()
	r.command("workers", "--coordinator", worker.fronts["listen"].address).start().await(`"connectome-worker\\?" has none of the roles`)
	other.await("ca.pem does not vouch for the server")
	for _, path := range append(must(filepath.Glob(filepath.Join(r.certs, "*"))), r.certs, r.blobs()) {
		if mode := must(os.Stat(path)).Mode(); mode&0o077 != 0 {
			t.Errorf("%s has the mode %v", path, mode)
		}
	}
}

func TestBadRequestsAreRefused(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	r.coordinator()
	c := r.dial()
	newer := &drillpb.Drill{Step: &drillpb.Step{}}
	newer.Step.ProtoReflect().SetUnknown(protowire.AppendVarint(protowire.AppendTag(nil, 999, protowire.VarintType), 1))
	reading := func(digest string) proto.Message {
		return &drillpb.Drill{Step: &drillpb.Step{Inputs: []*pb.Blob{{Digest: digest}}}}
	}
	for want, spec := range map[string]proto.Message{
		"is not a job":           &drillpb.Step{},
		"the client is newer":    newer,
		"is not a blob's digest": reading("../lock"),
		"larger than max":        reading(strings.Repeat("a", 16<<20)),
	} {
		_, err := c.Submit(r.ctx, spec)
		wantError(t, err, want)
	}
	wantError(t, c.Download(r.ctx, io.Discard, &pb.Blob{Digest: "../lock", Size: 1}), "is not a blob's digest")

	for seed := range uint64(1001) {
		j, err := c.Submit(r.ctx, &drillpb.Drill{Seed: seed, Rounds: 1, Width: 1})
		if full := status.Code(err) == codes.ResourceExhausted; full != (seed == 1000) || (seed >= 32 && !full && !strings.HasPrefix(j.GetStatus(), "queued")) {
			t.Fatalf("job %d: %v, %v", seed, j, err)
		}
	}
}

// OpenSSL makes the credentials, and the etcd is another build than ours, under an authority of its own.
func TestASitesOwnAuthorityAndEtcd(t *testing.T) {
	t.Parallel()
	openssl, program := installed(t, "openssl"), installed(t, "etcd")
	r := newRig(t)
	r.certs = t.TempDir()
	file := func(name string) string { return filepath.Join(r.certs, name+".pem") }
	issue := func(name, subject, authority string, extensions ...string) {
		args := []string{"req", "-x509", "-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:P-256", "-nodes", "-subj", subject, "-out", file(name), "-keyout", file(name + "-key")}
		if authority != "" {
			args = append(args, "-CA", file(authority), "-CAkey", file(authority+"-key"), "-addext", "basicConstraints=CA:false")
		}
		if output, err := exec.Command(openssl, append(args, extensions...)...).CombinedOutput(); err != nil {
			t.Fatalf("%s: %v", output, err)
		}
	}
	for _, authority := range []string{"ca", "client-ca", "site"} {
		issue(authority, "/CN="+authority, "")
	}
	issue("coordinator", "/OU=connectome-coordinator/CN=head", "ca")
	issue("worker", "/CN=connectome-worker", "ca")
	issue("client", "/OU=connectome-client/CN=somebody", "client-ca")
	issue("member", "/CN=member", "site", "-addext", "subjectAltName=IP:127.0.0.1")
	issue("tenant", "/CN=tenant", "site")

	r.etcd = freeAddresses(1)
	url := "https://" + r.etcd[0]
	newProcess(t, program, nil, "--data-dir", t.TempDir(), "--listen-peer-urls=http://127.0.0.1:0", "--listen-client-urls", url, "--advertise-client-urls", url,
		"--client-cert-auth", "--trusted-ca-file", file("site"), "--cert-file", file("member"), "--key-file", file("member-key")).start()
	r.worker().await("ca.pem does not vouch for the server")
	r.flags = []string{"--etcd-ca", file("site"), "--etcd-cert", file("tenant"), "--etcd-key", file("tenant-key"), "--etcd-prefix", "/lab"}
	r.coordinator()
	r.worker()
	r.begin(r.dial(), newDrill(1, 2, 3, 0))()
}

func TestAnEtcdUserOutlivesItsToken(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	r.etcdMembers(1)
	admin := r.dialEtcd(certs.Coordinator)
	must(admin.Do(r.ctx, clientv3.OpGet("key"))) // waits for the member
	must(admin.UserAdd(r.ctx, "root", "secret"))
	must(admin.UserGrantRole(r.ctx, "root", "root"))
	must(admin.AuthEnable(r.ctx))
	config := etcd.Config{Endpoints: r.etcd, User: "root", Password: "secret"}
	user := must(etcd.Connect(config, must(certs.Load(r.certs, certs.Coordinator)), hclog.NewNullLogger()))
	defer func() { _ = user.Close() }()
	must(user.UserChangePassword(r.ctx, "root", "secret")) // which voids the user's tokens
	if _, err := user.Do(r.ctx, clientv3.OpPut("key", "value")); err != nil {
		t.Error(err)
	}
}

func TestGrpcurlSubmitsAJob(t *testing.T) {
	t.Parallel()
	program := installed(t, "grpcurl")
	r := newRig(t)
	r.coordinator().await("leading")
	r.worker()
	call := func(method, request string) *process {
		return newProcess(t, program, nil, "-cacert", r.certs+"/ca.pem", "-cert", r.certs+"/client.pem", "-key", r.certs+"/client-key.pem",
			"-authority", "connectome-coordinator", "-d", request, r.address(), method).start()
	}
	call("grpc.health.v1.Health/Check", `{"service": "connectome.v1.CoordinatorService"}`).await(`"SERVING"`)
	id := call("connectome.v1.CoordinatorService/SubmitJob",
		`{"spec": {"@type": "type.googleapis.com/connectome.drill.v1.Drill", "rounds": 1, "width": 2}}`).await(`"id": "(\w+)"`)[1]
	call("connectome.v1.CoordinatorService/WatchJob", fmt.Sprintf(`{"id": %q}`, id)).await(`(?s)SUCCEEDED.*"digest"`)
}

func TestMetricsAndJSONLogs(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	up := r.command("up", "--workers=1", "--slots=3", "--listen=127.0.0.1:0", "--data", r.dir, "--metrics=127.0.0.1:0", "--log-json", "--log-level=debug").start()
	r.begin(r.dialUp(up), newDrill(1, 2, 3, 0))()
	response := must((&http.Client{Timeout: time.Minute}).Get("http://" + up.await(`serving metrics.*"address":"(.+?)"`)[1] + "/metrics"))
	defer func() { _ = response.Body.Close() }()
	metrics := string(must(io.ReadAll(response.Body)))
	for _, want := range []string{`connectome_tasks_total{outcome="succeeded"} 6`, `connectome_jobs_total{state="succeeded"} 1`, "connectome_slots 3", "connectome_leader 1"} {
		if !strings.Contains(metrics, "\n"+want+"\n") {
			t.Errorf("no %s in\n%s", want, metrics)
		}
	}
	up.kill() // which returns only once the workers have let go of its standard error
	for line := range strings.Lines(up.logged()) {
		printed := line == "\n" || strings.HasPrefix(line, "The cluster is ready") || strings.Contains(line, "export")
		if !printed && !json.Valid([]byte(line)) {
			t.Errorf("not JSON: %s", line)
		}
	}
}
