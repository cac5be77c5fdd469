// Package logging leads the logs of gRPC and etcd into hclog.
package logging

import (
	"maps"
	"slices"

	"github.com/hashicorp/go-hclog"
	"go.uber.org/zap"
	"go.uber.org/zap/zapcore"
	"go.uber.org/zap/zapgrpc"
	"google.golang.org/grpc/grpclog"
)

// CaptureGRPC sends gRPC's logs to log, for the whole process. Call it before any use of gRPC.
func CaptureGRPC(log hclog.Logger) { grpclog.SetLoggerV2(zapgrpc.NewLogger(Zap(log.Named("grpc")))) }

// Zap returns a logger for a library. Only what ends the process is logged as an error. Other complaints become debugging,
// since they tell of retries and timings, and the failures that matter reach the caller.
func Zap(log hclog.Logger) *zap.Logger { return zap.New(core{log}) }

type core struct{ log hclog.Logger }

func levelOf(level zapcore.Level) hclog.Level {
	switch {
	case level > zapcore.ErrorLevel:
		return hclog.Error
	case level >= zapcore.WarnLevel:
		return hclog.Debug
	default:
		return hclog.Trace
	}
}

func (c core) Enabled(level zapcore.Level) bool { return levelOf(level) >= c.log.GetLevel() }

func (c core) With(fields []zapcore.Field) zapcore.Core { return core{c.log.With(pairs(fields)...)} }

func (c core) Check(entry zapcore.Entry, checked *zapcore.CheckedEntry) *zapcore.CheckedEntry {
	if c.Enabled(entry.Level) {
		return checked.AddCore(entry, c)
	}
	return checked
}

func (c core) Write(entry zapcore.Entry, fields []zapcore.Field) error {
	c.log.Log(levelOf(entry.Level), entry.Message, pairs(fields)...)
	return nil
}

func (core) Sync() error { return nil }

func pairs(fields []zapcore.Field) (keysAndValues []any) {
	encoder := zapcore.NewMapObjectEncoder()
	for _, field := range fields {
		field.AddTo(encoder)
	}
	for _, key := range slices.Sorted(maps.Keys(encoder.Fields)) {
		keysAndValues = append(keysAndValues, key, encoder.Fields[key])
	}
	return keysAndValues
}
