package job

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"maps"
	"runtime/debug"
	"slices"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/connectome/connectome/internal/store"
)

// A kind is a job's or a task's function, found by the type of its spec.
type kind[Env any] struct {
	version int
	result  proto.Message
	run     func(context.Context, Env, proto.Message) (proto.Message, error)
}

type kinds[Env any] map[protoreflect.FullName]kind[Env]

var (
	jobKinds  = kinds[Runner]{}
	taskKinds = kinds[store.Store]{}
)

func define[Env any, Spec, Result proto.Message](k kinds[Env], version int, run func(context.Context, Env, Spec) (Result, error)) {
	var spec Spec
	var result Result
	k[proto.MessageName(spec)] = kind[Env]{version, result, func(ctx context.Context, env Env, spec proto.Message) (proto.Message, error) {
		return run(ctx, env, spec.(Spec))
	}}
}

func (k kinds[Env]) run(ctx context.Context, env Env, spec proto.Message) (result proto.Message, err error) {
	found, ok := k[proto.MessageName(spec)]
	if !ok {
		return nil, fmt.Errorf("this version cannot run a %s", proto.MessageName(spec))
	}
	defer Recover(&err)
	return found.run(ctx, env, spec)
}

// Recover turns a panic into an error, when deferred. Each goroutine that a job starts needs it, to spare the coordinator.
func Recover(err *error) {
	if cause := recover(); cause != nil {
		*err = fmt.Errorf("panic: %v\n%s", cause, debug.Stack())
	}
}

// DefineJob makes run the job for specs of its type, and returns it.
func DefineJob[Spec, Result proto.Message](run func(context.Context, Runner, Spec) (Result, error)) func(context.Context, Runner, Spec) (Result, error) {
	define(jobKinds, 0, run)
	return run
}

// RunJob runs the job that spec describes. A panic becomes an error.
func RunJob(ctx context.Context, r Runner, spec proto.Message) (proto.Message, error) {
	return jobKinds.run(ctx, r, spec)
}

// IsJob reports whether spec describes a job.
func IsJob(spec proto.Message) bool {
	_, ok := jobKinds[proto.MessageName(spec)]
	return ok
}

// TaskKind runs tasks of one type.
type TaskKind[Spec, Result proto.Message] struct{}

// DefineTask makes run the task for specs of its type. The version must rise whenever a result changes, by even a bit.
// Results travel in messages and are recorded, so anything over a few kilobytes belongs in a blob.
func DefineTask[Spec, Result proto.Message](version int, run func(context.Context, store.Store, Spec) (Result, error)) TaskKind[Spec, Result] {
	define(taskKinds, version, run)
	return TaskKind[Spec, Result]{}
}

// Run is [Runner.Run] with types.
func (TaskKind[Spec, Result]) Run(ctx context.Context, r Runner, stage string, tasks []Task[Spec]) ([]Result, error) {
	untyped := make([]Task[proto.Message], len(tasks))
	for i, t := range tasks {
		untyped[i] = Task[proto.Message]{t.Name, t.Spec, t.Memory}
	}
	messages, err := r.Run(ctx, stage, untyped)
	if err != nil {
		return nil, err
	}
	results := make([]Result, len(messages))
	for i, m := range messages {
		results[i] = m.(Result)
	}
	return results, nil
}

// RunTask runs the task that spec describes, on the calling goroutine. A panic becomes an error.
func RunTask(ctx context.Context, blobs store.Store, spec proto.Message) (proto.Message, error) {
	return taskKinds.run(ctx, blobs, spec)
}

// DecodeResult parses the encoded result of the task that spec describes.
func DecodeResult(spec proto.Message, encoded []byte) (proto.Message, error) {
	result := taskKinds[proto.MessageName(spec)].result.ProtoReflect().Type().New().Interface()
	return result, proto.Unmarshal(encoded, result)
}

// Encode returns the bytes of a spec or a result. Equal messages give equal bytes.
func Encode(m proto.Message) ([]byte, error) {
	return proto.MarshalOptions{Deterministic: true}.Marshal(m)
}

// Digest names the result of a task: it covers the spec, the algorithm's version and the numeric class.
func Digest(spec proto.Message, class string) (string, error) {
	encoded, err := Encode(spec)
	name := proto.MessageName(spec)
	sum := sha256.Sum256(append(fmt.Appendf(nil, "%s %d %s\n", name, taskKinds[name].version, class), encoded...))
	return hex.EncodeToString(sum[:]), err
}

// Version returns a fingerprint of every task kind and its version, and the numeric class. Processes that share it can share tasks.
func Version(class string) string {
	var text []byte
	for _, name := range slices.Sorted(maps.Keys(taskKinds)) {
		text = fmt.Appendf(text, "%s %d\n", name, taskKinds[name].version)
	}
	sum := sha256.Sum256(text)
	return hex.EncodeToString(sum[:6]) + "/" + class
}
