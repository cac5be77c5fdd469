package cli

import (
	"slices"

	"github.com/connectome/connectome/client"
	"github.com/connectome/connectome/internal/input"
	pb "github.com/connectome/connectome/proto/connectome/v1"
)

// inputFlags belong to every command that reads graphs or activations.
type inputFlags struct {
	Files []string `arg:"" name:"file" sep:"none" help:"A file, FILE:KEY[,KEY], a folder or a stack of graphs: npy, npz, safetensors, MAT, PyTorch, CSV, TSV, text or an edge list."`

	Activations bool                 `group:"Input" help:"The files are samples x neurons, not graphs."`
	Transpose   bool                 `group:"Input" help:"The activations are neurons x samples."`
	Axes        string               `group:"Input" help:"What each axis holds (members, samples, neurons, averaged), or a preset: tokens, channels, channels-last." placeholder:"A,B,..."`
	Measure     wordFlag[pb.Measure] `group:"Input" help:"Dependence between neurons: pearson (default), spearman, partial or mutual-information." placeholder:"NAME"`
	Weights     wordFlag[pb.Weights] `group:"Input" help:"What negative weights become: absolute (default), signed or positive." placeholder:"RULE"`
	Precision   string               `group:"Input" help:"float32 or float64 (default: float32 where that holds the input's type exactly)." placeholder:"TYPE"`
	Concat      bool                 `group:"Input" help:"Pool the samples of all files into one member."`
	Split       string               `group:"Input" help:"Make a member of each label's samples. The labels are a KEY of the same file, FILE[:KEY] or TABLE[:COLUMN]." placeholder:"LABELS"`
	Window      int                  `group:"Input" help:"Make a member of each run of N samples." placeholder:"N"`
	Step        int                  `group:"Input" help:"Samples from one window to the next (default: a whole window)." placeholder:"N"`
	Samples     string               `group:"Input" help:"For unequal numbers of samples: equal thins each member to the least, first cuts it to that (for time series), all keeps them." placeholder:"equal|first|all"`
	Nodes       string               `group:"Input" help:"The number of nodes, or a file of their names (default for edge lists: the union over all inputs)." placeholder:"N|FILE"`
	DropMissing bool                 `group:"Input" help:"Drop from every member the nodes that have only gaps in some member."`
	Header      *bool                `group:"Input" help:"Whether a text file's first row of numbers is a header (default: judged from the file)." negatable:""`
	RowNames    *bool                `group:"Input" help:"Whether its first column names the rows (default: judged from the file)." negatable:""`
}

func (f *inputFlags) inputs() client.Inputs {
	return client.Inputs{
		Sources: client.Files(f.Files...).Sources, Activations: f.Activations, Transpose: f.Transpose, Axes: f.Axes,
		Measure: f.Measure.value, Weights: f.Weights.value, Concat: f.Concat, Split: f.Split, Window: f.Window, Step: f.Step,
		Samples: f.Samples, Nodes: f.Nodes, DropMissing: f.DropMissing, Header: f.Header, RowNames: f.RowNames, Precision: f.Precision,
	}
}

// checkOutputs refuses, before any work, outputs that cannot be written or would overwrite an input. Tables are the
// command's other inputs. Empty strings are ignored.
func (f *inputFlags) checkOutputs(outputs []string, tables ...string) error {
	return input.CheckOutputs(outputs, slices.Concat(f.Files, tables, []string{f.Split, f.Nodes}))
}
