package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/connectome/connectome/internal/kernel"
)

// spinning is how long OpenMP's threads keep their cores after a call, and a little more.
const spinning = 220 * time.Millisecond

// withoutAVX512 holds each rival library to AVX2, as on a processor that has no more.
var withoutAVX512 = []string{
	"OPENBLAS_CORETYPE=Haswell", "OPENBLAS_L2_SIZE=512", "NPY_DISABLE_CPU_FEATURES=X86_V4 AVX512_ICL AVX512_SPR",
	"ATEN_CPU_CAPABILITY=avx2", "ONEDNN_MAX_CPU_ISA=AVX2", "NUMBA_CPU_NAME=znver3", "NUMBA_CPU_FEATURES=",
}

// An interpreter is a running serve.py.
type interpreter struct {
	process *exec.Cmd
	calls   io.WriteCloser
	answers *json.Decoder
}

// rival calls "module.function" of this folder's Python files, which may use that many threads, and returns its result.
// Arguments and results are JSON values. The function starts in the working folder.
func rival[Result any](b *bench, threads int, function string, args ...any) Result {
	_, result := timeRival[Result](b, threads, function, args...)
	time.Sleep(spinning)
	return result
}

// timeRival also returns the function's time, as Python measures it.
func timeRival[Result any](b *bench, threads int, function string, args ...any) (float64, Result) {
	i := b.interpreters[threads]
	if i == nil {
		i = b.startPython(threads)
		b.interpreters[threads] = i
	}
	check(json.NewEncoder(i.calls).Encode(append([]any{function}, args...)))
	var answer struct {
		Seconds float64
		Result  Result
	}
	if err := i.answers.Decode(&answer); err != nil {
		panic(fmt.Errorf("%s: %w", function, err))
	}
	return answer.Seconds, answer.Result
}

func (b *bench) startPython(threads int) *interpreter {
	cmd := exec.Command(*python, filepath.Join(b.source, "serve.py"))
	// OPENBLAS_CORETYPE and its like can hold the rivals to an older, slower kernel.
	cmd.Env = slices.DeleteFunc(os.Environ(), func(setting string) bool { return strings.HasPrefix(setting, "OPENBLAS_") })
	if kernel.Active() == kernel.AVX2 {
		cmd.Env = append(cmd.Env, withoutAVX512...)
	}
	for _, library := range []string{"OMP", "OPENBLAS", "NUMBA"} {
		cmd.Env = append(cmd.Env, fmt.Sprintf("%s_NUM_THREADS=%d", library, threads))
	}
	cmd.Stderr = os.Stderr
	i := &interpreter{cmd, must(cmd.StdinPipe()), json.NewDecoder(must(cmd.StdoutPipe()))}
	check(cmd.Start())
	return i
}

func (i *interpreter) close() error { return errors.Join(i.calls.Close(), i.process.Wait()) }
