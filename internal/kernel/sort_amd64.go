package kernel

var sortAt = [...][2]*sortKernels{
	AVX2: {
		{8, splitAVX2F32, mergeAVX2F32, []networkKernel{network2AVX2F32, network4AVX2F32, network8AVX2F32}, nil},
		{4, splitAVX2F64, mergeAVX2F64, []networkKernel{network2AVX2F64, network4AVX2F64, network8AVX2F64}, nil},
	},
	AVX512: {
		{16, splitAVX512F32, mergeAVX512F32, []networkKernel{network2AVX512F32, network4AVX512F32, network8AVX512F32, network16AVX512F32}, repeatAVX512F32},
		{8, splitAVX512F64, mergeAVX512F64, []networkKernel{network2AVX512F64, network4AVX512F64, network8AVX512F64, network16AVX512F64}, nil},
	},
}
