// Package kernel holds the hot loops. Each has AVX2 and AVX-512 assembly, written by the generator in gen and chosen at
// run time, and a portable twin that doubles as its specification. The product has NEON assembly too.
//
// The two x86 levels agree bit for bit: they do the same fused operations in the same order. The portable level
// rounds differently, so it is another numeric [Class].
//
// Kernels run on the calling goroutine and panic on slices that are too short.
//
// # Families
//
// A file's name starts with its family, except for level.go, matrix.go and memory.go, which all share.
//
//	product   the matrix product: [Multiply]
//	samples   standardising the columns of activations: [ColumnMoments]
//	joint     joint histograms, for mutual information: [JointCounts]
//	edges     passes over a graph's weights: [Weigh], [Frontier], [MomentsOf], [Differences]
//	sort      [Sort] and [Merge]
//	deltas    packing sorted runs: [PackDeltas]
//	groups    the sums of a permutation test: [WithinGroups]
//	columns   sorting eight columns at once, for sliced distances: [Columns]
//	matching  the assignment problem: [Relax]
//	training  activations, batch norm, dropout and descent: [Activate], [Descent]
//	sparse    products that skip zero inputs: [Sparse]
//	image     convolution and pooling: [Winograd], [MaxPool]
//	lanewise  formulas that treat each element alone: [LSTMForward], [Adam], [ShortenRays]
//
// # A family's files
//
//	NAME.go, NAME_PART.go   what callers use, with the bounds checks and the portable twins: start here
//	NAME_amd64.go           the table of assembly, by level and precision
//	NAME_other.go           that table, empty, for other processors
//	gen/NAME.go             the program that writes the assembly
//	NAME_amd64.s            its output, with NAME_stubs_amd64.go; go generate rewrites both
//
// Tests range over [Levels], to compare each level with the twin.
package kernel
