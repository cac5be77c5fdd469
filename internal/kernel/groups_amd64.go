package kernel

var addWhereEqualAt = [...]func(doubled, weights *float64, labels, own *byte, n int){
	AVX2: addWhereEqualAVX2F64, AVX512: addWhereEqualAVX512F64,
}
