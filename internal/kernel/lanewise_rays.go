package kernel

// Obstacle is a segment as parallel rays see it.
type Obstacle struct {
	// The ray from (x, y) lies at AcrossX*x + AcrossY*y among the others, and the segment covers Low to High.
	AcrossX, AcrossY, Low, High float32
	// That ray meets the segment's line after SlopeX*(x - X) + SlopeY*(y - Y).
	SlopeX, SlopeY, X, Y float32
}

// missScale turns the least margin by which a ray can miss into a length beyond any other, which spares a branch.
const missScale = 1e30

// ShortenRays cuts each lengths[i] down to where the ray from (x[i], y[i]) meets the obstacle, if it does.
func ShortenRays(lengths, x, y []float32, o Obstacle) {
	n := len(lengths)
	if k := lanewiseFor[float32](); k != nil {
		k.shortenRays(n, firstOf(lengths, n), firstOf(x, n), firstOf(y, n), o.AcrossX, o.AcrossY, o.Low, o.High, o.SlopeX, o.SlopeY, o.X, o.Y, missScale)
		return
	}
	for i := range lengths {
		across, length := o.AcrossX*x[i]+o.AcrossY*y[i], o.SlopeX*(x[i]-o.X)+o.SlopeY*(y[i]-o.Y)
		lengths[i] = min(lengths[i], max(length, missScale*max(o.Low-across, across-o.High, -length)))
	}
}
