package connectomes

import (
	"context"
	"io"
	"slices"

	"github.com/connectome/connectome/internal/arrayio"
	"github.com/connectome/connectome/internal/job"
	"github.com/connectome/connectome/internal/nn/torchfile"
	"github.com/connectome/connectome/internal/report"
	"github.com/connectome/connectome/internal/store"
	"github.com/connectome/connectome/internal/table"
	pb "github.com/connectome/connectome/proto/connectome/v1"
)

var exportTask = job.DefineTask(1, func(ctx context.Context, blobs store.Store, t *pb.ExportTask) (*pb.Blob, error) {
	return store.Fill(ctx, blobs, func(w io.Writer) error {
		if t.GetConnectome() != nil {
			return writeConnectome(ctx, w, blobs, t.GetConnectome())
		}
		return writeNetwork(ctx, w, blobs, t.GetClassifier(), t.GetState())
	})
})

func writeConnectome(ctx context.Context, w io.Writer, blobs store.Reader, g *pb.Graph) error {
	n := int(g.GetNodes())
	square := make([]float32, n*n)
	if err := eachEdge(ctx, blobs, g, func(i, j int, weight float32) { square[i*n+j], square[j*n+i] = weight, weight }); err != nil {
		return err
	}
	return arrayio.WriteNPY(w, arrayio.Slice("", square, n, n))
}

func writeNetwork(ctx context.Context, w io.Writer, blobs store.Reader, classifier *pb.Classifier, state *pb.Array) error {
	network, err := restore(ctx, blobs, classifier, state)
	if err != nil {
		return err
	}
	return torchfile.Write(w, architecture(classifier), network)
}

// export adds a file for each network and each connectome, as asked, and beside each study's a table of their labels.
func (p *protocol) export(ctx context.Context, r job.Runner, page *report.Report) error {
	var tasks []job.Task[*pb.ExportTask]
	if slices.Contains(p.spec.GetExport(), pb.Export_EXPORT_NETWORKS) {
		names := report.FileNames{}
		for _, s := range p.strategies {
			for _, n := range s.networks {
				spec := &pb.ExportTask{Classifier: n.task.GetClassifier(), State: n.final().GetState()}
				tasks = append(tasks, job.Task[*pb.ExportTask]{Name: "networks/" + names.For(n.name) + ".safetensors", Spec: spec, Memory: 3 * spec.GetState().GetBlob().GetSize()})
			}
		}
	}
	if slices.Contains(p.spec.GetExport(), pb.Export_EXPORT_CONNECTOMES) {
		folders := report.FileNames{}
		for _, s := range slices.Concat(p.studies, p.snapshots) {
			folder, names, labels := "connectomes/"+folders.For(s.String()), report.FileNames{}, table.New("", "id", "label")
			for i, m := range s.members {
				name := names.For(m.GetName())
				table.Add(labels, name, s.names[s.labels[i]])
				memory := 3 * m.GetGraph().GetCondensed().GetBlob().GetSize()
				tasks = append(tasks, job.Task[*pb.ExportTask]{Name: folder + "/" + name + ".npy", Spec: &pb.ExportTask{Connectome: m.GetGraph()}, Memory: memory})
			}
			page.CSV(folder, labels)
		}
	}
	files, err := exportTask.Run(ctx, r, "export", tasks)
	for i, blob := range files {
		page.Attach(tasks[i].Name, blob)
	}
	return err
}
