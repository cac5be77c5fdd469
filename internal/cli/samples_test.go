package cli

import (
	"encoding/binary"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/connectome/connectome/internal/arrayio"
	"github.com/connectome/connectome/internal/raw"
	"github.com/connectome/connectome/internal/seed"
)

var repository, _ = filepath.Abs("../..")

// runOnSampleFiles runs each script in a folder of small files, with the names and layouts that the manual uses.
func runOnSampleFiles(t *testing.T, scripts map[string]string) {
	t.Helper()
	dir := t.TempDir()
	for name, script := range scripts {
		if err := os.WriteFile(filepath.Join(dir, name+".txtar"), []byte(script), 0o666); err != nil {
			t.Fatal(err)
		}
	}
	s := &samples{dir: t.TempDir(), rng: seed.Rand(1)}
	s.graphs()
	s.scans()
	s.models()
	s.experiments()
	if s.err != nil {
		t.Fatal(s.err)
	}
	testscript.Run(t, testscript.Params{Dir: dir, Setup: func(env *testscript.Env) error {
		env.Setenv("REPOSITORY", repository)
		env.Setenv("CI", os.Getenv("CI"))
		return errors.Join(isolate(env), os.CopyFS(env.WorkDir, os.DirFS(s.dir)))
	}})
}

type samples struct {
	dir string
	rng *rand.Rand
	err error
}

func (s *samples) path(name string) string {
	path := filepath.Join(s.dir, name)
	s.err = errors.Join(s.err, os.MkdirAll(filepath.Dir(path), 0o777))
	return path
}

func (s *samples) write(name string, data []byte) {
	s.err = errors.Join(os.WriteFile(s.path(name), data, 0o666), s.err)
}

func (s *samples) save(name string, arrays ...arrayio.Output) {
	s.err = errors.Join(arrayio.Save(s.path(name), arrays...), s.err)
}

func (s *samples) uniform(n int) []float32 {
	values := make([]float32, n)
	for i := range values {
		values[i] = s.rng.Float32()
	}
	return values
}

func (s *samples) matrix(key string, rows, columns int) arrayio.Output {
	return arrayio.Slice(key, s.uniform(rows*columns), rows, columns)
}

func (s *samples) graph(name string, nodes int) {
	weights := s.uniform(nodes * nodes)
	for at := range weights {
		weights[at] = weights[at%nodes*nodes+at/nodes]
	}
	s.save(name, arrayio.Slice("graph", weights, nodes, nodes))
}

func (s *samples) series(name, separator string) {
	text := fmt.Appendf(nil, "a%[1]sb%[1]sc%[1]sd\n", separator)
	for range 100 {
		text = fmt.Appendf(text, "%.3f%[5]s%.3[2]f%[5]s%.3[3]f%[5]s%.3[4]f\n", s.rng.Float64(), s.rng.Float64(), s.rng.Float64(), s.rng.Float64(), separator)
	}
	s.write(name, text)
}

func cycle(n, period int) []int64 {
	labels := make([]int64, n)
	for i := range labels {
		labels[i] = int64(i % period)
	}
	return labels
}

func (s *samples) graphs() {
	for name, nodes := range map[string]int{"a.npy": 8, "b.npy": 8, "connectome.npy": 8, "small.npy": 5, "large.npy": 9} {
		s.graph(name, nodes)
	}
	s.write("distances.csv", []byte("0,1,2\n1,0,3\n2,3,0\n"))
	s.write("graph.txt", []byte("0 1\n0 2\n1 3\n2 3\n3 4\n4 5\n5 0\n2 5\n"))
}

func (s *samples) scans() {
	participants, scans := []byte("participant_id\tgroup\tsite\tgenotype\n"), []byte("scan\tsubject\tsession\n")
	for number := range 8 {
		subject := fmt.Sprintf("sub-%02d", number+1)
		participants = fmt.Appendf(participants, "%s\t%s\t%c\t%c\n", subject, []string{"control", "patient"}[number%2], 'A'+number/4, 'a'+number/2)
		for _, folder := range []string{"subjects", "graphs", "matrices", "controls"} {
			s.graph(folder+"/"+subject+".npy", 8)
		}
		for session := 1; session <= 2; session++ {
			scan := fmt.Sprintf("%s_ses-%d", subject, session)
			scans = fmt.Appendf(scans, "%s\t%s\t%d\n", scan, subject, session)
			s.series("bold/"+scan+"_timeseries.tsv", "\t")
			s.graph("scans/"+scan+".npy", 8)
		}
	}
	s.write("participants.tsv", participants)
	s.write("scans.tsv", scans)
	s.series("bold.csv", ",")

	// A MAT file with one matrix of singles, tc. Each element starts with its type and its size.
	const regions, volumes, size = 4, 50, 4 * 4 * 50
	mat, _ := binary.Append(fmt.Appendf(nil, "%-124s\x00\x01IM", "MATLAB 5.0 MAT-file"), binary.LittleEndian, []uint32{
		14, 56 + size, 6, 8, 7, 0, 5, 8, regions, volumes, 1, 2, 't' | 'c'<<8, 0, 7, size,
	})
	s.write("bold.mat", append(mat, raw.Bytes(s.uniform(regions*volumes))...))
}

func (s *samples) models() {
	table := []byte("id,strategy\n")
	for i := range 10 {
		strategy := []string{"vanilla", "l2"}[i%2]
		table = fmt.Appendf(table, "%s-%d,%[1]s\n", strategy, i/2)
		s.save(fmt.Sprintf("models/%s-%d.safetensors", strategy, i/2),
			s.matrix("hidden1", 200, 8), s.matrix("hidden2", 200, 8), arrayio.Slice("labels", cycle(200, 10)))
	}
	s.write("models.csv", table)
	for _, name := range []string{"a", "b", "activations", "nets/a", "nets/b"} {
		s.save(name+".safetensors", s.matrix("fc1", 30, 6), s.matrix("fc2", 30, 4))
	}
	s.save("model.safetensors", s.matrix("0.weight", 12, 20), s.matrix("2.weight", 5, 12))
}

func (s *samples) experiments() {
	s.err = errors.Join(s.err, os.CopyFS(s.path("examples"), os.DirFS(filepath.Join(repository, "examples"))))
	s.write("experiment.yaml", []byte("kind: connectomes\ndataset: mnist\nexport: connectomes\n"))
	s.write("sweep.yaml", []byte("kind: motifs\nsweep: {seed: [1, 2]}\n"))
	s.save("images.npz", arrayio.Slice("x", s.uniform(120*8*8), 120, 1, 8, 8), arrayio.Slice("y", cycle(120, 2)))
	s.save("session.npz", s.matrix("thalamus", 400, 3), s.matrix("cortex", 400, 2))
}
