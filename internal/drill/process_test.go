//go:build unix

package drill

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"os"
	"os/exec"
	"regexp"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"go.etcd.io/etcd/server/v3/embed"
	"google.golang.org/protobuf/types/known/emptypb"

	"github.com/connectome/connectome/internal/cli"
	"github.com/connectome/connectome/internal/job"
	"github.com/connectome/connectome/internal/job/jobtest"
	"github.com/connectome/connectome/internal/store"
)

// TestMain lets the test binary play the programs that the tests start.
func TestMain(m *testing.M) {
	program := os.Getenv("DRILL_PROGRAM")
	if program == "" {
		os.Exit(m.Run())
	}
	go func() { // nothing outlives the tests, even if they are killed
		_, _ = io.Copy(io.Discard, os.Stdin)
		os.Exit(1)
	}()
	switch program {
	case "etcd":
		member := must(embed.StartEtcd(must(embed.ConfigFromFile(os.Args[1]))))
		fmt.Fprintf(os.Stderr, "listen=%s peers=%s \n", member.Clients[0].Addr(), member.Peers[0].Addr())
		<-member.Server.StopNotify()
	case "newer connectome":
		job.DefineTask(1, func(context.Context, store.Store, *emptypb.Empty) (*emptypb.Empty, error) { return nil, nil })
		fallthrough
	default:
		os.Exit(cli.Main())
	}
}

func must[T any](value T, err error) T { return jobtest.Must(value, err) }

func check(err error) { must(0, err) }

// patience bounds every wait. It is long, since it is reached only when a test fails.
const patience = 2 * time.Minute

func eventually(t testing.TB, what string, holds func() bool) {
	t.Helper()
	for deadline := time.Now().Add(patience); !holds(); time.Sleep(10 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatal("gave up waiting: " + what)
		}
	}
}

// installed returns the path of a program from outside. Without it the test is skipped, except in CI.
func installed(t *testing.T, name string) string {
	t.Helper()
	path, err := exec.LookPath(name)
	if err != nil && os.Getenv("CI") != "" {
		t.Fatal(err)
	} else if err != nil {
		t.Skip(err)
	}
	return path
}

// A process can be killed and started again. Its log is shown if the test fails.
type process struct {
	t    testing.TB
	path string
	args []string
	env  []string
	// fronts maps a key in the log, such as listen, to the proxy that leads to the address which follows it.
	fronts map[string]*proxy

	cmd    *exec.Cmd
	exited chan struct{}

	mu      sync.Mutex
	log     bytes.Buffer
	started int // where the log of this run begins
}

func newProcess(t testing.TB, path string, env []string, args ...string) *process {
	p := &process{t: t, path: path, args: args, env: env, fronts: map[string]*proxy{}}
	t.Cleanup(func() {
		p.kill()
		if log := p.logged(); t.Failed() || strings.Contains(log, "DATA RACE") {
			t.Errorf("%s\n%s", strings.Join(p.args, " "), log[max(0, len(log)-8000):])
		}
	})
	return p
}

// self returns a process in which the test binary plays a program.
func self(t testing.TB, program string, env []string, args ...string) *process {
	return newProcess(t, must(os.Executable()), append([]string{"DRILL_PROGRAM=" + program}, env...), args...)
}

func (p *process) Write(text []byte) (int, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.log.Write(text)
}

func (p *process) logged() string {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.log.String()
}

func (p *process) start() *process {
	p.started = len(p.logged())
	cmd, exited := exec.Command(p.path, p.args...), make(chan struct{})
	cmd.Env, cmd.Stdout, cmd.Stderr = append(os.Environ(), p.env...), p, p
	must(cmd.StdinPipe())
	check(cmd.Start())
	go func() {
		_ = cmd.Wait()
		close(exited)
	}()
	p.cmd, p.exited = cmd, exited
	for key, front := range p.fronts {
		front.leadTo(p.value(key))
	}
	return p
}

// await returns the groups of a pattern, once the log of this run matches it.
func (p *process) await(pattern string) (groups []string) {
	p.t.Helper()
	compiled := regexp.MustCompile(pattern)
	eventually(p.t, pattern, func() bool {
		ended := p.ended()
		if groups = compiled.FindStringSubmatch(p.logged()[p.started:]); groups == nil && ended {
			p.t.Fatalf("%v ended without %q", p.args, pattern)
		}
		return groups != nil
	})
	return groups
}

func (p *process) value(key string) string { return p.await(key + `=(\S+)\s`)[1] }

func (p *process) ended() bool {
	select {
	case <-p.exited:
		return true
	default:
		return false
	}
}

// wait returns the exit code.
func (p *process) wait() int {
	p.t.Helper()
	eventually(p.t, "the end of "+p.args[0], p.ended)
	return p.cmd.ProcessState.ExitCode()
}

func (p *process) signal(s syscall.Signal) { _ = p.cmd.Process.Signal(s) }

func (p *process) kill() {
	if p.cmd != nil {
		p.signal(syscall.SIGKILL)
		<-p.exited
	}
}
