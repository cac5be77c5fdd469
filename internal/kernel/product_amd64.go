package kernel

var productAt = [...][2]*productKernels{
	AVX2: {
		{lanes: 8, transpose: transposeAVX2F32, tiles: [][tileRows]tileKernel{
			{tile1x0AVX2F32, tile2x0AVX2F32, tile3x0AVX2F32, tile4x0AVX2F32, tile5x0AVX2F32, tile6x0AVX2F32},
			{tile1x1AVX2F32, tile2x1AVX2F32, tile3x1AVX2F32, tile4x1AVX2F32, tile5x1AVX2F32, tile6x1AVX2F32},
			{tile1x2AVX2F32, tile2x2AVX2F32, tile3x2AVX2F32, tile4x2AVX2F32, tile5x2AVX2F32, tile6x2AVX2F32},
		}},
		{lanes: 4, transpose: transposeAVX2F64, tiles: [][tileRows]tileKernel{
			{tile1x0AVX2F64, tile2x0AVX2F64, tile3x0AVX2F64, tile4x0AVX2F64, tile5x0AVX2F64, tile6x0AVX2F64},
			{tile1x1AVX2F64, tile2x1AVX2F64, tile3x1AVX2F64, tile4x1AVX2F64, tile5x1AVX2F64, tile6x1AVX2F64},
			{tile1x2AVX2F64, tile2x2AVX2F64, tile3x2AVX2F64, tile4x2AVX2F64, tile5x2AVX2F64, tile6x2AVX2F64},
		}},
	},
	AVX512: {
		{lanes: 16, transpose: transposeAVX2F32, tiles: [][tileRows]tileKernel{
			{tile1x0AVX512F32, tile2x0AVX512F32, tile3x0AVX512F32, tile4x0AVX512F32, tile5x0AVX512F32, tile6x0AVX512F32},
			{tile1x1AVX512F32, tile2x1AVX512F32, tile3x1AVX512F32, tile4x1AVX512F32, tile5x1AVX512F32, tile6x1AVX512F32},
			{tile1x2AVX512F32, tile2x2AVX512F32, tile3x2AVX512F32, tile4x2AVX512F32, tile5x2AVX512F32, tile6x2AVX512F32},
			{tile1x3AVX512F32, tile2x3AVX512F32, tile3x3AVX512F32, tile4x3AVX512F32, tile5x3AVX512F32, tile6x3AVX512F32},
			{tile1x4AVX512F32, tile2x4AVX512F32, tile3x4AVX512F32, tile4x4AVX512F32, tile5x4AVX512F32, tile6x4AVX512F32},
		}},
		{lanes: 8, transpose: transposeAVX2F64, tiles: [][tileRows]tileKernel{
			{tile1x0AVX512F64, tile2x0AVX512F64, tile3x0AVX512F64, tile4x0AVX512F64, tile5x0AVX512F64, tile6x0AVX512F64},
			{tile1x1AVX512F64, tile2x1AVX512F64, tile3x1AVX512F64, tile4x1AVX512F64, tile5x1AVX512F64, tile6x1AVX512F64},
			{tile1x2AVX512F64, tile2x2AVX512F64, tile3x2AVX512F64, tile4x2AVX512F64, tile5x2AVX512F64, tile6x2AVX512F64},
			{tile1x3AVX512F64, tile2x3AVX512F64, tile3x3AVX512F64, tile4x3AVX512F64, tile5x3AVX512F64, tile6x3AVX512F64},
			{tile1x4AVX512F64, tile2x4AVX512F64, tile3x4AVX512F64, tile4x4AVX512F64, tile5x4AVX512F64, tile6x4AVX512F64},
		}},
	},
}
