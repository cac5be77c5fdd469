package files

import (
	"fmt"
	"io"
	"strings"

	"github.com/connectome/connectome/internal/motif"
	pb "github.com/connectome/connectome/proto/connectome/v1"
)

// WriteFANMOD writes a census in the layout of FANMOD's CSV files, with the scores under FANMOD's null model.
func WriteFANMOD(w io.Writer, c *pb.MotifCensus) error {
	kind, algorithm, verb := "Directed", "enumeration", "enumerated"
	if c.GetUndirected() {
		kind = "Undirected"
	}
	if c.GetSample() < 1 {
		algorithm, verb = "sampling", fmt.Sprintf("estimated from a sample of %g", c.GetSample())
	}
	text := fmt.Appendf(nil, "connectome subgraph %s\n\nNetwork type: %s\nNumber of nodes: %d\nNumber of edges: %d\n\nAlgorithm: %s\nSubgraph size: %d\n\n",
		algorithm, kind, c.GetNodes(), c.GetEdges(), algorithm, c.GetSize())
	text = fmt.Appendf(text, "%d subgraphs were %s in the original network.\n", c.GetTotal(), verb)
	columns, sources := "ID,Adj-Matrix,Frequency", ",,[Original]"
	if e := c.GetFanmod(); e != nil {
		text = fmt.Appendf(text, "Generated %d random networks with %d exchanges per edge.\n", e.GetNetworks(), e.GetSweeps())
		text = fmt.Appendf(text, "%.0f subgraphs were %s in the random networks.\n", e.GetSubgraphs()/c.GetSample(), verb)
		text = fmt.Appendf(text, "For the random networks: %d tries were made, %d were successful.\n", e.GetSwapsTried(), e.GetSwapsMade())
		columns, sources = columns+",Mean-Freq,Standard-Dev,Z-Score,p-Value", sources+",[Random],[Random]"
	}
	text = fmt.Appendf(text, "\n\nResult overview:\n\n%s\n%s\n\n", columns, sources)
	size := int(c.GetSize())
	for _, class := range c.GetClasses() {
		matrix := strings.ToUpper(class.GetMatrix())
		text = fmt.Appendf(text, "%d,%s,%.5g%%", class.GetId(), matrix[:size], 100*class.GetConcentration())
		if s := class.GetFanmod(); s != nil {
			z := "undefined"
			if s.Z != nil {
				z = fmt.Sprintf("%.5g", s.GetZ())
			}
			text = fmt.Appendf(text, ",%.5g%%,%.5g,%s,%.5g", 100*s.GetMean(), s.GetStd(), z, s.GetP())
		}
		for row := 1; row < size; row++ {
			text = fmt.Appendf(text, "\n,%s", matrix[row*size:][:size])
		}
		text = append(text, "\n\n"...)
	}
	_, err := w.Write(text)
	return err
}

// WriteEdges writes g as FANMOD's input.
func WriteEdges(w io.Writer, g motif.Graph) error {
	var text []byte
	for _, e := range g.Edges {
		if text = fmt.Appendf(text, "%d %d ", e.From, e.To); len(g.NodeColours) > 0 {
			text = fmt.Appendf(text, "%d %d ", g.NodeColours[e.From], g.NodeColours[e.To])
		}
		text = fmt.Appendln(text, e.Colour)
	}
	_, err := w.Write(text)
	return err
}
