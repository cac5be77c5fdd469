package cli

import (
	"context"
	"fmt"
	"strconv"

	"github.com/dustin/go-humanize"

	"github.com/connectome/connectome/client"
	"github.com/connectome/connectome/internal/arrayio"
	"github.com/connectome/connectome/internal/table"
	pb "github.com/connectome/connectome/proto/connectome/v1"
)

type inspectCommand struct {
	inputFlags
	JSON   bool     `help:"Print one JSON object instead of tables."`
	Memory byteSize `group:"Input" help:"Memory to read the files in, such as 4GiB (default: three quarters of the machine's)." placeholder:"SIZE"`
}

func (*inspectCommand) Help() string {
	return `A container is listed key by key, and a folder file by file. The files are read on this machine, and nothing is uploaded.

Examples:

    connectome inspect activations.safetensors
    connectome inspect bold.mat:tc --activations --transpose
    connectome inspect matrices/ --json`
}

func (c *inspectCommand) Run(ctx context.Context, con *console) error {
	here := computeFlags{Memory: c.Memory}
	found, err := compute(&here, con, func(cl *client.Client) (*client.Inspection, error) { return cl.Inspect(ctx, c.inputs()) })
	if err != nil {
		return err
	}
	tables := []*pb.Table{inspectionFacts(found)}
	if len(found.Parts) > 0 {
		parts := table.New("", "name", "kind", "shape", "type", "dead", "missing", "gaps", "asymmetry", "memory")
		addInspectedParts(parts, found)
		tables = append([]*pb.Table{parts}, tables...)
	}
	return con.print(c.JSON, found, tables...)
}

func addInspectedParts(t *pb.Table, found *client.Inspection) {
	for _, p := range found.Parts {
		switch {
		case p.Kind == "container":
		case p.Type == "":
			table.Add(t, p.Name, "unreadable")
		case p.Memory == 0:
			table.Add(t, p.Name, p.Kind, arrayio.FormatShape(p.Shape), p.Type, "-", "-", "-", "-", "-")
		default:
			table.Add(t, p.Name, p.Kind, arrayio.FormatShape(p.Shape), p.Type, len(p.Dead), len(p.Missing), p.Gaps, fmt.Sprintf("%.3g", p.Asymmetry), humanize.IBytes(uint64(p.Memory)))
		}
		addInspectedParts(t, p)
	}
}

func inspectionFacts(found *client.Inspection) *pb.Table {
	t := table.New(found.Name)
	add := func(name string, known bool, format string, args ...any) {
		if known {
			table.Add(t, name, fmt.Sprintf(format, args...))
		}
	}
	read := found.Memory > 0
	single := read && len(found.Parts) == 0
	add("format", found.Format != "", "%s", found.Format)
	add("shape", found.Type != "", "%s", arrayio.FormatShape(found.Shape))
	add("type", found.Type != "", "%s", found.Type)
	add("read as", found.Kind == "activations", "%d samples x %d neurons", found.Samples, found.Nodes)
	add("read as", found.Kind == "graph" || found.Kind == "edge list", "a graph of %d nodes", found.Nodes)
	add("triangle", found.Triangle != "", "only the %s one is filled, and stands for both", found.Triangle)
	add("members", found.Members > 1, "%d", found.Members)
	add("names", len(found.Names) > 0, "%s", arrayio.List(found.Names, 8))
	add("values", read, "%.6g to %.6g, %d negative", found.Min, found.Max, found.Negatives)
	add("dead nodes", single && found.Kind != "array", "%s", inspectedNodes(found, found.Dead))
	add("constant columns", single && found.Kind == "array", "%s", inspectedNodes(found, found.Dead))
	add("missing nodes", len(found.Missing) > 0, "%s; --drop-missing drops them", inspectedNodes(found, found.Missing))
	add("gaps", read, "%d%s", found.Gaps, inspectedCell(", the first", found.FirstGap))
	add("asymmetry", found.Kind == "graph" || found.Asymmetry > 0, "%.3g%s", found.Asymmetry, inspectedCell(",", found.WorstPair))
	add("memory", read, "%s", humanize.IBytes(uint64(found.Memory)))
	add("problem", found.Problem != "", "%s", found.Problem)
	return t
}

func inspectedNodes(found *client.Inspection, nodes []int) string {
	if len(nodes) == 0 {
		return "0"
	}
	names := make([]string, len(nodes))
	for i, node := range nodes {
		if names[i] = strconv.Itoa(node); len(found.Names) > 0 {
			names[i] = found.Names[node]
		}
	}
	return fmt.Sprintf("%d (%s)", len(nodes), arrayio.List(names, 20))
}

func inspectedCell(lead string, cell *client.Cell) string {
	if cell == nil {
		return ""
	}
	return fmt.Sprintf("%s in row %d, column %d", lead, cell.Row, cell.Column)
}
