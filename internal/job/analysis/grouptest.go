package analysis

import (
	"cmp"
	"context"
	"fmt"

	"github.com/connectome/connectome/internal/array"
	"github.com/connectome/connectome/internal/design"
	"github.com/connectome/connectome/internal/inference"
	"github.com/connectome/connectome/internal/job"
	"github.com/connectome/connectome/internal/seed"
	"github.com/connectome/connectome/internal/store"
	pb "github.com/connectome/connectome/proto/connectome/v1"
)

// maxPermutations is the most labellings that a test tries.
const maxPermutations = 100_000_000

// GroupTest is the job of the command test.
var GroupTest = job.DefineJob(func(ctx context.Context, r job.Runner, spec *pb.GroupTestJob) (*pb.GroupTestResult, error) {
	result, err := planTest(r, spec)
	if err != nil {
		return nil, err
	}
	c, err := prepare(ctx, r, spec.GetComparison())
	if err != nil {
		return nil, err
	}
	defer c.release()
	space, err := c.space(ctx)
	if err != nil {
		return nil, err
	}
	squared := space.Squared()
	test, err := inference.NewGroupTest(squared, designOf(spec.GetDesign()))
	if err != nil {
		return nil, err
	}
	stored, err := array.Put(ctx, r, squared, space.N, space.N)
	if err != nil {
		return nil, err
	}
	counts, err := permutationTask.Run(ctx, r, "permuting", permutationTasks(spec, result, stored))
	if err != nil {
		return nil, err
	}
	for _, count := range counts {
		result.Extreme += count.GetExtreme()
	}
	result.Between, result.Within = test.Means()
	result.P = inference.P(int(result.GetExtreme()), int(result.GetPermutations()), result.GetExact())
	result.Embedding, result.Notes = embed(space, spec.GetEmbed()), c.notes()
	return result, nil
})

// planTest checks the design before any graph is read, and says how many labellings will be tried.
func planTest(r job.Runner, spec *pb.GroupTestJob) (*pb.GroupTestResult, error) {
	if err := checkPairs(r, spec.GetComparison()); err != nil {
		return nil, err
	}
	if labels, n := len(spec.GetDesign().GetGroups()), len(spec.GetComparison().GetMembers()); labels != n {
		return nil, fmt.Errorf("a test needs a label for each member (--labels), and there are %d for %d", labels, n)
	}
	permutations := cmp.Or(spec.GetPermutations(), 10_000)
	if permutations < 1 || permutations > maxPermutations {
		return nil, fmt.Errorf("the number of permutations must be from 1 to %d, not %d", maxPermutations, permutations)
	}
	layout, err := designOf(spec.GetDesign()).Layout()
	if err != nil {
		return nil, err
	}
	if labellings := layout.Labellings(); labellings <= float64(permutations) {
		return &pb.GroupTestResult{Permutations: int64(labellings), Exact: true}, nil
	}
	return &pb.GroupTestResult{Permutations: permutations}, nil
}

func designOf(d *pb.Design) design.Design {
	return design.Design{Groups: d.GetGroups(), Subjects: d.GetSubjects(), Strata: d.GetStrata(), Paired: d.GetPaired()}
}

// permutationTasks splits the draws by their number alone, so that the p-value does not depend on the workers.
func permutationTasks(spec *pb.GroupTestJob, plan *pb.GroupTestResult, squared *pb.Array) (tasks []job.Task[*pb.PermutationTask]) {
	total := plan.GetPermutations()
	for first, each := int64(0), max(1250, total/256); first < total; first += each {
		task := &pb.PermutationTask{SquaredDistances: squared, Design: spec.GetDesign()}
		tasks = append(tasks, job.Task[*pb.PermutationTask]{Name: "permuting", Spec: task, Memory: squared.GetBlob().GetSize()})
		if plan.GetExact() {
			break
		}
		task.Count, task.Seed = min(each, total-first), seed.Derive(spec.GetSeed(), "permutations", first)
	}
	return tasks
}

var permutationTask = job.DefineTask(2, func(ctx context.Context, blobs store.Store, spec *pb.PermutationTask) (*pb.PermutationCount, error) {
	squared, _, err := readSquare(ctx, blobs, spec.GetSquaredDistances())
	if err != nil {
		return nil, err
	}
	test, err := inference.NewGroupTest(squared, designOf(spec.GetDesign()))
	if err != nil {
		return nil, err
	}
	var extreme int
	if spec.GetCount() == 0 {
		extreme, err = test.Enumerate(ctx)
	} else {
		extreme, err = test.Sample(ctx, int(spec.GetCount()), seed.Rand(spec.GetSeed()))
	}
	return &pb.PermutationCount{Extreme: int64(extreme)}, err
})
