package kernel

var lanewiseAt = [...]*lanewiseKernels{
	AVX2: {
		lstmForwardAVX2F32, lstmBackwardAVX2F32, adamAVX2F32, addGaussiansAVX2F32, shortenRaysAVX2F32,
		[...]func(int, *float32, float32, float32){
			transferLeakyAVX2F32, transferELUAVX2F32, transferSiLUAVX2F32, transferSigmoidAVX2F32, transferTanhAVX2F32,
		},
	},
	AVX512: {
		lstmForwardAVX512F32, lstmBackwardAVX512F32, adamAVX512F32, addGaussiansAVX512F32, shortenRaysAVX512F32,
		[...]func(int, *float32, float32, float32){
			transferLeakyAVX512F32, transferELUAVX512F32, transferSiLUAVX512F32, transferSigmoidAVX512F32, transferTanhAVX512F32,
		},
	},
}
