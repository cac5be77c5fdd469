package kernel

import "slices"

// Sort puts x, which holds no NaN, in ascending order.
func Sort[T Float](x []T) { slices.Sort(x) }
