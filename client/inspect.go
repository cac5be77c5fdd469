package client

import (
	"context"

	"github.com/connectome/connectome/internal/input"
)

// Inspection describes an input: its Shape and Type, its nodes' Names, the Dead and Missing nodes, Gaps, Asymmetry, the
// Memory that it needs, and any Problem for which an analysis would refuse it. A stack, a container or several files have
// an Inspection of each in Parts. docs/inputs.md lists the fields.
type Inspection = input.Inspection

// Cell is a Row and a Column of an input, counted from 1.
type Cell = input.Cell

// Inspect describes the inputs. It reads them in this process, whatever the backend, and fails only if one cannot be read at all.
func (c *Client) Inspect(ctx context.Context, in Inputs) (*Inspection, error) {
	sources, options := in.internal()
	return input.Inspect(ctx, sources, options, func(text string) { c.notef("%s", text) })
}
