package input

import (
	"errors"
	"fmt"

	"github.com/connectome/connectome/internal/arrayio"
)

// dropMissing removes from every member the nodes that any member wholly lacks.
func (l *loader) dropMissing() error {
	if !l.DropMissing {
		return nil
	}
	reference, orders, err := l.orders()
	if err != nil {
		return err
	}
	surveys := make([]*survey, len(l.drafts))
	err = arrayio.Parallel(len(l.drafts), func(i int) (err error) {
		if d := l.drafts[i]; d.size != reference.size {
			err = fmt.Errorf("%s has %d nodes and %s has %d, so --drop-missing cannot match them", reference.origin, reference.size, d.origin, d.size)
		} else if d.edges == nil {
			surveys[i], err = surveyMatrix(d.values, !l.Activations)
		}
		return err
	})
	if err != nil {
		return err
	}
	placeIn := func(i, node int) int {
		if orders[i] == nil {
			return node
		}
		return orders[i][node]
	}
	var kept []int
	var dropped []string
	for node, name := range reference.namesOrNumbers() {
		missing := false
		for i, s := range surveys {
			missing = missing || s != nil && s.isMissing(placeIn(i, node))
		}
		if missing {
			dropped = append(dropped, name)
		} else {
			kept = append(kept, node)
		}
	}
	switch {
	case len(dropped) == 0:
		return nil
	case len(kept) < 2:
		return errors.New("--drop-missing leaves fewer than 2 nodes: inspect shows which files lack which")
	}
	l.notes.add("", "dropped from every member, as wholly missing in some (%d of %d nodes): %s", len(dropped), reference.size, arrayio.List(dropped, 50))
	return arrayio.Parallel(len(l.drafts), func(i int) error {
		return l.keepNodes(l.drafts[i], each(kept, func(node int) int { return placeIn(i, node) }))
	})
}
