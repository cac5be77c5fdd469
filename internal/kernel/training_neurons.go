package kernel

// The functions here take matrices whose rows follow each other, and vectors with one element for each column.

// rowBlocks yields the ends of blocks of rows that fit the first-level cache, since assembly walks down the columns.
// Sums are taken over each block first.
func rowBlocks(size, cols int) func(yield func(start, end int) bool) {
	return func(yield func(start, end int) bool) {
		if size%cols != 0 {
			panic("kernel: matrix with a partial row")
		}
		block := cols * max(64, 4096/cols)
		for start := 0; start < size; start += block {
			if !yield(start, min(start+block, size)) {
				return
			}
		}
	}
}

// Activate adds the bias to each row of x, and multiplies what is then not positive by slope.
func Activate(x, bias []float32, slope float32) {
	n := len(bias)
	for start, end := range rowBlocks(len(x), n) {
		if k := trainingAt[level]; k != nil {
			k.activate(n, &x[start], &x[end-n], &bias[0], slope)
			continue
		}
		for i := start; i < end; i += n {
			for j, b := range bias {
				v := x[i+j] + b
				x[i+j] = max(v, 0) + slope*min(v, 0)
			}
		}
	}
}

// ActivateBackward takes the gradient dy back through the [Activate] that left y, and adds its rows to dBias.
// The slope is not negative.
func ActivateBackward(dy, y, dBias []float32, slope float32) {
	n := len(dBias)
	for start, end := range rowBlocks(len(dy), n) {
		if k := trainingAt[level]; k != nil {
			k.activateBackward(n, &dy[start], &dy[end-n], firstOf(y[start:], end-start), &dBias[0], slope)
			continue
		}
		for j := range dBias {
			var sum float32
			for i := start + j; i < end; i += n {
				if !(y[i] > 0) {
					dy[i] *= slope
				}
				sum += dy[i]
			}
			dBias[j] += sum
		}
	}
}

// AddMoments adds each column's sum of a-aCentre to sums, and that of (a-aCentre)*(b-bCentre) to products.
func AddMoments(sums, products, a, b, aCentre, bCentre []float32) {
	n := len(sums)
	for start, end := range rowBlocks(len(a), n) {
		if k := trainingAt[level]; k != nil {
			k.addMoments(n, &a[start], &a[end-n], firstOf(b[start:], end-start), firstOf(aCentre, n), firstOf(bCentre, n),
				&sums[0], firstOf(products, n))
			continue
		}
		for j := range sums {
			var sum, product float32
			for i := start + j; i < end; i += n {
				sum += a[i] - aCentre[j]
				product += (a[i] - aCentre[j]) * (b[i] - bCentre[j])
			}
			sums[j] += sum
			products[j] += product
		}
	}
}

// Normalize sets y to (x-centre)*scale + shift.
func Normalize(y, x, centre, scale, shift []float32) {
	n := len(centre)
	for start, end := range rowBlocks(len(y), n) {
		if k := trainingAt[level]; k != nil {
			k.normalize(n, &y[start], &y[end-n], firstOf(x[start:], end-start), &centre[0], firstOf(scale, n), firstOf(shift, n))
			continue
		}
		for i := start; i < end; i += n {
			for j, c := range centre {
				y[i+j] = (x[i+j]-c)*scale[j] + shift[j]
			}
		}
	}
}

// NormalizeBackward sets dy to (dy - shift - (x-centre)*tilt) * scale, which is the form of batch norm's gradient.
func NormalizeBackward(dy, x, centre, scale, tilt, shift []float32) {
	n := len(centre)
	for start, end := range rowBlocks(len(dy), n) {
		if k := trainingAt[level]; k != nil {
			k.normalizeBackward(n, &dy[start], &dy[end-n], firstOf(x[start:], end-start), &centre[0], firstOf(scale, n),
				firstOf(tilt, n), firstOf(shift, n))
			continue
		}
		for i := start; i < end; i += n {
			for j, c := range centre {
				dy[i+j] = (dy[i+j] - shift[j] - (x[i+j]-c)*tilt[j]) * scale[j]
			}
		}
	}
}
