package worker

import (
	"context"
	"sync"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"github.com/connectome/connectome/internal/certs"
	"github.com/connectome/connectome/internal/mailbox"
	"github.com/connectome/connectome/internal/rpc"
	"github.com/connectome/connectome/internal/store"
	"github.com/connectome/connectome/internal/store/remote"
	pb "github.com/connectome/connectome/proto/connectome/v1"
	"github.com/connectome/connectome/proto/connectome/v1/services"
)

// A session is one call of Work. Its tasks end with it.
type session struct {
	ctx    context.Context
	end    context.CancelCauseFunc
	term   int64
	blobs  store.Durable
	outbox *mailbox.Mailbox[*pb.WorkResponse]
	// cancels holds a context.CancelFunc for each task's id.
	cancels sync.Map
}

// Work implements the service.
func (w *worker) Work(call services.WorkerService_WorkServer) error {
	first, err := call.Recv()
	if err != nil {
		return err
	}
	greeting := first.GetGreeting()
	s := &session{term: greeting.GetTerm(), outbox: mailbox.New[*pb.WorkResponse]()}
	s.ctx, s.end = context.WithCancelCause(call.Context())
	defer s.end(nil)
	if s.blobs, err = w.accept(s.ctx, greeting); err != nil {
		w.logRefusal(err)
		return err
	}
	if err := w.adopt(s); err != nil {
		return err
	}
	if err := call.Send(&pb.WorkResponse{}); err != nil {
		return err
	}
	w.log.Debug("serving a coordinator", "address", greeting.GetAddress())
	go w.receive(s, call)
	go func() {
		select {
		case <-w.draining:
			s.outbox.Put(&pb.WorkResponse{Draining: true})
		case <-s.ctx.Done():
		}
	}()
	return s.send(call)
}

// accept checks that the coordinator computes the same bits and has the same store, and returns the way to that.
func (w *worker) accept(ctx context.Context, g *pb.Greeting) (store.Durable, error) {
	if g.GetInstance() != w.self.GetInstance() {
		return nil, status.Error(codes.Unavailable, "another worker has taken this address")
	}
	if g.GetVersion() != w.self.GetVersion() {
		return nil, status.Errorf(codes.FailedPrecondition,
			"the worker's algorithms are version %s and the coordinator's %s, so their results would differ; run one build, on one kind of processor",
			w.self.GetVersion(), g.GetVersion())
	}
	var blobs store.Durable = w.shared
	if w.shared == nil {
		conn, err := rpc.Dial(g.GetAddress(), w.identity.ClientConfig(certs.Coordinator))
		if err != nil {
			return nil, err
		}
		context.AfterFunc(ctx, func() { _ = conn.Close() })
		blobs = remote.New(conn)
	}
	present, err := blobs.Has(ctx, g.GetProbe())
	if err != nil {
		return nil, status.Errorf(codes.Unavailable, "the worker cannot reach the store: %v", err)
	} else if !present {
		return nil, status.Error(codes.FailedPrecondition, "the worker's --store is not the coordinator's")
	}
	return blobs, nil
}

func (w *worker) logRefusal(err error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if refusal := status.Convert(err).Message(); refusal != w.refusal {
		w.refusal = refusal
		w.log.Error("cannot work for the coordinator", "cause", refusal)
	}
}

// adopt makes s the worker's one session, unless a later leader has one.
func (w *worker) adopt(s *session) error {
	w.mu.Lock()
	defer w.mu.Unlock()
	select {
	case <-w.draining:
		return status.Error(codes.Unavailable, "the worker is stopping")
	default:
	}
	if old := w.current; old != nil {
		superseded := status.Error(codes.Aborted, "a later leader holds the worker")
		if old.ctx.Err() == nil && old.term > s.term {
			return superseded
		}
		old.end(superseded)
	}
	w.current, w.refusal = s, ""
	return nil
}

func (w *worker) receive(s *session, call services.WorkerService_WorkServer) {
	for {
		request, err := call.Recv()
		if err != nil {
			s.end(err)
			return
		}
		for _, a := range request.GetStart() {
			ctx, cancel := context.WithCancel(s.ctx)
			s.cancels.Store(a.GetId(), cancel)
			go func() {
				defer cancel()
				outcome := w.execute(ctx, s, a)
				s.cancels.Delete(a.GetId())
				s.outbox.Put(&pb.WorkResponse{Outcomes: []*pb.Outcome{outcome}})
			}()
		}
		for _, id := range request.GetCancel() {
			if cancel, ok := s.cancels.Load(id); ok {
				cancel.(context.CancelFunc)()
			}
		}
	}
}

func (s *session) send(call services.WorkerService_WorkServer) error {
	for {
		gathered := s.outbox.Take(s.ctx)
		if s.ctx.Err() != nil {
			return context.Cause(s.ctx)
		}
		merged := &pb.WorkResponse{}
		for _, response := range gathered {
			merged.Outcomes = append(merged.Outcomes, response.GetOutcomes()...)
			merged.Vacated = append(merged.Vacated, response.GetVacated()...)
			merged.Draining = merged.Draining || response.GetDraining()
		}
		if err := call.Send(merged); err != nil {
			return err
		}
	}
}
