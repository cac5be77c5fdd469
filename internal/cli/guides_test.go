package cli

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/connectome/connectome/internal/arrayio"
	"github.com/connectome/connectome/internal/seed"
)

func readDoc(t *testing.T, path string) string {
	t.Helper()
	text, err := os.ReadFile(filepath.Join("..", "..", path))
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

// TestGuides runs the commands that the guides show, on small files with the names and layout of the guides' own.
func TestGuides(t *testing.T) {
	scripts := map[string]string{}
	for _, page := range []string{"commands", "guide-fmri", "guide-pytorch"} {
		commands := regexp.MustCompile(`(?m)^connectome .*`).FindAllString(readDoc(t, "docs/"+page+".md"), -1)
		scripts[page] = "exec " + strings.Join(commands, "\nstdout .\nexec ") + "\nstdout .\n"
	}
	runOnGuideFiles(t, scripts)
}

func runOnGuideFiles(t *testing.T, scripts map[string]string) {
	t.Helper()
	dir := t.TempDir()
	for name, script := range scripts {
		if err := os.WriteFile(filepath.Join(dir, name+".txtar"), []byte(script), 0o666); err != nil {
			t.Fatal(err)
		}
	}
	testscript.Run(t, testscript.Params{Dir: dir, Setup: func(env *testscript.Env) error {
		return errors.Join(isolate(env), writeModels(env.WorkDir), writeScans(env.WorkDir))
	}})
}

func TestGuideShowsTheHookThatRuns(t *testing.T) {
	_, rest, _ := strings.Cut(readDoc(t, "docs/guide-pytorch.md"), "```python\n")
	if hook, _, _ := strings.Cut(rest, "```"); hook == "" || !strings.Contains(readDoc(t, "examples/guides/pytorch.py"), hook) {
		t.Errorf("examples/guides/pytorch.py does not hold:\n%s", hook)
	}
}

func writeModels(dir string) error {
	const samples, neurons = 200, 8
	rng, labels, table := seed.Rand(1), make([]int64, samples), []byte("id,strategy\n")
	for i := range labels {
		labels[i] = int64(i % 10)
	}
	layer := func(key string) arrayio.Output {
		values := make([]float32, samples*neurons)
		for i := range values {
			values[i] = rng.Float32()
		}
		return arrayio.Slice(key, values, samples, neurons)
	}
	err := os.Mkdir(filepath.Join(dir, "models"), 0o777)
	for i := range 6 {
		strategy := []string{"vanilla", "l2"}[i%2]
		table = fmt.Appendf(table, "%s-%d,%[1]s\n", strategy, i/2)
		path := filepath.Join(dir, "models", fmt.Sprintf("%s-%d.safetensors", strategy, i/2))
		err = errors.Join(err, arrayio.Save(path, layer("hidden1"), layer("hidden2"), arrayio.Slice("labels", labels)))
	}
	return errors.Join(err, os.WriteFile(filepath.Join(dir, "models.csv"), table, 0o666))
}

func writeScans(dir string) error {
	rng := seed.Rand(2)
	files := map[string][]byte{"participants.tsv": []byte("participant_id\tgroup\tsite\n"), "scans.tsv": []byte("scan\tsubject\tsession\n")}
	add := func(name, format string, args ...any) { files[name] = fmt.Appendf(files[name], format, args...) }
	for number := range 8 {
		subject := fmt.Sprintf("sub-%02d", number+1)
		add("participants.tsv", "%s\t%s\t%c\n", subject, []string{"control", "patient"}[number%2], 'A'+number/4)
		for session := 1; session <= 2; session++ {
			add("scans.tsv", "%s_ses-%d\t%[1]s\t%[2]d\n", subject, session)
			name := fmt.Sprintf("bold/%s_ses-%d_timeseries.tsv", subject, session)
			add(name, "region1\tregion2\tregion3\tregion4\n")
			for range 100 {
				add(name, "%.3f\t%.3f\t%.3f\t%.3f\n", rng.Float64(), rng.Float64(), rng.Float64(), rng.Float64())
			}
		}
	}
	err := os.Mkdir(filepath.Join(dir, "bold"), 0o777)
	for name, text := range files {
		err = errors.Join(err, os.WriteFile(filepath.Join(dir, name), text, 0o666))
	}
	return err
}

// TestAnalysesAreTheSameOnACluster compares what each command prints and writes, byte for byte.
func TestAnalysesAreTheSameOnACluster(t *testing.T) {
	const scans, first = "bold --activations ", "bold/sub-01_ses-1_timeseries.tsv "
	var script []byte
	for _, command := range [][2]string{
		{"npz", "correlate " + first + "--measure partial --window 50"},
		{"npz", "topology " + first + "--activations --measure mutual-information --thresholds 0.1"},
		{"npz", "distance models:hidden1,hidden2 --activations --method wd"},
		{"npz", "barycenter models:hidden1,hidden2 --activations --method layers"},
		{"npy", "gradient " + first + "bold/sub-02_ses-1_timeseries.tsv --activations --measure spearman"},
		{"npz", "cluster " + scans + "-k 2-3 --trials 3 --mix 0.5 --labels participants.tsv:group"},
		{"npz", "cluster " + scans + "-k 4 --method balanced"},
		{"csv", "test " + scans + "--labels scans.tsv:session --paired --permutations 200"},
	} {
		script = fmt.Appendf(script, `exec connectome %[2]s --json -o local.%[1]s
cp stdout local.json
exec connectome up --workers 2 -- connectome %[2]s --json -o remote.%[1]s
cmp stdout local.json
cmp remote.%[1]s local.%[1]s
`, command[0], command[1])
	}
	runOnGuideFiles(t, map[string]string{"same": string(script)})
}
