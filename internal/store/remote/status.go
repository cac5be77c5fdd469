package remote

import (
	"errors"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"github.com/connectome/connectome/internal/store"
)

var causes = map[codes.Code]error{
	codes.DataLoss:          store.ErrLost,
	codes.Unavailable:       store.ErrUnreachable,
	codes.ResourceExhausted: store.ErrFull,
}

// Status gives a store's error the code that tells its cause to the other side.
func Status(err error) error {
	for code, cause := range causes {
		if errors.Is(err, cause) {
			return status.Error(code, err.Error())
		}
	}
	return err
}

// A callError is a failed call: it has its status, and wraps the cause that its code stands for.
type callError struct{ status *status.Status }

func fromStatus(err error) error {
	if s, ok := status.FromError(err); ok && err != nil {
		return callError{s}
	}
	return err
}

func (e callError) Error() string              { return e.status.Message() }
func (e callError) Unwrap() error              { return causes[e.status.Code()] }
func (e callError) GRPCStatus() *status.Status { return e.status }
