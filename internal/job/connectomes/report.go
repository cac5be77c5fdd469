package connectomes

import (
	"cmp"
	"context"

	"gonum.org/v1/gonum/stat"

	"github.com/connectome/connectome/internal/dataset"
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

	page := report.New(ctx, r, "Functional connectomes of "+cmp.Or(dataset.Title(p.spec.GetDataset().GetName()), "a data set"))
	p.introduce(page)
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
	page.Heading("Methods")
	page.Table("methods", p.methodsTable())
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
		title := "Study 1: purity"
		if s.names[0] == control {
			title += ", for all the strategies and for each against " + control
		}
		page.Text(p.verdict(studies[:1], "strategies"))
		purity, marks := p.purityTable(title, studies[:1])
		page.Headline("study-1", purity, marks...)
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
		page.Text(p.verdict(studies, "classes"))
		purity, marks := p.purityTable("Study 2: purity within each strategy", studies)
		page.Headline("study-2", purity, marks...)
		bands, err := barycenters(ctx, r, studies[0])
		if err != nil {
			return err
		}
		page.Figure("class-barycenters", bandFigure("Each class's barycenter under "+studies[0].group+", with one standard deviation either side.", studies[0].names, bands))
		if len(p.data.classes) <= mostLabelsDrawn {
			page.Figure("study-2-clusters", clusterFigure(studies, p.spec.GetMethods()))
		}
	}
	page.CSV("tables/clusters", p.clustersTable())
	return nil
}

func (p *protocol) reportNetworks(ctx context.Context, r job.Runner, page *report.Report) error {
	page.Heading("Networks")
	page.Headline("networks", p.networksTable())
	page.CSV("tables/accuracies", p.accuraciesTable())
	if len(p.data.classes) <= mostLabelsDrawn {
		confusion, err := p.confusionFigure(ctx, r)
		if err != nil {
			return err
		}
		page.Figure("confusion", confusion)
	}
	if search, marks := p.searchTable(); len(search.GetRows()) > 0 {
		page.Heading("Search")
		page.Table("search", search, marks...)
	}
	return nil
}
