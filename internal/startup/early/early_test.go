package early

import (
	"testing"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"
)

func TestGatheringFindsWhatWasPutOff(t *testing.T) {
	promauto.NewCounter(prometheus.CounterOpts{Name: "put_off_total"}).Add(3)
	for range 2 {
		families, err := prometheus.DefaultGatherer.Gather()
		var count float64
		for _, family := range families {
			if family.GetName() == "put_off_total" {
				count = family.GetMetric()[0].GetCounter().GetValue()
			}
		}
		if err != nil || count != 3 {
			t.Fatalf("gathered a count of %v, error %v", count, err)
		}
	}
}
