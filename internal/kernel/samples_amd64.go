package kernel

var samplesAt = [...][2]*sampleKernels{
	AVX2:   {{columnMomentsAVX2F32, columnAffineAVX2F32}, {columnMomentsAVX2F64, columnAffineAVX2F64}},
	AVX512: {{columnMomentsAVX512F32, columnAffineAVX512F32}, {columnMomentsAVX512F64, columnAffineAVX512F64}},
}
