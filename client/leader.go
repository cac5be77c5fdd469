package client

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"sync/atomic"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/connectivity"
	healthpb "google.golang.org/grpc/health/grpc_health_v1"
	"google.golang.org/grpc/status"

	"github.com/connectome/connectome/internal/rpc"
	"github.com/connectome/connectome/proto/connectome/v1/services"
)

// A call waits this long for a coordinator that has never answered, which may be a typing error, and for one that has.
const (
	firstPatience  = 3 * time.Second
	outagePatience = 10 * time.Minute
)

// A cluster is the [Backend] that follows whichever of some coordinators leads.
type cluster struct {
	addresses []string
	conns     []*grpc.ClientConn
	note      func(format string, args ...any)

	leader  atomic.Int32 // the index of the best guess
	known   atomic.Bool  // some coordinator has answered
	answers atomic.Int64 // how often a leader has
	noted   atomic.Bool  // the user has been told of the present outage
}

var errNewLeader = errors.New("another coordinator leads")

// call repeats try until a leader answers it.
func (k *cluster) call(ctx context.Context, try func(context.Context, *grpc.ClientConn) error) error {
	causes := make([]string, len(k.conns))
	var since time.Time
	for answers := int64(-1); ; {
		i := k.leader.Load()
		err := k.attempt(ctx, i, try)
		switch {
		case err == nil:
			k.heard()
			return nil
		case ctx.Err() != nil:
			return context.Cause(ctx)
		case errors.Is(err, errNewLeader):
			continue
		case status.Code(err) != codes.Unavailable:
			return refusal{err}
		}
		k.leader.CompareAndSwap(i, (i+1)%int32(len(k.conns)))
		causes[i] = k.addresses[i] + ": " + status.Convert(err).Message()
		if k.conns[i].GetState() == connectivity.Ready { // a standby
			k.known.Store(true)
		}
		if now := k.answers.Load(); now != answers {
			answers, since = now, time.Now()
		}
		switch waited := time.Since(since); {
		case waited > outagePatience, waited > firstPatience && !k.known.Load():
			return fmt.Errorf("no coordinator answers: %s", strings.Join(causes, "; "))
		case waited > firstPatience && k.noted.CompareAndSwap(false, true):
			k.note("waiting for a coordinator: %s", strings.Join(causes, "; "))
		}
		if !rpc.Pause(ctx, 50*time.Millisecond) {
			return context.Cause(ctx)
		}
	}
}

func (k *cluster) heard() {
	k.known.Store(true)
	k.answers.Add(1)
	k.noted.Store(false)
}

// attempt gives up on a coordinator as soon as another says that it leads: a frozen one would never say that it does not.
func (k *cluster) attempt(ctx context.Context, i int32, try func(context.Context, *grpc.ClientConn) error) error {
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	for other, conn := range k.conns {
		if int32(other) == i {
			continue
		}
		go func() {
			question := &healthpb.HealthCheckRequest{Service: services.CoordinatorService_ServiceDesc.ServiceName}
			for rpc.Pause(ctx, 500*time.Millisecond) {
				if answer, _ := healthpb.NewHealthClient(conn).Check(ctx, question); answer.GetStatus() == healthpb.HealthCheckResponse_SERVING {
					k.leader.Store(int32(other))
					cancel(errNewLeader)
				}
			}
		}()
	}
	err := try(ctx, k.conns[i])
	if err != nil && ctx.Err() != nil {
		return context.Cause(ctx)
	}
	return err
}

// ask is call for one unary method of the coordinator.
func ask[Request, Response any](ctx context.Context, k *cluster, request Request,
	method func(services.CoordinatorServiceClient, context.Context, Request, ...grpc.CallOption) (Response, error),
) (response Response, err error) {
	if k == nil {
		return response, errNoCluster
	}
	err = k.call(ctx, func(ctx context.Context, conn *grpc.ClientConn) (err error) {
		response, err = method(services.NewCoordinatorServiceClient(conn), ctx, request)
		return err
	})
	return response, err
}

// A refusal is a coordinator's last word. It reads as the bare message, and keeps its status for [status.Code].
type refusal struct{ cause error }

func (r refusal) Error() string { return status.Convert(r.cause).Message() }
func (r refusal) Unwrap() error { return r.cause }
