package startup

import (
	"runtime"
	"runtime/metrics"
	"testing"
	"time"
)

func read(name string) uint64 {
	samples := []metrics.Sample{{Name: name}}
	metrics.Read(samples)
	return samples[0].Value.Uint64()
}

func TestOnlyTheFirstCollectionIsPutOff(t *testing.T) {
	const percent, cycles = "/gc/gogc:percent", "/gc/cycles/total:gc-cycles"
	if read(percent) != 100 {
		t.Skip("GOGC is set")
	}
	Postpone()
	before := read(cycles)
	Keep(100 << 20)
	kept := make([]byte, 100<<20)
	if goal := read("/gc/heap/goal:bytes"); goal < 120<<20 || read(cycles) != before {
		t.Errorf("the heap's goal is %d, after %d collections", goal, read(cycles)-before)
	}
	runtime.KeepAlive(kept)
	for deadline := time.Now().Add(time.Minute); read(percent) != 100 && time.Now().Before(deadline); {
		runtime.GC()
	}
	if Keep(2 << 20); read(percent) != 100 {
		t.Errorf("GOGC stays at %d", read(percent))
	}
}
