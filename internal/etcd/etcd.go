// Package etcd is how coordinators and workers use etcd: connecting, retrying, holding a key and following a prefix.
//
// Every call has a deadline and is then tried on the next member, because a frozen member answers nothing and closes nothing.
package etcd

import (
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/hashicorp/go-hclog"
	"go.etcd.io/etcd/api/v3/v3rpc/rpctypes"
	clientv3 "go.etcd.io/etcd/client/v3"
	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"github.com/connectome/connectome/internal/certs"
	"github.com/connectome/connectome/internal/logging"
	"github.com/connectome/connectome/internal/rpc"
)

// DefaultLease is how long a silent process stays registered.
const DefaultLease = 10 * time.Second

// Workers is the folder of keys in which each worker registers under its address.
const Workers = "workers/"

// Config says how to reach etcd.
type Config struct {
	// Endpoints are HOST:PORT or https://HOST:PORT.
	Endpoints []string
	// Prefix starts every key, so that clusters can share an etcd. The default is /connectome.
	Prefix string
	// Lease replaces [DefaultLease].
	Lease time.Duration

	// CA is the authority of a site's own etcd, whose members are then verified by host name. Cert and Key, and User
	// and Password, are what that etcd asks of its clients.
	CA, Cert, Key  string
	User, Password string
}

// Client is a link to etcd.
type Client struct {
	*clientv3.Client
	members []string
	prefix  string
	lease   time.Duration
	log     hclog.Logger
}

// Wrap returns a client that uses inner, with the prefix and the lease of config.
func Wrap(inner *clientv3.Client, config Config, log hclog.Logger) *Client {
	prefix := strings.TrimSuffix(cmp.Or(config.Prefix, "/connectome"), "/") + "/"
	return &Client{inner, config.Endpoints, prefix, cmp.Or(config.Lease, DefaultLease), log.With("etcd", strings.Join(config.Endpoints, ","))}
}

// Connect returns a client, without waiting for etcd to answer.
func Connect(config Config, id *certs.Identity, log hclog.Logger) (*Client, error) {
	var endpoints []string
	for _, endpoint := range config.Endpoints {
		address := strings.TrimPrefix(endpoint, "https://")
		if strings.Contains(address, "://") {
			return nil, fmt.Errorf("%s: etcd must be reached over TLS, as HOST:PORT or https://HOST:PORT", endpoint)
		}
		if err := rpc.CheckAddress(address); err != nil {
			return nil, err
		}
		endpoints = append(endpoints, "https://"+address)
	}
	secured, err := config.tls(id)
	if err != nil {
		return nil, err
	}
	inner, err := clientv3.New(clientv3.Config{
		Endpoints: endpoints, TLS: secured, Username: config.User, Password: config.Password,
		DialTimeout: 10 * time.Second, DialKeepAliveTime: 10 * time.Second, DialKeepAliveTimeout: 5 * time.Second,
		DialOptions: []grpc.DialOption{rpc.Reconnect, grpc.WithNoProxy(), grpc.WithChainUnaryInterceptor(failFast)},
		// Retry does the retrying, and says why.
		MaxUnaryRetries: 1, Logger: logging.Zap(log.Named("etcd")),
	})
	if err != nil {
		return nil, fmt.Errorf("etcd at %s: %w", strings.Join(config.Endpoints, ","), err)
	}
	return Wrap(inner, config, log), nil
}

// failFast makes a call tell why no member can be reached, where etcd's client would wait out the deadline in silence.
func failFast(ctx context.Context, method string, request, reply any, conn *grpc.ClientConn, invoke grpc.UnaryInvoker, options ...grpc.CallOption) error {
	return invoke(ctx, method, request, reply, conn, append(slices.Clip(options), grpc.WaitForReady(false))...)
}

func (c Config) tls(id *certs.Identity) (*tls.Config, error) {
	if c.CA == "" {
		return id.ClientConfig(certs.Etcd, certs.Coordinator), nil // a coordinator may embed etcd
	}
	pool, err := certs.Pool(c.CA)
	if err != nil || c.Cert == "" {
		return &tls.Config{RootCAs: pool}, err
	}
	pair, err := tls.LoadX509KeyPair(c.Cert, c.Key)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", c.Cert, err)
	}
	return &tls.Config{RootCAs: pool, Certificates: []tls.Certificate{pair}}, nil
}

// TTL returns how long this process may be silent before etcd drops its key.
func (c *Client) TTL() time.Duration { return c.lease }

// Key returns the full key, or prefix, for name.
func (c *Client) Key(name string) string { return c.prefix + name }

// Retry calls attempt, which must be safe to repeat, until it gets an answer from etcd or ctx ends.
func (c *Client) Retry(ctx context.Context, attempt func(context.Context) error) error {
	complainAt := time.Now().Add(3 * time.Second)
	for patience := c.lease / 5; ; patience = min(patience*3/2, 30*time.Second) {
		limited, cancel := context.WithTimeout(ctx, patience)
		err := attempt(limited)
		late := limited.Err() != nil
		cancel()
		switch {
		case err == nil:
			return nil
		case !late && !passing(err):
			return fmt.Errorf("etcd: %w", err)
		case !rpc.Pause(ctx, 100*time.Millisecond):
			return context.Cause(ctx)
		case !late: // only a call that ran out of time needs more of it
			patience = c.lease / 5
		}
		if time.Now().After(complainAt) {
			c.log.Warn("waiting for etcd", "error", err)
			complainAt = time.Now().Add(time.Minute)
		}
	}
}

func passing(err error) bool {
	code := status.Code(err)
	if known, ok := errors.AsType[rpctypes.EtcdError](err); ok {
		code = known.Code()
	}
	return code == codes.Unavailable || code == codes.DeadlineExceeded || code == codes.Canceled ||
		errors.Is(err, context.DeadlineExceeded) || errors.Is(err, rpctypes.ErrTooManyRequests) ||
		// etcd's client has fetched a new token by now.
		errors.Is(err, rpctypes.ErrInvalidAuthToken) || errors.Is(err, rpctypes.ErrAuthOldRevision) ||
		errors.Is(err, errAwaitingSpace) ||
		// A member says this, with no code, while it hands over the lead.
		rpctypes.ErrorDesc(err) == "raft proposal dropped"
}

// Do is etcd's Do, retried.
func (c *Client) Do(ctx context.Context, op clientv3.Op) (response clientv3.OpResponse, err error) {
	err = c.Retry(ctx, func(ctx context.Context) (err error) {
		response, err = c.Client.Do(ctx, op)
		return err
	})
	return response, err
}
