package connectomes

import (
	"fmt"

	"github.com/connectome/connectome/internal/report"
	"github.com/connectome/connectome/internal/table"
	"github.com/connectome/connectome/internal/word"
	pb "github.com/connectome/connectome/proto/connectome/v1"
)

// introduce says what a reader who has only the report needs to know.
func (p *protocol) introduce(page *report.Report) {
	page.Text(fmt.Sprintf("Each strategy trained %d networks on %d samples. A connectome holds the absolute correlations of %d neurons "+
		"over %d other samples, or over one class of them. Its births are the weights of its maximum spanning tree, and its deaths are the rest.",
		len(p.strategies[0].networks), count(p.data.train), p.neurons(), count(p.data.functional)))
	page.Text(fmt.Sprintf("Connectomes are clustered without their labels, by the methods described near the end. Purity is the share of them "+
		"whose label is the most common in their cluster. The tables give its mean and deviation over %d random starts, with each row's best in bold.",
		p.spec.GetTrials()))
	if published(p.spec.GetDataset().GetName(), finding{Study: "classes", Group: control, Method: "top"}) != "" {
		page.Text("The rows marked paper are from Tables 1 and 2 of Songdechakraiwut and Wu, Functional Connectomes of Neural Networks, AAAI 2025. " +
			"They come from its full protocol, whatever the settings of this run, which are at the end.")
	}
}

// verdict sums up studies of one kind, whose labels are of that name.
func (p *protocol) verdict(studies []*study, labels string) string {
	s, averaged := studies[0], ""
	if len(studies) > 1 {
		averaged = ", averaged over the strategies"
	}
	method, purity := purest(studies, p.spec.GetMethods())
	return fmt.Sprintf("With %d connectomes of %d %s, the best purity is %.2f%s, by %s. It cannot fall below %.2f.",
		len(s.members), len(s.names), labels, purity, averaged, word.Of(method), 1/float64(len(s.names)))
}

var methodDescriptions = map[pb.Method]string{
	pb.Method_METHOD_BD:       "k-medoids on the bottleneck distance between Rips diagrams of cycles",
	pb.Method_METHOD_WD:       "k-medoids on the Wasserstein distance between Rips diagrams of cycles",
	pb.Method_METHOD_SWK:      "k-medoids on the sliced Wasserstein distance between Rips diagrams of cycles",
	pb.Method_METHOD_HK:       "k-medoids on the heat kernel's distance between Rips diagrams of cycles",
	pb.Method_METHOD_PI:       "k-means on the persistence images of Rips diagrams of cycles",
	pb.Method_METHOD_ADJ:      "k-means on the edge weights, neuron by neuron",
	pb.Method_METHOD_TOP:      "k-means on the sorted births and deaths: the exact Wasserstein distance",
	pb.Method_METHOD_BALANCED: "top, with the births as a whole weighing as much as the deaths",
	pb.Method_METHOD_LAYERS:   "top within each layer, joined with the sorted weights between each pair of layers",
}

func (p *protocol) methodsTable() *pb.Table {
	t := table.New("", "method", "clustering")
	for _, method := range p.spec.GetMethods() {
		table.Add(t, word.Of(method), methodDescriptions[method])
	}
	return t
}
