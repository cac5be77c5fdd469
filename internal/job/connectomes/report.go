package connectomes

import (
	"cmp"
	"context"
	"fmt"

	"gonum.org/v1/gonum/stat"

	"github.com/connectome/connectome/internal/job"
	"github.com/connectome/connectome/internal/report"
	pb "github.com/connectome/connectome/proto/connectome/v1"
)

// results is results.json.
type results struct {
	// Accuracy is each strategy's mean on the test set.
	Accuracy  map[string]float64         `json:"accuracy"`
	Chosen    map[string]hyperparameters `json:"hyperparameters"`
	Purity    []finding                  `json:"purity"`
	Snapshots []snapshot                 `json:"snapshots,omitempty"`
}

func (p *protocol) report(ctx context.Context, r job.Runner) (*pb.ExperimentResult, error) {
	found := results{Accuracy: map[string]float64{}, Chosen: map[string]hyperparameters{}}
	for _, s := range p.strategies {
		found.Accuracy[s.name], found.Chosen[s.name] = stat.Mean(s.accuracies(s.epochs), nil), hyperparametersOf(s.chosen, s.epochs)
	}
	for _, s := range p.studies {
		found.Purity = append(found.Purity, s.findings...)
	}

	page := report.New(ctx, r, "Functional connectomes of "+cmp.Or(p.spec.GetDataset().GetName(), "a data set"))
	page.Text(fmt.Sprintf("Each strategy trained %d networks on %d samples. A connectome holds the absolute correlations of %d neurons "+
		"over %d other samples, or over one class of them. Purity is the share of connectomes whose label is the most common in their cluster: "+
		"the tables give its mean and deviation over %d random starts.",
		len(p.strategies[0].networks), count(p.data.train), p.neurons(), count(p.data.functional), p.spec.GetTrials()))
	if published(p.spec.GetDataset().GetName(), finding{Study: "classes", Group: control, Method: "top"}) != "" {
		page.Text("The rows marked paper are from Songdechakraiwut and Wu, Functional Connectomes of Neural Networks, AAAI 2025. " +
			"They come from its full protocol, whatever the settings of this run, which are at the end.")
	}
	if err := p.reportStudies(ctx, r, page); err != nil {
		return nil, err
	}
	var err error
	if found.Snapshots, err = p.reportSnapshots(ctx, r, page); err != nil {
		return nil, err
	}
	if err := p.reportNetworks(ctx, r, page); err != nil {
		return nil, err
	}
	if err := p.export(ctx, r, page); err != nil {
		return nil, err
	}
	return page.Finish(p.spec, found, p.tidyTable(found))
}

func (p *protocol) reportStudies(ctx context.Context, r job.Runner, page *report.Report) error {
	studies := p.studies
	if p.has(pb.Study_STUDY_STRATEGIES) {
		s := studies[0]
		page.Heading("Study 1: do connectomes cluster by training strategy?")
		page.Headline("study-1", p.purityTable("Study 1: purity, for all the strategies and for each against "+control, studies[:1]))
		means, err := meanConnectomes(ctx, r, s)
		if err != nil {
			return err
		}
		page.Figure("mean-connectomes", means)
		bands, err := barycenters(ctx, r, s)
		if err != nil {
			return err
		}
		page.Figure("barycenters", bandFigure("Each strategy's Wasserstein barycenter, with one standard deviation either side.", s.names, bands))
		page.Figure("study-1-clusters", clusterFigure(studies[:1], p.spec.GetMethods()))
		studies = studies[1:]
	}
	if len(studies) > 0 {
		page.Heading("Study 2: do connectomes cluster by the class shown?")
		page.Headline("study-2", p.purityTable("Study 2: purity within each strategy", studies))
		bands, err := barycenters(ctx, r, studies[0])
		if err != nil {
			return err
		}
		page.Figure("class-barycenters", bandFigure("Each class's barycenter under "+studies[0].group+", with one standard deviation either side.", studies[0].names, bands))
		page.Figure("study-2-clusters", clusterFigure(studies, p.spec.GetMethods()))
	}
	page.CSV("tables/clusters", p.clustersTable())
	return nil
}

func (p *protocol) reportNetworks(ctx context.Context, r job.Runner, page *report.Report) error {
	page.Heading("Networks")
	page.Headline("networks", p.networksTable())
	if len(p.data.classes) <= mostLabelsDrawn {
		confusion, err := p.confusionFigure(ctx, r)
		if err != nil {
			return err
		}
		page.Figure("confusion", confusion)
	}
	if search := p.searchTable(); len(search.GetRows()) > 0 {
		page.Heading("Search")
		page.Table("search", search)
	}
	return nil
}
