package motif

import (
	"math"
	"strings"
	"sync"
)

// fanmodIDs are the numbers under which FANMOD lists the shapes of feed-forward networks, and the paper cites them.
// Each is the shape's matrix in the node order that nauty picks.
var fanmodIDs = [MaxSize + 1][]uint64{
	4: {14, 28, 74, 140, 204, 392, 536, 2116, 2182, 2184},
	5: {
		30, 60, 154, 402, 404, 540, 796, 924, 1080, 1176, 1304, 2324, 2840, 3864, 8244, 8340, 8344, 8468, 8470, 8472, 8724, 8728,
		16646, 16780, 17158, 17176, 25368, 49680, 67088, 67632, 68108, 132624, 532520, 532744, 532752, 540716, 540940, 541068, 541196, 541198, 541200,
	},
}

// knownShapes names shapes by their edges: "ab" is a→b, and "a-b" goes both ways or has no direction.
var knownShapes = []struct{ name, edges string }{
	{"out-star", "ab ac"},
	{"in-star", "ba ca"},
	{"chain", "ab bc"},
	{"feed-forward loop", "ab bc ac"},
	{"feedback loop", "ab bc ca"},
	{"regulated mutual", "a-b ca cb"},
	{"regulating mutual", "a-b ac bc"},
	{"path", "a-b b-c"},
	{"triangle", "a-b b-c a-c"},

	{"out-star", "ab ac ad"},
	{"in-star", "ba ca da"},
	{"chain", "ab bc cd"},
	{"bi-fan", "ac ad bc bd"},
	{"diamond", "ab ac bd cd"},
	{"feedback loop", "ab bc cd da"},
	{"path", "a-b b-c c-d"},
	{"star", "a-b a-c a-d"},
	{"cycle", "a-b b-c c-d d-a"},
	{"paw", "a-b b-c a-c c-d"},
	{"chordal cycle", "a-b b-c c-d d-a a-c"},
	{"clique", "a-b a-c a-d b-c b-d c-d"},

	{"out-star", "ab ac ad ae"},
	{"in-star", "ba ca da ea"},
	{"chain", "ab bc cd de"},
	{"feedback loop", "ab bc cd de ea"},
	{"perceptron 3-2", "ad ae bd be cd ce"},
	{"perceptron 2-3", "ac ad ae bc bd be"},
	{"perceptron 2-2-1", "ac ad bc bd ce de"},
	{"perceptron 1-2-2", "ab ac bd be cd ce"},
	{"three-path diamond", "ab ac ad be ce de"},
	{"path", "a-b b-c c-d d-e"},
	{"star", "a-b a-c a-d a-e"},
	{"cycle", "a-b b-c c-d d-e e-a"},
	{"clique", "a-b a-c a-d a-e b-c b-d b-e c-d c-e d-e"},

	{"out-star", "ab ac ad ae af"},
	{"in-star", "ba ca da ea fa"},
	{"chain", "ab bc cd de ef"},
	{"perceptron 3-3", "ad ae af bd be bf cd ce cf"},
	{"perceptron 2-2-2", "ac ad bc bd ce cf de df"},
	{"perceptron 1-2-2-1", "ab ac bd be cd ce df ef"},
	{"four-path diamond", "ab ac ad ae bf cf df ef"},
}

var names = sync.OnceValue(func() map[Pattern]string {
	names := map[Pattern]string{}
	for _, known := range knownShapes {
		var m matrix
		var size byte
		for edge := range strings.FieldsSeq(known.edges) {
			i, j := edge[0]-'a', edge[len(edge)-1]-'a'
			m[i][j], m[j][i], size = 1, uint8(len(edge)-2), max(size, i+1, j+1)
		}
		names[m.pattern(int(size))] = known.name
	}
	return names
})

var ids = sync.OnceValue(func() map[Pattern]uint64 {
	ids := map[Pattern]uint64{}
	for size, list := range fanmodIDs {
		for _, id := range list {
			var m matrix
			for cell := range size * size {
				m[cell/size][cell%size] = uint8(id >> (size*size - 1 - cell) & 1)
			}
			ids[m.pattern(size)] = id
		}
	}
	return ids
})

// Name returns the usual name of a shape, or "".
func (p Pattern) Name() string { return names()[p] }

// ID returns a shape's matrix as a binary number: FANMOD's number, where we know which node order that has.
func (p Pattern) ID() uint64 {
	id, known := ids()[p]
	for cell := 0; !known && cell < p.size*p.size; cell++ {
		id = id<<1 | uint64(p.At(cell/p.size, cell%p.size))
	}
	return id
}

// Significance is the level that a class's p must be under to count for its shape.
const Significance = 0.05

// ShapeScore sums up the classes of one shape. Without colours there is one, and the score is its Z.
// With colours it is the paper's score: the largest Z among the significant classes. It is 0 if no Z qualifies.
func ShapeScore(classes []Score, coloured bool) (score float64) {
	for _, class := range classes {
		if !coloured && !math.IsNaN(class.Z) || class.P < Significance && class.Z > score {
			score = class.Z
		}
	}
	return score
}
