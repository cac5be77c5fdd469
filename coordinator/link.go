package coordinator

import (
	"cmp"
	"context"
	"errors"
	"time"

	"github.com/hashicorp/go-hclog"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"github.com/connectome/connectome/internal/certs"
	"github.com/connectome/connectome/internal/job"
	"github.com/connectome/connectome/internal/kernel"
	"github.com/connectome/connectome/internal/mailbox"
	"github.com/connectome/connectome/internal/rpc"
	pb "github.com/connectome/connectome/proto/connectome/v1"
	"github.com/connectome/connectome/proto/connectome/v1/services"
)

var (
	errDrained      = errors.New("it has drained")
	errUnregistered = errors.New("it is no longer registered")
)

// A link is the coordinator's side of one worker. The dispatcher's lock guards the stream and the worker's state.
type link struct {
	c      *Coordinator
	t      *term
	log    hclog.Logger
	worker *pb.Worker
	stream
}

// A stream is one call of Work.
type stream struct {
	outbox *mailbox.Mailbox[order]
	hangUp context.CancelCauseFunc
}

// An order starts one task or cancels one.
type order struct {
	start  *pb.Assignment
	cancel uint64
}

// maintain keeps a stream open until ctx ends or the worker has drained. It calls tried after each greeting, even a failed one.
func (l *link) maintain(ctx context.Context, tried func()) {
	defer tried()
	l.t.tasks.enlist(l)
	defer l.t.tasks.delist(l)
	conn, err := rpc.Dial(l.worker.GetAddress(), l.c.identity.ClientConfig(certs.Worker))
	if err != nil {
		l.log.Error("a worker has registered a wrong address", "error", err)
		return
	}
	defer func() { _ = conn.Close() }()
	for pause := 50 * time.Millisecond; ; pause = min(2*pause, time.Second) {
		err := l.work(ctx, services.NewWorkerServiceClient(conn), tried)
		tried()
		if ctx.Err() != nil || errors.Is(err, errDrained) {
			if l.t.ctx.Err() == nil {
				l.log.Info("a worker has left", "cause", err)
			}
			return
		}
		state, complaint := pb.WorkerState_WORKER_STATE_UNREACHABLE, "no link to a worker"
		if status.Code(err) == codes.FailedPrecondition {
			state, complaint, pause = pb.WorkerState_WORKER_STATE_REFUSED, "a worker is refused", 10*time.Second
		}
		if reason := printable(status.Convert(err).Message()); l.t.tasks.explain(l, state, reason) {
			l.log.Warn(complaint, "cause", reason)
		}
		if !rpc.Pause(ctx, pause) {
			return
		}
	}
}

// work runs one stream, and returns why it ended.
func (l *link) work(ctx context.Context, service services.WorkerServiceClient, ready func()) error {
	ctx, hangUp := context.WithCancelCause(ctx)
	defer hangUp(nil)
	call, err := l.greet(ctx, service)
	if err != nil {
		return err
	}
	s := stream{mailbox.New[order](), hangUp}
	go s.send(ctx, call)
	l.t.tasks.join(l, s)
	l.log.Info("a worker has joined", "slots", l.worker.GetSlots())
	ready()
	for {
		message, err := call.Recv()
		if err != nil {
			l.t.tasks.leave(l, ctx.Err() == nil)
			return cmp.Or(context.Cause(ctx), err)
		}
		l.t.tasks.report(l, message)
	}
}

func (l *link) greet(ctx context.Context, service services.WorkerServiceClient) (services.WorkerService_WorkClient, error) {
	probe, err := l.t.records.putProbe(ctx)
	if err != nil {
		return nil, err
	}
	call, err := service.Work(ctx)
	if err != nil {
		return nil, err
	}
	greeting := &pb.Greeting{
		Term: l.t.records.term, Version: job.Version(kernel.Class()), Instance: l.worker.GetInstance(), Address: l.c.address, Probe: probe,
	}
	_ = call.Send(&pb.WorkRequest{Greeting: greeting}) // Recv has the cause of a failure
	_, err = call.Recv()
	return call, err
}

// send writes the outbox to the call. A worker starts a message's tasks before it cancels any, so one may do both to a task.
func (s stream) send(ctx context.Context, call services.WorkerService_WorkClient) {
	for ctx.Err() == nil {
		request := &pb.WorkRequest{}
		for _, o := range s.outbox.Take(ctx) {
			if o.start != nil {
				request.Start = append(request.Start, o.start)
			} else {
				request.Cancel = append(request.Cancel, o.cancel)
			}
		}
		if call.Send(request) != nil { // Recv has the cause
			return
		}
	}
}
