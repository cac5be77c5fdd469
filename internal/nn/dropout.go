package nn

import (
	"fmt"

	"github.com/connectome/connectome/internal/kernel"
)

// dropout zeroes single values in training, and scales up the others.
type dropout struct {
	rate float32
	// key names the last mask, which is cheaper to draw again than to keep.
	key uint64
	y   matrix
}

func (p *plan) addDropout(rate float64) {
	if rate > 0 {
		p.add(&dropout{rate: float32(rate)}, nil, fmt.Sprintf("nn.Dropout(%g)", rate))
	}
}

func (d *dropout) forward(x matrix, p *pass) matrix {
	if !p.training {
		return x
	}
	d.key = p.random.Uint64()
	kernel.Drop(reshape(&d.y, x.Rows, x.Cols).Data, x.Data, d.rate, d.key)
	return d.y
}

func (d *dropout) backward(dy matrix, _ *pass) matrix {
	kernel.Drop(dy.Data, dy.Data, d.rate, d.key)
	return dy
}
