package connectomes

import (
	_ "embed"
	"encoding/csv"
	"slices"
	"strings"

	"github.com/connectome/connectome/internal/dataset"
)

//go:embed paper.csv
var paperTables string

// besidePaper is published, but for all the strategies only if they are the paper's four: purity depends on how many there are.
func (p *protocol) besidePaper(f finding) string {
	if f.Group == everyStrategy && !slices.Equal(strategyNames(p.spec), paperStrategies) {
		return ""
	}
	return published(p.spec.GetDataset().GetName(), f)
}

// published returns the paper's purity for the same cell as f, such as "0.78 ± 0.11", or "" if it has none.
func published(datasetName string, f finding) string {
	reader := csv.NewReader(strings.NewReader(paperTables))
	reader.Comment = '#'
	rows, _ := reader.ReadAll() // a test reads it
	column := slices.Index(rows[0], f.Method)
	for _, row := range rows[1:] {
		if column >= 0 && row[0] == dataset.Canonical(datasetName) && row[1] == f.Study && row[2] == f.Group {
			return row[column]
		}
	}
	return ""
}
