package topology

import (
	"fmt"
	"math"
	"slices"
	"sort"

	"github.com/dustin/go-humanize"

	"github.com/connectome/connectome/internal/job"
	"github.com/connectome/connectome/internal/job/graphs"
	"github.com/connectome/connectome/internal/kernel"
	"github.com/connectome/connectome/internal/sorted"
	pb "github.com/connectome/connectome/proto/connectome/v1"
)

const (
	// Results and inputs may each take a share of the memory. Tasks plan for a share of what they leave, so that there
	// is room for garbage and the program.
	resultShare, inputShare, taskShare = 1.0 / 3, 1.0 / 4, 3.0 / 4
	// Larger tiles of activations run no faster, and are coarser to share and to retry.
	maxActivationSide = 8192
	// Smaller tiles would need more memory to merge than they save.
	minSide = 64
	// minTaskWork, in edges sorted, is about five milliseconds.
	minTaskWork = 1 << 20
	// samplesPerEdge is how many samples cost as much to correlate as an edge costs to sort.
	samplesPerEdge = 400
	// listEdgeMemory is the bytes that an edge of a list takes while its task runs.
	listEdgeMemory = 104
)

// A plan says how members are cut into tasks, and gathers the results.
type plan struct {
	job.Capacity
	method  pb.Method
	members []*memberPlan
	// spill says that results are packed and go to disk. resident is the bytes that results and inputs take in memory.
	spill, spillPanels bool
	resident           int64
	// residentInputs says that all the inputs fit their share of the memory.
	residentInputs bool
	disk           float64
	// tooLarge is a member that the memory cannot serve.
	tooLarge *memberPlan
}

type memberPlan struct {
	name  string
	graph *pb.Graph
	// condense says that one task first writes out all the weights.
	condense bool
	// bands cuts each layer's nodes, or else chunks cuts the edge list.
	bands  [][]graphs.Span
	chunks []graphs.Span
	// usePanels says that tiles share their standardised activations.
	usePanels bool

	panels  map[graphs.Span]*pb.Array
	notes   []*pb.GraphNotes
	regions []*region
}

// A region is the edges within one layer, or between two.
type region struct {
	first, second int
	nodes, edges  int64
	pieces        []*pb.SortedEdges
	tree          *pb.SpanningTree
}

// taskMemory returns the bytes that a task may plan for, when others take resident.
func taskMemory(c job.Capacity, resident int64) int64 {
	return int64(float64(c.SlotMemory) * (1 - float64(resident)/float64(c.Memory)) * taskShare)
}

// fitsInMemory reports whether results of that many bytes may stay in memory.
func fitsInMemory(c job.Capacity, bytes float64) bool {
	return c.Resident && bytes <= float64(c.Memory)*resultShare
}

func checkDisk(c job.Capacity, name string, bytes float64) error {
	if bytes <= float64(c.Disk) {
		return nil
	}
	return fmt.Errorf("%s: needs about %s of disk (--scratch, or the cluster's store), and %s is free",
		name, humanize.IBytes(uint64(min(bytes, math.MaxInt64))), humanize.IBytes(uint64(c.Disk)))
}

func groupName(first string, members int) string {
	if members == 1 {
		return first
	}
	return fmt.Sprintf("%s and %d more", first, members-1)
}

// newPlan refuses, before any work, members that the memory or the disk cannot hold.
func newPlan(c job.Capacity, members []*pb.Member, method pb.Method) (*plan, error) {
	p := draftPlan(c, members, method)
	m := p.tooLarge
	if m == nil {
		return p, checkDisk(c, groupName(members[0].GetName(), len(members)), p.disk)
	}
	for more := c; p.tooLarge != nil && more.Memory < 1<<60; {
		more.Memory, more.SlotMemory = more.Memory+more.Memory/4+1, more.SlotMemory+more.SlotMemory/4+1
		p = draftPlan(more, members, method)
	}
	return nil, fmt.Errorf("%s: %d nodes need about %s of memory, and the budget (--memory) is %s",
		m.name, m.graph.GetNodes(), humanize.IBytes(uint64(p.Memory)), humanize.IBytes(uint64(c.Memory)))
}

