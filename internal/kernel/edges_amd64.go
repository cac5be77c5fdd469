package kernel

var edgesAt = [...][2]*edgeKernels{
	AVX2: {
		{8, weighAVX2F32, frontierRelaxAVX2F32, frontierLeastKeyAVX2F32, firstAboveAVX2F32, momentsAVX2F32, affineAVX2F32, widenAVX2F32},
		{4, weighAVX2F64, frontierRelaxAVX2F64, frontierLeastKeyAVX2F64, firstAboveAVX2F64, momentsAVX2F64, affineAVX2F64, widenAVX2F64},
	},
	AVX512: {
		{16, weighAVX512F32, frontierRelaxAVX512F32, frontierLeastKeyAVX512F32, firstAboveAVX512F32, momentsAVX512F32, affineAVX512F32, widenAVX512F32},
		{8, weighAVX512F64, frontierRelaxAVX512F64, frontierLeastKeyAVX512F64, firstAboveAVX512F64, momentsAVX512F64, affineAVX512F64, widenAVX512F64},
	},
}

var differencesAt = [...][normCount]differenceKernels{
	AVX2: {
		{differencesSum1AVX2F64, differencesSum4AVX2F64},
		{differencesSquares1AVX2F64, differencesSquares4AVX2F64},
		{differencesGreatest1AVX2F64, differencesGreatest4AVX2F64},
	},
	AVX512: {
		{differencesSum1AVX512F64, differencesSum4AVX512F64},
		{differencesSquares1AVX512F64, differencesSquares4AVX512F64},
		{differencesGreatest1AVX512F64, differencesGreatest4AVX512F64},
	},
}
