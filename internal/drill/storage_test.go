//go:build unix

package drill

import (
	"errors"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/aws/aws-sdk-go-v2/service/s3"
	"gocloud.dev/blob"

	"github.com/connectome/connectome/internal/job/jobtest"
	"github.com/connectome/connectome/internal/job/local"
	"github.com/connectome/connectome/internal/store"
	"github.com/connectome/connectome/internal/store/bucket"
	"github.com/connectome/connectome/internal/store/storetest"
	drillpb "github.com/connectome/connectome/proto/connectome/drill/v1"
)

// startS3 returns a link to a SeaweedFS that has the bucket "lab", and the options of a URL that leads through it.
func startS3(t *testing.T) (link *proxy, options string) {
	program, dir := installed(t, "weed"), t.TempDir()
	for name, value := range map[string]string{
		"AWS_ACCESS_KEY_ID": "drill", "AWS_SECRET_ACCESS_KEY": "drill-secret", "AWS_SESSION_TOKEN": "", "AWS_PROFILE": "",
		"AWS_EC2_METADATA_DISABLED": "true", "AWS_CONFIG_FILE": os.DevNull, "AWS_SHARED_CREDENTIALS_FILE": os.DevNull,
	} {
		t.Setenv(name, value)
	}
	users := filepath.Join(dir, "users.json")
	check(os.WriteFile(users, []byte(`{"identities": [{"name": "drill", "actions": ["Admin"],
		"credentials": [{"accessKey": "drill", "secretKey": "drill-secret"}]}]}`), 0o600))
	args := []string{
		"server", "-dir=" + dir, "-ip=127.0.0.1", "-ip.bind=127.0.0.1", "-master.telemetry=false", "-master.volumeSizeLimitMB=64",
		"-master.electionTimeout=1s", "-master.raftHashicorp", "-volume.max=100", "-s3", "-s3.config=" + users, "-s3.port.iceberg=0",
		"-filer.localSocket=" + dir + "/filer", "-s3.localSocket=" + dir + "/s3",
	}
	link = newProxy(t, "")
	addresses := freeAddresses(8)
	for i, part := range []string{"master", "volume", "filer", "s3"} {
		for j, flag := range []string{"port.grpc", "port"} {
			address := addresses[2*i+j]
			_, port, _ := net.SplitHostPort(address)
			if args = append(args, fmt.Sprintf("-%s.%s=%s", part, flag, port)); part == "s3" && flag == "port" {
				link.leadTo(address)
			}
		}
	}
	newProcess(t, program, nil, args...).start()
	return link, "?region=us-east-1&use_path_style=true&endpoint=http://" + link.address
}

func TestS3(t *testing.T) {
	link, options := startS3(t)
	r := newRig(t)
	raw := must(blob.OpenBucket(r.ctx, "s3://lab"+options+"&response_checksum_validation=when_required"))
	defer func() { _ = raw.Close() }()
	var api *s3.Client
	raw.As(&api)
	eventually(t, "a bucket", func() bool {
		_, _ = api.CreateBucket(r.ctx, &s3.CreateBucketInput{Bucket: new("lab")})
		return raw.WriteAll(r.ctx, "cluster/notes.txt", []byte("not a blob"), nil) == nil
	})
	_, err := bucket.Open(r.ctx, "s3://absent"+options, "")
	wantError(t, err, "s3://absent", "no such bucket")

	s := must(bucket.Open(r.ctx, "s3://lab/alone"+options, t.TempDir()))
	defer func() { _ = s.Close() }()
	storetest.Check(t, s, func(digest string, change func([]byte) []byte) {
		check(raw.WriteAll(r.ctx, "alone/"+digest, change(must(raw.ReadAll(r.ctx, "alone/"+digest))), nil))
	})

	location := "s3://lab/cluster" + options
	r.env = []string{"AWS_MAX_ATTEMPTS=1"} // so that the outage below reaches the cluster, and not only the SDK
	coordinator := r.coordinator("--store", location)
	r.worker("--store", location)
	r.worker()
	c := r.dial()
	d, release := r.hold(newDrill(1, 3, 4, 0))
	finish := r.begin(c, d)
	r.awaitDone(c, 8)
	link.set(refusing)
	release()
	coordinator.await("the store is out of reach")
	link.set(whole)
	finish()

	if gone := must(c.Collect(r.ctx, 0)); gone.GetBlobs() < 12 {
		t.Errorf("collected %v", gone)
	}
	check(raw.WriteAll(r.ctx, "cluster/clusters/another", nil, nil))
	must(c.Upload(r.ctx, input))
	_, err = c.Collect(r.ctx, 0)
	wantError(t, err, "other clusters have used this store: another.", "s3://lab/cluster/clusters ")
	if !must(raw.Exists(r.ctx, "cluster/notes.txt")) {
		t.Error("an object that is no blob was collected")
	}
}

// smallDisk returns a folder that holds 4 MiB.
func smallDisk(t *testing.T) string {
	disk := t.TempDir()
	if output, err := exec.Command("mount", "-t", "tmpfs", "-o", "size=4m", "tmpfs", disk).CombinedOutput(); err != nil {
		t.Skipf("a small disk takes Linux and the right to mount: %s", output)
	}
	t.Cleanup(func() { check(exec.Command("umount", disk).Run()) })
	return disk
}

// A sweep ends on ErrFull, where it goes on past any failure of a point's own.
func TestAFullScratchFolderIsAFullDisk(t *testing.T) {
	t.Parallel()
	r := jobtest.Runner(t, local.Options{Scratch: smallDisk(t)})
	_, err := runDrill(t.Context(), r, &drillpb.Drill{Rounds: 1, Width: 1, Step: &drillpb.Step{OutputSize: 5 << 20}})
	if !errors.Is(err, store.ErrFull) {
		t.Errorf("got %v", err)
	}
}

func TestAFullDiskLosesNothing(t *testing.T) {
	t.Parallel()
	r, disk := newRig(t), smallDisk(t)
	r.coordinator("--store", disk)
	r.worker("--store", disk)
	c, d := r.dial(), newDrill(1, 1, 8, 0)
	d.Step.OutputSize = 500_000
	_, err := r.run(c, d)
	wantError(t, err, "step 5: "+disk+": the disk is full", "finished tasks are kept")
	_, err = c.Upload(r.ctx, make([]byte, 2<<20))
	wantError(t, err, "the disk is full")

	check(exec.Command("mount", "-o", "remount,size=16m", disk).Run())
	r.begin(c, d)()
	if _, reused := tally(r.lastJob(c)); reused != 5 {
		t.Errorf("%d tasks were reused", reused)
	}
}
