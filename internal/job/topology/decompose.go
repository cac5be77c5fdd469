package topology

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/connectome/connectome/internal/job"
	"github.com/connectome/connectome/internal/job/graphs"
	"github.com/connectome/connectome/internal/symmetry"
	pb "github.com/connectome/connectome/proto/connectome/v1"
)

// run carries out the plan. A stage that no member needs costs nothing.
func (p *plan) run(ctx context.Context, r job.Runner) error {
	stages := []func(context.Context, job.Runner) error{p.condense, p.standardise, p.sortTiles, p.sortLists, p.joinForests}
	if p.method == pb.Method_METHOD_ADJ {
		stages = stages[:1]
	}
	for _, stage := range stages {
		if err := stage(ctx, r); err != nil {
			return err
		}
	}
	return nil
}

func (p *plan) condense(ctx context.Context, r job.Runner) error {
	var b batch[*pb.CondenseTask, *pb.Condensed]
	for _, m := range p.members {
		if !m.condense {
			continue
		}
		b.add(m.name, &pb.CondenseTask{Graph: m.graph, Spill: p.spill}, graphs.Memory(m.graph), func(result *pb.Condensed) error {
			m.graph = &pb.Graph{Nodes: m.graph.GetNodes(), Source: &pb.Graph_Condensed{Condensed: result.GetWeights()}, Weights: pb.Weights_WEIGHTS_SIGNED}
			m.notes = append(m.notes, result.GetNotes())
			return nil
		})
	}
	return b.run(ctx, r, condenseTask, "reading graphs")
}

func (p *plan) standardise(ctx context.Context, r job.Runner) error {
	var b batch[*pb.PanelTask, *pb.Panel]
	for _, m := range p.members {
		if !m.usePanels {
			continue
		}
		m.panels = map[graphs.Span]*pb.Array{}
		for _, band := range slices.Concat(m.bands...) {
			spec := &pb.PanelTask{Graph: m.graph, Neurons: spanMessage(band.Start, band.End), Spill: p.spillPanels}
			b.add(m.name, spec, graphs.TileMemory(m.graph, int64(band.Len()), 0, false), func(result *pb.Panel) error {
				m.panels[band], m.notes = result.GetValues(), append(m.notes, result.GetNotes())
				return nil
			})
		}
	}
	return b.run(ctx, r, panelTask, "standardising")
}

// A tile is the part of a region between two bands.
type tile struct {
	member        *memberPlan
	region        *region
	rows, columns graphs.Span
}

func (t tile) edges() int { return graphs.Edges(t.rows, t.columns) }

// tiles sets the member's regions, and returns their tiles.
func (m *memberPlan) tiles() (tiles []tile) {
	for second, columnBands := range m.bands {
		for first, rowBands := range m.bands[:second+1] {
			reg := &region{first: first, second: second}
			m.regions = append(m.regions, reg)
			for _, rows := range rowBands {
				reg.nodes += int64(rows.Len())
				for _, columns := range columnBands {
					if t := (tile{m, reg, rows, columns}); rows.Start <= columns.Start {
						tiles, reg.edges = append(tiles, t), reg.edges+int64(t.edges())
					}
				}
			}
		}
	}
	return tiles
}

func (p *plan) sortTiles(ctx context.Context, r job.Runner) error {
	var tiles []tile
	for _, m := range p.members {
		tiles = append(tiles, m.tiles()...)
	}
	// Long tasks go first, so that the slots finish together.
	slices.SortStableFunc(tiles, func(a, b tile) int { return cmp.Compare(b.edges(), a.edges()) })
	var b batch[*pb.TileTask, *pb.SortedEdges]
	symmetries := map[*memberPlan][]*pb.Symmetry{}
	for _, t := range tiles {
		m := t.member
		spec := &pb.TileTask{
			Graph: m.graph, Rows: spanMessage(t.rows.Start, t.rows.End), Columns: spanMessage(t.columns.Start, t.columns.End),
			RowPanel: m.panels[t.rows], ColumnPanel: m.panels[t.columns], Forest: t.region.first == t.region.second, Spill: p.spill,
			Resident: p.residentInputs,
		}
		memory := graphs.TileMemory(m.graph, int64(t.rows.Len()), int64(t.columns.Len()), t.rows == t.columns)
		b.add(m.name, spec, memory, func(result *pb.SortedEdges) error {
			t.region.pieces, m.notes = append(t.region.pieces, result), append(m.notes, result.GetNotes())
			if t.edges() > 0 {
				symmetries[m] = append(symmetries[m], result.GetSymmetry())
			}
			return nil
		})
	}
	if err := b.run(ctx, r, tileTask, "sorting edges"); err != nil {
		return err
	}
	for _, m := range p.members {
		if err := symmetry.Check(symmetries[m]...); err != nil {
			return fmt.Errorf("%s: %w", m.name, err)
		}
		for _, panel := range m.panels {
			r.Release(panel.GetBlob())
		}
		if m.condense {
			r.Release(m.graph.GetCondensed().GetBlob())
		}
	}
	return nil
}

