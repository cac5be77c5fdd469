package cli

import (
	"fmt"
	"testing"
)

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
	runOnSampleFiles(t, map[string]string{"same": string(script)})
}
