package cli

import (
	"encoding/json"
	"fmt"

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