func (p *plan) sortLists(ctx context.Context, r job.Runner) error {
	var b batch[*pb.ListTask, *pb.SortedEdges]
	for _, m := range p.members {
		if !m.sparse() {
			continue
		}
		reg := &region{nodes: m.graph.GetNodes(), edges: graphs.Pairs(m.graph.GetNodes())}
		m.regions = []*region{reg}
		for _, chunk := range m.chunks {
			spec := &pb.ListTask{Graph: m.graph, Edges: spanMessage(chunk.Start, chunk.End), Spill: p.spill}
			b.add(m.name, spec, int64(chunk.Len())*listEdgeMemory+4*reg.nodes, func(result *pb.SortedEdges) error {
				reg.pieces, m.notes = append(reg.pieces, result), append(m.notes, result.GetNotes())
				return nil
			})
		}
	}
	return b.run(ctx, r, listTask, "sorting edges")
}

func (p *plan) joinForests(ctx context.Context, r job.Runner) error {
	var b batch[*pb.TreeTask, *pb.SpanningTree]
	for _, m := range p.members {
		for _, reg := range m.regions {
			if reg.first != reg.second {
				continue
			}
			if len(reg.pieces) == 1 && !m.sparse() {
				reg.tree = &pb.SpanningTree{Forest: reg.pieces[0].GetForest()}
				continue
			}
			spec := &pb.TreeTask{Nodes: m.graph.GetNodes(), Sparse: m.sparse()}
			var forests, negatives int64
			for _, piece := range reg.pieces {
				spec.Forests = append(spec.Forests, piece.GetForest())
				forests, negatives = forests+piece.GetForest().GetSize()/edgeSize, negatives+piece.GetNegatives()
			}
			held := min(forests, treeBatch*spec.GetNodes()+negatives) + spec.GetNodes()
			b.add(m.name, spec, 5*held*edgeSize, func(result *pb.SpanningTree) error {
				reg.tree = result
				for _, forest := range spec.GetForests() {
					if forest.GetDigest() != result.GetForest().GetDigest() {
						r.Release(forest)
					}
				}
				return nil
			})
		}
	}
	return b.run(ctx, r, treeTask, "joining forests")
}

// results returns the parts, and each member's sequences for them.
func (p *plan) results() (parts []part, members []*member) {
	for _, m := range p.members {
		result := &member{name: m.name, notes: graphs.JoinNotes(m.notes...)}
		members, parts = append(members, result), nil
		add := func(name string, births bool, q *pb.Sequence) {
			q.Type = graphs.Type(m.graph)
			parts, result.sequences = append(parts, part{name, births}), append(result.sequences, q)
		}
		if p.method == pb.Method_METHOD_ADJ {
			count := graphs.Pairs(m.graph.GetNodes())
			add("edges", false, &pb.Sequence{Count: count, Runs: []*pb.Run{{Blob: m.graph.GetCondensed().GetBlob(), Count: count}}})
		}
		for _, reg := range m.regions {
			if reg.first != reg.second {
				add(fmt.Sprintf("layers %d and %d", reg.first+1, reg.second+1), false, reg.rest(false))
				continue
			}
			prefix := ""
			if p.method == pb.Method_METHOD_LAYERS {
				prefix = fmt.Sprintf("layer %d ", reg.first+1)
			}
			add(prefix+"births", true, &pb.Sequence{Count: reg.nodes - 1, Forest: reg.tree.GetForest()})
			add(prefix+"deaths", false, reg.rest(m.sparse()))
		}
	}
	return parts, members
}

// rest describes the region's edges, less those of its tree if it has one.
func (reg *region) rest(sparse bool) *pb.Sequence {
	q := &pb.Sequence{Count: reg.edges - reg.tree.GetForest().GetSize()/edgeSize, Without: reg.tree.GetForest(), Sparse: sparse}
	var listed, negatives int64
	for _, piece := range reg.pieces {
		if run := piece.GetRun(); run.GetCount() > 0 {
			q.Runs = append(q.Runs, run)
			listed, negatives = listed+run.GetCount(), negatives+piece.GetNegatives()
		}
	}
	if sparse {
		q.Zeros, q.ZerosAt = reg.edges-listed-reg.tree.GetZeros(), negatives-reg.tree.GetNegatives()
	}
	return q
}
