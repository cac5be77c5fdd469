// Package early is imported for its effects. Go initialises packages in the order of their paths, as their imports
// allow, so this one comes before etcd's.
package early

import (
	"sync"

	"github.com/prometheus/client_golang/prometheus"
	dto "github.com/prometheus/client_model/go"

	"github.com/connectome/connectome/internal/startup"
)

func init() {
	startup.Postpone()
	r := &registry{Registerer: prometheus.DefaultRegisterer, gatherer: prometheus.DefaultGatherer}
	prometheus.DefaultRegisterer, prometheus.DefaultGatherer = r, r
}

// A registry puts off registrations until its metrics are gathered. etcd's server makes over a hundred as it is
// initialised, and each waits for a goroutine, which at that time takes two switches of thread.
type registry struct {
	prometheus.Registerer
	gatherer prometheus.Gatherer
	mu       sync.Mutex
	waiting  []prometheus.Collector
}

func (r *registry) MustRegister(collectors ...prometheus.Collector) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.waiting = append(r.waiting, collectors...)
}

func (r *registry) Gather() ([]*dto.MetricFamily, error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.Registerer.MustRegister(r.waiting...)
	r.waiting = nil
	return r.gatherer.Gather()
}
