// Package rpc sets up both ends of the cluster's gRPC links alike: mutual TLS, roles, keep-alives and limits.
package rpc

import (
	"context"
	"crypto/tls"
	"math"
	"strings"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/grpc/backoff"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/credentials"
	"google.golang.org/grpc/keepalive"
	"google.golang.org/grpc/peer"
	"google.golang.org/grpc/status"

	"github.com/connectome/connectome/internal/certs"
)

// A link that has been silent for pingAfter is probed, and closed if pingTimeout brings no answer.
const (
	pingAfter   = 10 * time.Second // the least that gRPC allows a client
	pingTimeout = 20 * time.Second
)

const (
	bufferSize = 256 << 10
	// window is how much a sender may be ahead. gRPC's own starts at 64 KiB, and grows by pings that follow the data.
	window = 4 << 20
)

// Reconnect is how soon a broken link is tried again. gRPC's own delay grows to two minutes.
var Reconnect = grpc.WithConnectParams(grpc.ConnectParams{
	Backoff:           backoff.Config{BaseDelay: 50 * time.Millisecond, Multiplier: 1.6, Jitter: 0.2, MaxDelay: time.Second},
	MinConnectTimeout: 10 * time.Second,
})

// Pings lets clients send the keep-alives that [Dial] asks for.
var Pings = grpc.KeepaliveEnforcementPolicy(keepalive.EnforcementPolicy{MinTime: pingAfter / 2})

// Dial returns a link to address. It connects when first used.
func Dial(address string, config *tls.Config) (*grpc.ClientConn, error) {
	if err := CheckAddress(address); err != nil {
		return nil, err
	}
	return grpc.NewClient("passthrough:///"+address,
		grpc.WithTransportCredentials(gatheredTLS{credentials.NewTLS(config)}),
		grpc.WithKeepaliveParams(keepalive.ClientParameters{Time: pingAfter, Timeout: pingTimeout}),
		grpc.WithDefaultCallOptions(grpc.MaxCallRecvMsgSize(math.MaxInt32), grpc.ForceCodecV2(newCodec())),
		grpc.WithWriteBufferSize(bufferSize), grpc.WithStaticStreamWindowSize(window), grpc.WithStaticConnWindowSize(2*window),
		grpc.WithNoProxy(), // a site's web proxy does not lead to its compute nodes
		Reconnect,
	)
}

// NewServer returns a server that asks admit before each call, and receives messages of up to maxMessage bytes.
func NewServer(config *tls.Config, maxMessage int, admit func(ctx context.Context, service string) error) *grpc.Server {
	check := func(ctx context.Context, method string) error {
		service, _, _ := strings.Cut(strings.TrimPrefix(method, "/"), "/")
		return admit(ctx, service)
	}
	return grpc.NewServer(
		grpc.Creds(gatheredTLS{credentials.NewTLS(config)}), grpc.ForceServerCodecV2(newCodec()),
		grpc.KeepaliveParams(keepalive.ServerParameters{Time: pingAfter, Timeout: pingTimeout}), Pings,
		grpc.ConnectionTimeout(pingTimeout), grpc.MaxRecvMsgSize(maxMessage), grpc.MaxConcurrentStreams(1024),
		grpc.WriteBufferSize(bufferSize), grpc.StaticStreamWindowSize(window), grpc.StaticConnWindowSize(2*window),
		grpc.UnaryInterceptor(func(ctx context.Context, request any, info *grpc.UnaryServerInfo, handle grpc.UnaryHandler) (any, error) {
			if err := check(ctx, info.FullMethod); err != nil {
				return nil, err
			}
			return handle(ctx, request)
		}),
		grpc.StreamInterceptor(func(server any, stream grpc.ServerStream, info *grpc.StreamServerInfo, handle grpc.StreamHandler) error {
			if err := check(stream.Context(), info.FullMethod); err != nil {
				return err
			}
			return handle(server, stream)
		}),
	)
}

// RequireRole refuses a call from a peer that has none of the roles.
func RequireRole(ctx context.Context, roles ...certs.Role) error {
	caller, _ := peer.FromContext(ctx)
	if err := certs.CheckRole(caller.AuthInfo.(credentials.TLSInfo).State.PeerCertificates[0], roles...); err != nil {
		return status.Error(codes.PermissionDenied, err.Error())
	}
	return nil
}

// Pause waits for d, and reports whether ctx lasted.
func Pause(ctx context.Context, d time.Duration) bool {
	select {
	case <-ctx.Done():
		return false
	case <-time.After(d):
		return true
	}
}