func draftPlan(c job.Capacity, members []*pb.Member, method pb.Method) *plan {
	p := &plan{Capacity: c, method: method}
	var plain, inputs, activations, totalWork float64
	for _, m := range members {
		g := m.GetGraph()
		sparse := g.GetEdges() != nil && method != pb.Method_METHOD_ADJ && (method != pb.Method_METHOD_LAYERS || len(g.GetLayers()) < 2)
		mp := &memberPlan{name: m.GetName(), graph: g, condense: method == pb.Method_METHOD_ADJ || !sparse && !graphs.Tiles(g)}
		p.members = append(p.members, mp)
		plain += mp.values()*float64(graphs.WeightSize(g)) + float64(g.GetNodes()*edgeSize)
		if mp.condense && method != pb.Method_METHOD_ADJ {
			plain += mp.values() * float64(graphs.WeightSize(g))
		}
		activations += float64(g.GetActivations().GetValues().GetBlob().GetSize())
		inputs, totalWork = inputs+float64(graphs.InputSize(g)), totalWork+mp.work()
	}
	if p.spill = !fitsInMemory(c, plain); !p.spill {
		p.resident = int64(plain)
	}
	if c.Resident {
		// Inputs past this share are mapped files, whose pages tasks give back as they go.
		p.resident += int64(min(inputs, float64(c.Memory)*inputShare))
		p.residentInputs = inputs <= float64(c.Memory)*inputShare
	}

	p.spillPanels = p.spill || !fitsInMemory(c, plain+activations)
	if !p.spillPanels {
		p.resident += int64(activations)
	}

	var disk, panels float64
	for _, m := range p.members {
		// A member is shared among its part of the slots, if each gets enough to do.
		slots := math.Ceil(min(float64(c.Slots)*m.work()/max(totalWork, 1), m.work()/minTaskWork) - 0.25)
		disk += p.cutMember(m, max(slots, 1))
		if !p.canMerge(m) {
			p.tooLarge = m
		}
		if m.usePanels {
			panels += float64(m.graph.GetActivations().GetValues().GetBlob().GetSize())
		}
	}
	if !p.spill {
		disk = 0
	}
	if p.spillPanels {
		disk += panels
	}
	p.disk = disk
	return p
}

// canMerge reports whether the tiles are few enough for their runs, and another member's, to be read side by side.
func (p *plan) canMerge(m *memberPlan) bool {
	bands, values := len(slices.Concat(m.bands...)), int64(m.values())
	reader := sorted.ReaderMemory(min(bands*(bands+1)/2, math.MaxInt32), values, values)
	return bands < 2 || float64(min(len(p.members), 2))*float64(reader) <= float64(p.Memory)
}

func (m *memberPlan) sparse() bool { return m.graph.GetEdges() != nil && !m.condense }

// values returns how many weights are stored.
func (m *memberPlan) values() float64 {
	if m.sparse() {
		return float64(graphs.Listed(m.graph))
	}
	return float64(graphs.Pairs(m.graph.GetNodes()))
}

func (m *memberPlan) work() float64 {
	return m.values() * (1 + float64(graphs.Samples(m.graph))/samplesPerEdge)
}

// cutMember sets the member's bands or chunks, and returns the bytes that its results take on disk.
func (p *plan) cutMember(m *memberPlan, slots float64) (disk float64) {
	g, budget := m.graph, taskMemory(p.Capacity, p.resident)
	n, size := g.GetNodes(), graphs.WeightSize(g)
	packed := func(runLength int64) float64 {
		return m.values() * float64(sorted.PackedSize(runLength, size)) / float64(runLength)
	}
	if m.condense {
		if disk = m.values() * float64(size); p.method == pb.Method_METHOD_ADJ {
			return disk
		}
	}
	if m.sparse() {
		length := max(min(budget/listEdgeMemory, int64(math.Ceil(m.values()/slots))), minSide*minSide)
		m.chunks = cut(0, graphs.Listed(g), length)
		return packed(length)
	}

	side := n
	if slots > 1 {
		// b bands make b*b/2 tiles' worth of work, since the tiles on the diagonal are halves.
		side = int64(math.Ceil(float64(n) / math.Ceil(math.Sqrt(2*slots))))
	}
	if graphs.Samples(g) > 0 && !m.condense {
		side = min(side, maxActivationSide)
	}
	if side < n || n > kernel.MaxFrontier || graphs.TileMemory(g, n, n, true) > budget {
		fitting := sort.Search(kernel.MaxFrontier/2, func(i int) bool { return graphs.TileMemory(g, int64(i+1), int64(i+1), false) > budget })
		side = max(min(side, int64(fitting), (n+1)/2), minSide)
	}
	layers := []int64{n}
	if p.method == pb.Method_METHOD_LAYERS {
		layers = layersOf(g)
	}
	var start int64
	for _, length := range layers {
		m.bands = append(m.bands, cut(start, start+length, side))
		start += length
	}
	m.usePanels = side < n && graphs.Samples(g) > 0 && !m.condense
	return disk + packed(min(side*side, graphs.Pairs(n)))
}
