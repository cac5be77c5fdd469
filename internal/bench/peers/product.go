package main

import (
	"fmt"
	"math"

	"github.com/connectome/connectome/internal/kernel"
)

func init() {
	areas["product"] = func(b *bench) {
		for _, transposed := range []bool{false, true} {
			compareProduct[float32](b, 3000, transposed)
			compareProduct[float64](b, 2048, transposed)
		}
	}
}

func compareProduct[E kernel.Float](b *bench, n int, transposed bool) {
	operand := func(period int) kernel.Matrix[E] {
		values := kernel.Aligned[E](n * n)
		for i := range values {
			values[i] = E(i%period) / E(period)
		}
		return kernel.MatrixOf(values, n, n)
	}
	x, y, z := operand(101), operand(103), operand(1)
	task := fmt.Sprintf("Matrix product AB, %d x %d, %T, one core", n, n, E(0))
	if transposed {
		x, task = x.T(), fmt.Sprintf("Matrix product AᵀB, %d x %d, %T, one core", n, n, E(0))
	}
	ours := fastest(3, func() { kernel.Multiply(z, x, y) })
	theirs := rival[struct{ Seconds, Norm float64 }](b, 1, "product.multiply", n, fmt.Sprintf("%T", E(0)), transposed)
	var squares float64
	for _, v := range z.Data {
		squares += float64(v) * float64(v)
	}
	agree("the product's norm", math.Sqrt(squares), theirs.Norm, 1e-6)
	b.report(task, "OpenBLAS", ours, theirs.Seconds, 0.9)
}
