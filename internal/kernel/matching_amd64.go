package kernel

var planeAt = [...]planeKernels{
	AVX2: {
		{planeSum1AVX2F64, planeSum2AVX2F64},
		{planeEuclidean1AVX2F64, planeEuclidean2AVX2F64},
		{planeGreatest1AVX2F64, planeGreatest2AVX2F64},
	},
	AVX512: {
		{planeSum1AVX512F64, planeSum2AVX512F64},
		{planeEuclidean1AVX512F64, planeEuclidean2AVX512F64},
		{planeGreatest1AVX512F64, planeGreatest2AVX512F64},
	},
}
