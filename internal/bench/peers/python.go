package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"slices"
	"strings"
)

// An interpreter is a running serve.py.
type interpreter struct {
	process *exec.Cmd
	calls   io.WriteCloser
	answers *json.Decoder
}

// rival calls "module.function" of this folder's Python files, which may use that many threads, and returns its result.
// Arguments and results are JSON values. The function starts in the area's folder, and times itself.
func rival[Result any](b *bench, threads int, function string, args ...any) (result Result) {
	i := b.interpreters[threads]
	if i == nil {
		i = b.startPython(threads)
		b.interpreters[threads] = i
	}
	check(json.NewEncoder(i.calls).Encode(append([]any{function}, args...)))
	if err := i.answers.Decode(&result); err != nil {
		panic(fmt.Errorf("%s: %w", function, err))
	}
	return result
}

func (b *bench) startPython(threads int) *interpreter {
	cmd := exec.Command(b.python, "serve.py", b.dir)
	// OPENBLAS_CORETYPE and its like can hold the rivals to an older, slower kernel.
	cmd.Env = slices.DeleteFunc(os.Environ(), func(setting string) bool { return strings.HasPrefix(setting, "OPENBLAS_") })
	for _, library := range []string{"OMP", "OPENBLAS", "NUMBA"} {
		cmd.Env = append(cmd.Env, fmt.Sprintf("%s_NUM_THREADS=%d", library, threads))
	}
	cmd.Stderr = os.Stderr
	i := &interpreter{cmd, must(cmd.StdinPipe()), json.NewDecoder(must(cmd.StdoutPipe()))}
	check(cmd.Start())
	return i
}

func (i *interpreter) close() error { return errors.Join(i.calls.Close(), i.process.Wait()) }
