package kernel

var trainingAt = [...]*trainingKernels{
	AVX2: {
		activateAVX2F32, activateBackwardAVX2F32, addMomentsAVX2F32, normalizeAVX2F32, normalizeBackwardAVX2F32,
		descendAVX2F32, dropAVX2F32, exponentiateAVX2F32, scalePixelsAVX2F32,
	},
	AVX512: {
		activateAVX512F32, activateBackwardAVX512F32, addMomentsAVX512F32, normalizeAVX512F32, normalizeBackwardAVX512F32,
		descendAVX512F32, dropAVX512F32, exponentiateAVX512F32, scalePixelsAVX512F32,
	},
}

var sparseAt = [...]*sparseKernels{
	AVX2:   {nonzerosAVX2F32, sparseProductAVX2F32, sparseDescentAVX2F32},
	AVX512: {nonzerosAVX512F32, sparseProductAVX512F32, sparseDescentAVX512F32},
}

var imageAt = [...]*imageKernels{
	AVX2: {
		[...]winogradKernel{
			winogradInputAVX2F32, winogradFilterAVX2F32, winogradOutputAVX2F32,
			winogradInputAdjointAVX2F32, winogradFilterAdjointAVX2F32, winogradOutputAdjointAVX2F32,
		},
		maxPoolAVX2F32, maxPoolBackwardAVX2F32,
	},
	AVX512: {
		[...]winogradKernel{
			winogradInputAVX512F32, winogradFilterAVX512F32, winogradOutputAVX512F32,
			winogradInputAdjointAVX512F32, winogradFilterAdjointAVX512F32, winogradOutputAdjointAVX512F32,
		},
		maxPoolAVX512F32, maxPoolBackwardAVX512F32,
	},
}
