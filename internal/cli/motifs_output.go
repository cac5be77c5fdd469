package cli

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/connectome/connectome/internal/table"
	pb "github.com/connectome/connectome/proto/connectome/v1"
)

type motifScoreJSON struct {
	Mean *float64 `json:"mean"`
	Std  *float64 `json:"std"`
	Z    *float64 `json:"z"`
	P    *float64 `json:"p"`
}

type motifClassJSON struct {
	Matrix        string  `json:"matrix"`
	ID            uint64  `json:"id"`
	Name          string  `json:"name,omitempty"`
	Count         uint64  `json:"count"`
	Concentration float64 `json:"concentration"`
	motifScoreJSON
	Layered *motifScoreJSON `json:"layered,omitempty"`
}

// motifsJSON puts the scores under FANMOD's null model beside each count, and those under the layered one in "layered".
func motifsJSON(c *pb.MotifCensus) map[string]any {
	scoreOf := func(s *pb.MotifScore) *motifScoreJSON {
		if s == nil {
			return nil
		}
		return &motifScoreJSON{&s.Mean, &s.Std, s.Z, &s.P}
	}
	classes, shapes := make([]motifClassJSON, len(c.GetClasses())), make([]map[string]any, len(c.GetShapes()))
	for i, class := range c.GetClasses() {
		classes[i] = motifClassJSON{
			class.GetMatrix(), class.GetId(), class.GetName(), class.GetCount(), class.GetConcentration(),
			*cmp.Or(scoreOf(class.GetFanmod()), &motifScoreJSON{}), scoreOf(class.GetLayered()),
		}
	}
	for i, s := range c.GetShapes() {
		shapes[i] = map[string]any{"matrix": s.GetMatrix(), "id": s.GetId(), "name": s.GetName(), "count": s.GetCount(), "classes": s.GetClasses()}
		if s.GetFanmod() != nil {
			shapes[i]["score"], shapes[i]["normalised"] = s.GetFanmod().GetScore(), s.GetFanmod().GetNormalised()
		}
		if s.GetLayered() != nil {
			shapes[i]["layered"] = map[string]any{"score": s.GetLayered().GetScore(), "normalised": s.GetLayered().GetNormalised()}
		}
	}
	return map[string]any{
		"size": c.GetSize(), "nodes": c.GetNodes(), "edges": c.GetEdges(), "directed": !c.GetUndirected(), "random": c.GetFanmod().GetNetworks(),
		"sampled": c.GetSample() < 1, "sample": c.GetSample(), "total": c.GetTotal(), "classes": classes, "shapes": shapes,
	}
}

// tables lists the classes and, if colours make them differ from it, first the profile of shapes. The highest scores lead.
func (c *motifsCommand) tables(census *pb.MotifCensus) []*pb.Table {
	title, count := fmt.Sprintf("%d connected subgraphs of %d nodes", census.GetTotal(), census.GetSize()), "count"
	if census.GetSample() < 1 {
		title, count = fmt.Sprintf("About %s, estimated from a sample of %g", title, census.GetSample()), "estimated count"
	}
	nulls := 0
	for _, e := range []*pb.MotifEnsemble{census.GetFanmod(), census.GetLayered()} {
		nulls += min(1, int(e.GetNetworks()))
	}
	tables := []*pb.Table{table.New(title)}
	if census.GetColoured() || c.Normalise {
		tables = append(tables, c.shapeTable(census, count, nulls))
	}
	if census.GetTotal() > 0 {
		tables = append(tables, c.classTable(census, count, nulls))
	}
	return append(tables, unmatchedNote(census)...)
}

// unmatchedNote points to the classes that stand out most, and yet have no Z to rank them by.
func unmatchedNote(census *pb.MotifCensus) []*pb.Table {
	unmatched := slices.DeleteFunc(slices.Clone(census.GetClasses()), func(class *pb.MotifClass) bool {
		return class.GetFanmod() == nil || class.GetFanmod().GetMean() > 0
	})
	if len(unmatched) == 0 {
		return nil
	}
	most := unmatched[0]
	return []*pb.Table{table.New(fmt.Sprintf("Classes in none of FANMOD's random networks have no Z, and add to no score: %d, of which the most frequent is %s, with a count of %d",
		len(unmatched), strings.TrimSpace(most.GetName()+" "+matrixRows(most.GetMatrix(), census)), most.GetCount()))}
}

func (c *motifsCommand) shapeTable(census *pb.MotifCensus, count string, nulls int) *pb.Table {
	t := table.New("Shapes", []string{"id", "name", "matrix", count, "classes", "score", "layered score"}[:5+nulls]...)
	if census.GetColoured() && nulls > 0 {
		t.Title += ", scored by the largest significant Z among their colourings"
	}
	score := (*pb.MotifProfileScore).GetScore
	if c.Normalise {
		t.Title, score = t.GetTitle()+", normalised", (*pb.MotifProfileScore).GetNormalised
	}
	for _, s := range leadingMotifs(t, census.GetShapes(), c.Top, func(s *pb.MotifShape) float64 { return score(s.GetFanmod()) }) {
		table.Add(t, []any{
			s.GetId(), s.GetName(), matrixRows(s.GetMatrix(), census), s.GetCount(), s.GetClasses(),
			fmt.Sprintf("%.2f", score(s.GetFanmod())), fmt.Sprintf("%.2f", score(s.GetLayered())),
		}[:5+nulls]...)
	}
	return t
}

func (c *motifsCommand) classTable(census *pb.MotifCensus, count string, nulls int) *pb.Table {
	t := table.New("Classes", []string{"id", "name", "matrix", count, "share", "Z", "p", "layered Z", "layered p"}[:5+2*nulls]...)
	for _, class := range leadingMotifs(t, census.GetClasses(), c.Top, func(class *pb.MotifClass) float64 { return class.GetFanmod().GetZ() }) {
		row := []any{class.GetId(), class.GetName(), matrixRows(class.GetMatrix(), census), class.GetCount(), fmt.Sprintf("%.3g%%", 100*class.GetConcentration())}
		for _, s := range []*pb.MotifScore{class.GetFanmod(), class.GetLayered()}[:nulls] {
			z, p := "undefined", fmt.Sprintf("%.3g", s.GetP())
			if s.Z != nil {
				z = fmt.Sprintf("%.2f", s.GetZ())
			}
			if s.GetP() == 0 {
				p = fmt.Sprintf("<%.3g", 1/float64(c.Random))
			}
			row = append(row, z, p)
		}
		table.Add(t, row...)
	}
	return t
}

// leadingMotifs returns the top items by score, then count. It says in t's title if there are more.
func leadingMotifs[T interface{ GetCount() uint64 }](t *pb.Table, items []T, top uint, score func(T) float64) []T {
	items = slices.SortedStableFunc(slices.Values(items), func(a, b T) int {
		return cmp.Or(cmp.Compare(score(b), score(a)), cmp.Compare(b.GetCount(), a.GetCount()))
	})
	if top == 0 || uint(len(items)) <= top {
		return items
	}
	t.Title += fmt.Sprintf(" (%d of %d; --top 0 shows all)", top, len(items))
	return items[:top]
}

func matrixRows(matrix string, census *pb.MotifCensus) string {
	var rows []string
	for row := range slices.Chunk([]byte(matrix), int(census.GetSize())) {
		rows = append(rows, string(row))
	}
	return strings.Join(rows, "/")
}
