package cli

import (
	"encoding/json"
	"fmt"
	"strconv"

	"github.com/connectome/connectome/client"
	"github.com/connectome/connectome/internal/table"
	pb "github.com/connectome/connectome/proto/connectome/v1"
)

// print writes a command's result: value if JSON was asked for, or else the tables.
func (con *console) print(asJSON bool, value any, tables ...*pb.Table) error {
	if asJSON {
		encoder := json.NewEncoder(con.out)
		encoder.SetEscapeHTML(false)
		return encoder.Encode(value)
	}
	for i, t := range tables {
		if i > 0 {
			fmt.Fprintln(con.out)
		}
		if err := table.WriteText(con.out, t); err != nil {
			return err
		}
	}
	return nil
}

// short keeps the digits that a person reads. JSON and files have them all.
func short(v float64) string { return strconv.FormatFloat(v, 'g', 7, 64) }

func summaryTable(title string) *pb.Table { return table.New(title, "", "count", "sum", "min", "max") }

func addSummary(t *pb.Table, name string, s client.Summary) {
	table.Add(t, name, s.Count, strconv.FormatFloat(s.Sum, 'g', 12, 64), short(s.Min), short(s.Max))
}
